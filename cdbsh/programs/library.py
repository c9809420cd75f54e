"""Two of the shell's commands are programs too."""

from cdbsh.commands.library import sessions
from cdbsh.commands.search import search

__all__ = ["search", "sessions"]
