"""Opening sessions, and keeping them.

The programs of `cdbsh PROGRAM` are declared in the same way as the shell's commands. Other families have subfolders.
"""
