"""Verifying every image of the library, and mending what can be."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from cdbsh.core.errors import CdbshError, DamageError, GateError, PluginError
from cdbsh.core.protocols import StoredSession
from cdbsh.gates.chain import Chain
from cdbsh.image.format import table as tables
from cdbsh.image.format.check import inspect
from cdbsh.image.format.swap import DEFAULT_STORE
from cdbsh.image.ingest.rebuilding import rebuild
from cdbsh.image.ingest.writer import writing
from cdbsh.library import shelf
from cdbsh.library.catalog import Catalog, glance
from cdbsh.library.shelf import places
from cdbsh.library.shelf.keeping import keep
from cdbsh.library.shelf.places import Location
from cdbsh.system import files
from cdbsh.system.workers import in_batches


class ImageFault(NamedTuple):
    session: str
    files: list[str]  # that were damaged
    mended_from: str  # empty if it is still damaged


def check_library(gate: Chain) -> tuple[int, list[ImageFault]]:
    """The number of images, and those that were damaged. The catalog and the index are simply made again."""
    if not shelf.library().is_dir():
        return 0, []
    with files.locked(shelf.library()):
        shelf.sweep()
        origins = _listed_origins()
        jobs = [((name, origins.get(name)), _size(name)) for name in shelf.ids_on(shelf.library())]
        faults = sorted(in_batches(partial(_check_all, gate), jobs, "Checking"))
    with closing(Catalog(gate)) as catalog, catalog.changing(afresh=True):
        pass
    return len(jobs), faults


def _listed_origins() -> dict[str, Location]:
    with suppress(sqlite3.DatabaseError, TypeError, ValueError), glance() as database:
        return {one.id: Location(one.source, StoredSession(one.stored_id, "")) for one in database.images().values()}
    return {}


def _size(image_id: str) -> int:
    return sum(file.lstat().st_size for file in (shelf.library() / image_id).iterdir())


def _check_all(gate: Chain, jobs: Sequence[tuple[str, Location | None]]) -> list[ImageFault]:
    return [fault for image_id, origin in jobs for fault in _check(shelf.library() / image_id, origin, gate)]


def _check(folder: Path, origin: Location | None, gate: Chain) -> Iterator[ImageFault]:
    damaged = _damaged_files(folder)
    if not damaged:
        return
    remedies: dict[str, Callable[[Path, Chain], None]] = {
        "its kept source": _from_kept_source,
        "its transcript": partial(_from_transcript, origin),
    }
    for name, remedy in remedies.items():
        try:
            remedy(folder, gate)
        except GateError:
            raise
        except (CdbshError, OSError):
            continue
        if not _damaged_files(folder):
            yield ImageFault(session=folder.name, files=damaged, mended_from=name)
            return
    yield ImageFault(session=folder.name, files=_damaged_files(folder), mended_from="")


def _damaged_files(folder: Path) -> list[str]:
    try:
        found = inspect(folder)
    except DamageError:
        return ["table"]
    except PluginError:  # the store that wrote it is not installed
        return ["swap"]
    names = [name.partition(".")[0] for name in found.damaged_files]
    return names or (["swap"] if found.damaged_pages else [])


def _from_kept_source(folder: Path, gate: Chain) -> None:
    with writing(folder, gate) as writer:
        rebuild(writer)


def _from_transcript(origin: Location | None, folder: Path, gate: Chain) -> None:
    with suppress(DamageError):
        origin = Location.of(tables.load(folder / "table").table)
    if origin and origin.path:
        with places.opened(origin) as transcript:
            keep(transcript, folder, gate, DEFAULT_STORE, others=None)
