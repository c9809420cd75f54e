"""`blame`: the edit behind each line."""

from cdbsh.commands.files.file import FileAtPage, Rebuilt, rebuild
from cdbsh.framework.debugger import Debugger
from cdbsh.framework.declare import command


@command("blame shop/fees.py", mcp=True)
def blame(debugger: Debugger, place: FileAtPage) -> Rebuilt:
    """Show a file with the page of the edit behind each line.

    A dash marks a line that no recorded edit wrote. `why PAGE` explains an edit. The file is rebuilt as by `file`.
    """
    return rebuild(debugger, place, blamed=True)
