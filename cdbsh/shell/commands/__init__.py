"""Run the shell."""
