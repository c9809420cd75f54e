"""In front of a running agent."""
