"""The shell: running lines and scripts, completion and the prompt."""
