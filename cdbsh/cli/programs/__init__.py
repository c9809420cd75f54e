"""The programs of `cdbsh PROGRAM`, declared in the same way as the shell's commands."""
