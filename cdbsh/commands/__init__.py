"""The shell's commands: a folder for each family in `help`, whose docstring is its heading. They never print."""
