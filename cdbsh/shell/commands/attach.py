"""`attach` and `quit`: switching sessions, and leaving."""

from typing import Annotated

from cdbsh.core.errors import UsageError
from cdbsh.framework.declare import Param, command
from cdbsh.render.answers import Notice, Result
from cdbsh.shell.banner import banner
from cdbsh.shell.dispatch import Quit, Shell


@command("attach last")
def attach(
    shell: Shell,
    target: Annotated[
        str | None, Param("TARGET", "a transcript, an image, a session's id, or `last`", completes="session", rest=True)
    ] = None,
) -> Result:
    """Switch to another session. With no target, pick one from the library."""

    if target is None:
        from cdbsh.shell.picker import pick

        if not shell.at_terminal:
            raise UsageError("name a TARGET, such as a transcript or `last`; the picker needs a terminal")
        if (target := pick(shell)) is None:
            return Notice()
    shell.attach(target)
    return banner(shell)


@command("quit", aliases=("q", "exit"))
def quit(shell: Shell) -> Notice:
    """Leave the shell. So does Ctrl-D."""
    raise Quit
