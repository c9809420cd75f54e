"""`cdbsh sessions` is the shell's command of that name."""

from cdbsh.commands.library.sessions import sessions

__all__ = ["sessions"]
