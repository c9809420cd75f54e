"""The `cdbsh` program."""
