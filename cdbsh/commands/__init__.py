"""The shell's commands, one module a family. They return results and never print."""
