"""`cdbsh mcp`: serving the library to an agent."""

from typing import Annotated

from cdbsh.core.errors import CdbshError
from cdbsh.framework.declare import Param, command
from cdbsh.shell.dispatch import Shell


@command("cdbsh mcp")
def mcp(
    shell: Shell, *, all: Annotated[bool, Param("", "offer every command that reads, and not only ten")] = False
) -> None:
    """Serve the library to an agent, over MCP on stdio.

    It offers only the commands that read, and runs no rc file.
    """
    try:
        from cdbsh.mcp import serve
    except ImportError:
        raise CdbshError("the MCP server is an extra; in a clone, run `pip install '.[mcp]'`") from None
    serve(shell, everything=all)
