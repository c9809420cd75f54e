"""Bringing the library up to date with the transcripts on disk, and forgetting sessions for good."""

import os
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from cdbsh.core import files
from cdbsh.core.errors import CdbshError, GateError, NotASessionError
from cdbsh.core.files import Stamp
from cdbsh.core.home import home
from cdbsh.gates.chain import Chain
from cdbsh.image import cache as caches
from cdbsh.image import table as tables
from cdbsh.library import shelf
from cdbsh.library.catalog import Catalog, Listed, Refused
from cdbsh.library.discovery import may_be_side_file
from cdbsh.library.workers import in_parallel


class Outcome(NamedTuple):
    path: str
    stamp: Stamp
    fault: str = ""
    is_session: bool = True
    lasting: bool = True  # the fault is the file's own, so trying again is of no use until it changes


class Synced(NamedTuple):
    added: int
    updated: int
    sessions: int
    not_sessions: list[str]
    failed: list[str]


def sync(paths: Sequence[str], gate: Chain, store: str, advance: Callable[[int, int], None]) -> Synced:
    """`advance` is told the bytes of each file as it is done, and the bytes of all."""
    outcomes: list[Outcome] = []
    catalog = Catalog(gate)
    with catalog.changing():
        before = set(catalog.sessions)
        work = partial(_ingest, tuple(gate.names), store)
        outcomes += _take(_due([path for path in paths if not may_be_side_file(path)], catalog), work, catalog, advance)
        sides = [path for path in paths if may_be_side_file(path)]
        held = {file for listed in catalog.sessions.values() for file in _side_files(listed)} if sides else set()
        outcomes += _take(_due([path for path in sides if path not in held], catalog), work, catalog, advance)
    catalog.close()
    taken = {shelf.id_of(outcome.path) for outcome in outcomes if not outcome.fault}
    faults = [outcome for outcome in sorted(outcomes) if outcome.fault]
    return Synced(
        len(taken - before),
        len(taken & before),
        len(catalog.sessions),
        [outcome.fault for outcome in faults if not outcome.is_session],
        [outcome.fault for outcome in faults if outcome.is_session],
    )


def _side_files(listed: Listed) -> Iterable[str]:
    folder = os.path.split(listed.source)[0]
    return (os.path.normpath(f"{folder}/{name}") for name, _, _ in listed.stamps[1:])


def _due(paths: Iterable[str], catalog: Catalog) -> list[tuple[str, Stamp]]:
    """The files that are new or have changed, largest first."""
    refused, forgotten, due = catalog.refused(), _forgotten(), []
    for path in paths:
        session_id = shelf.id_of(path)
        known = (last for last in (catalog.sessions.get(session_id), refused.get(session_id)) if last and last.stamps)
        if session_id not in forgotten and not any(shelf.is_unchanged(path, last.stamps) for last in known):
            stamp = Stamp.of(*os.path.split(path))
            if not _is_forgotten_copy(path, stamp.size, forgotten):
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
        elif outcome.lasting:
            catalog.refuse(shelf.id_of(outcome.path), Refused([outcome.stamp], outcome.fault))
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
        shelf.update(Path(path), folder, _chain(gates), store)
    except NotASessionError as error:
        return Outcome(*job, str(error), is_session=False)
    except GateError:
        raise
    except CdbshError as error:
        return Outcome(*job, str(error) if path in str(error) else f"{path}: {error}", lasting=False)
    except OSError as error:
        return Outcome(*job, files.explain(error), lasting=False)
    except Exception as error:
        return Outcome(*job, f"{path}: internal error ({type(error).__name__}); please report it", lasting=False)
    return Outcome(*job)


def forget(catalog: Catalog, chosen: Listed) -> list[Listed]:
    """Delete a session, with the earlier versions that were kept of it, and see that sync passes it by."""
    is_current = chosen.id == shelf.id_of(chosen.source)
    with catalog.changing():
        gone = [
            one
            for one in catalog.sessions.values()
            if one.id == chosen.id or (is_current and one.source == chosen.source)
        ]
        marks = [chosen.id, *(shelf.id_of(file) for file in _side_files(chosen) if may_be_side_file(file))]
        if chosen.stamps:
            table = tables.load(chosen.folder / "table").table
            marks.append(f"{table.originals[0].size}-{table.originals[0].checksum}")
            caches.discard_paged_out(table.pages)
        for mark in marks if is_current or not chosen.stamps else ():
            files.write(files.make_folder(home() / "forgotten") / mark, b"")
        for listed in gone:
            shelf.remove(listed.folder)
            shelf.remove(shelf.attached(listed.id))
        caches.discard_shared()
    return gone


def _forgotten() -> set[str]:
    folder = home() / "forgotten"
    return {mark.name for mark in folder.iterdir()} if folder.is_dir() else set()


def _is_forgotten_copy(path: str, size: int, forgotten: set[str]) -> bool:
    """Agents move their files, as Codex does when it archives one."""
    same_size = any(mark.startswith(f"{size}-") for mark in forgotten)
    return same_size and f"{size}-{files.checksum(files.blocks(Path(path), size))}" in forgotten
