"""Bringing the library up to date with the transcripts on disk."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from cdbsh.core.errors import CdbshError, GateError, NotASessionError
from cdbsh.gates.chain import Chain
from cdbsh.image import cache as caches
from cdbsh.image.format.swap import DEFAULT_STORE
from cdbsh.library import shelf
from cdbsh.library.catalog import Catalog
from cdbsh.library.discovery import may_be_side_file, transcripts
from cdbsh.library.forgetting import Forgotten
from cdbsh.system import files
from cdbsh.system.files import Stamp
from cdbsh.system.progress import progress
from cdbsh.system.workers import in_parallel


class Outcome(NamedTuple):
    path: str
    stamp: Stamp
    fault: str = ""
    is_session: bool = True


class Synced(NamedTuple):
    added: int
    updated: int
    sessions: int
    not_sessions: list[str]
    failed: list[str]


def sync(paths: Sequence[str], gate: Chain, store: str | None = None) -> Synced:
    work = partial(_ingest, tuple(gate.names), store or DEFAULT_STORE)
    with closing(Catalog(gate)) as catalog, catalog.changing(), progress("Syncing") as advance:
        before = set(catalog.sessions)
        outcomes = [
            outcome
            for some in _rounds(paths, catalog)
            for outcome in _take(_due(some, catalog), work, catalog, advance)
        ]
    return _summed_up(outcomes, before, len(catalog.sessions))


def _rounds(paths: Sequence[str], catalog: Catalog) -> Iterator[list[str]]:
    """The main files. Then, once those are in the catalog, the files that look like side files and belong to none."""
    sides = set(filter(may_be_side_file, paths))
    yield [path for path in paths if path not in sides]
    if sides:
        yield sorted(sides.difference(file for listed in catalog.sessions.values() for file in listed.side_files))


def _summed_up(outcomes: list[Outcome], before: set[str], sessions: int) -> Synced:
    taken = {shelf.id_of(outcome.path) for outcome in outcomes if not outcome.fault}
    faults = [outcome for outcome in sorted(outcomes) if outcome.fault]
    return Synced(
        added=len(taken - before),
        updated=len(taken & before),
        sessions=sessions,
        not_sessions=[outcome.fault for outcome in faults if not outcome.is_session],
        failed=[outcome.fault for outcome in faults if outcome.is_session],
    )


def keep_up(gate: Chain, store: str | None = None) -> bool:
    """Sync the agents' usual places if they have been synced before: taking them in at all is the user's choice."""
    found = transcripts(())
    with Catalog(gate) as catalog:
        is_followed = not {listed.source for listed in catalog.sessions.values()}.isdisjoint(found)
    if is_followed:
        sync(found, gate, store)
    return is_followed


def _due(paths: Iterable[str], catalog: Catalog) -> list[tuple[str, Stamp]]:
    """The files that are new or have changed, largest first."""
    refused, forgotten, due = catalog.refused(), Forgotten(), []
    for path in paths:
        session_id = shelf.id_of(path)
        listed = catalog.sessions.get(session_id)
        known = (listed.stamps if listed else [], refused.get(session_id, []))
        if not any(stamps and shelf.is_unchanged(path, stamps) for stamps in known):
            stamp = Stamp.of(*os.path.split(path))
            if not forgotten.covers(path, stamp.size):
                due.append((path, stamp))
    return sorted(due, key=lambda job: -job[1].size)


def _take(
    jobs: list[tuple[str, Stamp]],
    work: Callable[[tuple[str, Stamp]], Outcome],
    catalog: Catalog,
    advance: Callable[[int, int], None],
) -> Iterable[Outcome]:
    total = sum(stamp.size for _, stamp in jobs)
    for outcome in in_parallel(work, jobs, total):
        if not outcome.fault:
            catalog.register(shelf.id_of(outcome.path))
        elif not outcome.is_session:
            catalog.refuse(shelf.id_of(outcome.path), [outcome.stamp])
        advance(outcome.stamp.size, total)
        yield outcome


_chain = cache(Chain)


def _ingest(gates: tuple[str, ...], store: str, job: tuple[str, Stamp]) -> Outcome:
    path, folder = job[0], shelf.library() / shelf.id_of(job[0])
    try:
        if shelf.attached(folder.name).exists() and not (folder / "table").exists():  # its journal comes along
            shelf.remove(folder)
            caches.discard(shelf.attached(folder.name))
            shelf.attached(folder.name).rename(folder)
        table = shelf.update(Path(path), folder, _chain(gates), store)
        if may_be_side_file(path) and not any(page.kind in ("prompt", "call") for page in table.pages):
            shelf.remove(folder)
            raise NotASessionError(f"{path}: a subagent that was asked nothing and did nothing")
    except NotASessionError as error:
        return Outcome(*job, error.cause, is_session=False)
    except GateError:
        raise
    except CdbshError as error:
        return Outcome(*job, str(error) if path in str(error) else f"{path}: {error}")
    except OSError as error:
        return Outcome(*job, files.explain(error))
    except Exception as error:
        return Outcome(*job, f"{path}: internal error ({type(error).__name__}); please report it")
    return Outcome(*job)
