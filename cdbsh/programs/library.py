"""Keep and search every session."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, NamedTuple

from cdbsh.commands._declare import Param, command
from cdbsh.commands._params import file_name
from cdbsh.commands.library import search, sessions
from cdbsh.core.errors import CdbshError
from cdbsh.core.text import counted
from cdbsh.core.view import Block, Said, Span, dim
from cdbsh.image.swap import DEFAULT_STORE
from cdbsh.library.catalog import Catalog
from cdbsh.shell.dispatch import Shell

__all__ = ["forget", "search", "sessions", "sync"]  # two of the shell's commands are programs too

SKIPPED_SHOWN = 3


class Synced(NamedTuple):
    added: int
    updated: int
    sessions: int
    not_sessions: list[str]
    failed: list[str]

    @property
    def failure(self) -> CdbshError | None:
        return CdbshError(f"{counted(len(self.failed), 'file')} could not be synced") if self.failed else None

    def show(self) -> Iterator[Block]:
        yield from (dim(f"Skipped {fault.partition('. Known')[0]}") for fault in self.not_sessions[:SKIPPED_SHOWN])
        if len(self.not_sessions) > SKIPPED_SHOWN:
            yield dim(f"Skipped {len(self.not_sessions) - SKIPPED_SHOWN:,} more files that hold no session.")
        yield from (Span(fault, "error") for fault in self.failed)
        if self.sessions:
            yield f"{self.added:,} added, {self.updated:,} updated; the library has {counted(self.sessions, 'session')}."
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
    stays too, under another id.
    """
    from cdbsh.core.progress import progress
    from cdbsh.library import discovery
    from cdbsh.library import sync as syncing

    with progress("Syncing") as advance:
        return Synced(*syncing.sync(discovery.transcripts(folders), shell.gate, shell.store or DEFAULT_STORE, advance))


@command("cdbsh forget 3fa9c2d1")
def forget(shell: Shell, session: Annotated[str, Param("SESSION", "the start of its id", completes="session")]) -> Said:
    """Delete a session and its index entries for good. Sync will not bring it back.

    The agent's own transcript is left where it is.
    """
    from cdbsh.library import sync as syncing

    with Catalog(shell.gate) as catalog:
        chosen = catalog.find(session)
        earlier = len(syncing.forget(catalog, chosen)) - 1
    return Said(f"Forgot {chosen.id}" + (f" and {counted(earlier, 'earlier version')} of it." if earlier else "."))
