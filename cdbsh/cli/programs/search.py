"""`cdbsh search` is the shell's command of that name."""

from cdbsh.commands.library.search import search

__all__ = ["search"]
