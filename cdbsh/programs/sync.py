"""Add sessions to the library, and delete them."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

from cdbsh.commands._declare import Param, command
from cdbsh.commands._params import file_name
from cdbsh.core.errors import CdbshError
from cdbsh.core.text import counted
from cdbsh.core.view import Block, Said, Span, dim
from cdbsh.library import discovery, forgetting
from cdbsh.library import sync as syncing
from cdbsh.library.catalog import Catalog
from cdbsh.shell.dispatch import Shell

SKIPPED_SHOWN = 3


class Synced(syncing.Synced):
    @property
    def failure(self) -> CdbshError | None:
        return CdbshError(f"{counted(len(self.failed), 'file')} could not be synced") if self.failed else None

    def show(self) -> Iterator[Block]:
        yield from (dim(f"Skipped {fault.partition('. Known')[0]}") for fault in self.not_sessions[:SKIPPED_SHOWN])
        if len(self.not_sessions) > SKIPPED_SHOWN:
            yield dim(f"Skipped {counted(len(self.not_sessions) - SKIPPED_SHOWN, 'more file')} with no session.")
        yield from (Span(fault, "error") for fault in self.failed)
        if self.sessions:
            yield f"{self.added:,} added, {self.updated:,} updated, {counted(self.sessions, 'session')} in all."
        else:
            yield "No sessions were found. Name a folder of transcripts, or try `cdbsh demo`."


@command("cdbsh sync")
def sync(
    shell: Shell,
    folders: Annotated[
        Sequence[Path], Param("FOLDER", "where to look; by default every agent's usual place", file_name, repeat=True)
    ] = (),
) -> Synced:
    """Bring the library up to date.

    Sessions stay when their transcripts are deleted. If a transcript was cut or rewritten, what was kept of it
    stays too, under another id. Once the usual places have been synced, `attach last` and the picker sync them again.
    """
    return Synced(*syncing.sync(discovery.transcripts(folders), shell.gate, shell.store))


@command("cdbsh forget 3fa9c2d1")
def forget(shell: Shell, session: Annotated[str, Param("SESSION", "the start of its id", completes="session")]) -> Said:
    """Delete a session and its index entries for good.

    Sync will not bring it back. The agent's own transcript is left where it is.
    """
    with Catalog(shell.gate) as catalog:
        chosen = catalog.find(session)
        earlier = len(forgetting.forget(catalog, chosen)) - 1
    return Said(f"Forgot {chosen.id}" + (f" and {counted(earlier, 'earlier version')} of it." if earlier else "."))
