"""`cdbsh sync`: bringing the library up to date."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

from cdbsh.core.errors import CdbshError
from cdbsh.framework.declare import Param, command
from cdbsh.framework.params import file_name
from cdbsh.library import discovery
from cdbsh.library import sync as syncing
from cdbsh.render.answers import Answer, answer
from cdbsh.render.blocks import Block, Styled, dim
from cdbsh.shell.dispatch import Shell
from cdbsh.text.wording import counted

SKIPPED_SHOWN = 3


class SyncReport(syncing.Synced):
    def show(self) -> Iterator[Block]:
        yield from (dim(f"Skipped {fault}") for fault in self.not_sessions[:SKIPPED_SHOWN])
        if len(self.not_sessions) > SKIPPED_SHOWN:
            yield dim(f"Skipped {counted(len(self.not_sessions) - SKIPPED_SHOWN, 'more file')} with no session.")
        yield from (Styled(fault, "error") for fault in self.failed)
        if self.sessions:
            yield f"{self.added:,} added, {self.updated:,} updated, {counted(self.sessions, 'session')} in all."
        else:
            yield "No sessions were found. Name a folder of transcripts, or try `cdbsh demo`."


@command("cdbsh sync")
def sync(
    shell: Shell,
    folders: Annotated[
        Sequence[Path],
        Param("FOLDER", "where to look; by default every agent's usual place", parse=file_name, repeat=True),
    ] = (),
) -> Answer[SyncReport]:
    """Bring the library up to date.

    Sessions stay when their transcripts are deleted. One that was moved, packed or cut changes nothing, and one
    that was rewritten is kept in both versions. Once the usual places have been synced, `attach last` and the picker
    sync them again.
    """
    synced = SyncReport(*syncing.sync(discovery.transcripts(folders), shell.gate, shell.store))
    failure = CdbshError(f"{counted(len(synced.failed), 'file')} could not be synced") if synced.failed else None
    return answer(synced, failure=failure)
