"""Bringing the library up to date with the transcripts on disk."""

from collections.abc import Sequence
from contextlib import closing
from typing import NamedTuple

from cdbsh.gates.chain import Chain
from cdbsh.image.format.swap import DEFAULT_STORE
from cdbsh.library.catalog import Catalog
from cdbsh.library.discovery import transcripts
from cdbsh.library.sync_run import SyncRun


class Synced(NamedTuple):
    added: int
    updated: int
    sessions: int
    not_sessions: list[str]
    failed: list[str]


def sync(paths: Sequence[str], gate: Chain, store: str | None = None) -> Synced:
    with closing(Catalog(gate)) as catalog:
        with catalog.changing() as updater:
            before = set(catalog.images)
            run = SyncRun(updater, gate, store or DEFAULT_STORE)
            run.take_in(paths)
        old_sessions = {one.session for one in catalog.images.values() if one.id in before}
        touched = {catalog.images[image_id].session for image_id in run.touched if image_id in catalog.images}
        return Synced(
            added=len(touched - old_sessions),
            updated=len(touched & old_sessions),
            sessions=len(catalog.sessions),
            not_sessions=sorted(run.not_sessions),
            failed=sorted(run.failed),
        )


def keep_up(gate: Chain, store: str | None = None) -> bool:
    """Sync the agents' usual places if they have been synced before: taking them in at all is the user's choice."""
    found = transcripts(())
    with Catalog(gate) as catalog:
        is_followed = not {listed.source for listed in catalog.images.values()}.isdisjoint(found)
    if is_followed:
        sync(found, gate, store)
    return is_followed
