"""`cdbsh forget`: deleting a session."""

from typing import Annotated

from cdbsh.framework.declare import Param, command
from cdbsh.library import forgetting
from cdbsh.library.catalog import Catalog
from cdbsh.render.answers import Notice
from cdbsh.shell.dispatch import Shell
from cdbsh.text.wording import counted


@command("cdbsh forget 3fa9c2d1")
def forget(
    shell: Shell, session: Annotated[str, Param("SESSION", "the start of its id", completes="session")]
) -> Notice:
    """Delete a session and its index entries for good.

    Sync will not bring it back. The agent's own transcript is left where it is.
    """
    with Catalog(shell.gate) as catalog:
        chosen = catalog.find(session)
        earlier = len(forgetting.forget(catalog, chosen)) - 1
    return Notice(f"Forgot {chosen.id}" + (f" and {counted(earlier, 'earlier version')} of it." if earlier else "."))
