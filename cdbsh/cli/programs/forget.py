"""`cdbsh forget`: deleting a session."""

from pathlib import Path
from typing import Annotated

from cdbsh.core.errors import CdbshError
from cdbsh.core.protocols import Gate
from cdbsh.framework.declare import Param, command
from cdbsh.image.opening import open_image
from cdbsh.library import forgetting
from cdbsh.library.catalog import Catalog
from cdbsh.library.listing import Listed
from cdbsh.live.admission import records
from cdbsh.live.gateway.records.matching import unnamed_folders
from cdbsh.render.answers import Notice
from cdbsh.shell.dispatch import Shell
from cdbsh.text.wording import counted


@command("cdbsh forget 3fa9c2d1")
def forget(
    shell: Shell, session: Annotated[str, Param("SESSION", "the start of its id", completes="session")]
) -> Notice:
    """Delete a session for good: every version and copy of it, and its words in the index.

    Sync will not bring it back, even if it grows or moves. The agent's own transcript is left where it is.
    """
    with Catalog(shell.gate) as catalog:
        chosen = catalog.find(session)
        unnamed = _unnamed_live_folders(chosen, shell.gate)
        listed, *others = forgetting.forget(catalog, chosen)
    for folder in unnamed:
        records.delete(folder)
    for agent_id in {one.agent_id for one in (listed, *others) if one.agent_id}:
        records.forget(agent_id)
    more = f" and {counted(len(others), 'other image')} of it" if others else ""
    return Notice(f"Forgot {listed.name}{more}.")


def _unnamed_live_folders(chosen: Listed, gate: Gate) -> list[Path]:
    try:
        return list(unnamed_folders(open_image(chosen.folder, gate).table.turns))
    except (CdbshError, OSError):  # a damaged image must be forgotten too
        return []
