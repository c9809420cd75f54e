"""Where a session's records come from: a file, a store that holds many sessions, or a pipe."""

import os
import stat
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple, Self

from cdbsh.core.errors import CdbshError, NotASessionError
from cdbsh.core.protocols import ReadsStores, StoredSession
from cdbsh.image.format.table import Table
from cdbsh.sources.transcript import NOT_STORED, Transcript
from cdbsh.system import files
from cdbsh.system.files import Stamp
from cdbsh.text.display import one_line

IN_STORE = "#"  # between a store's path and the id of one of its sessions
CHOICES_SHOWN = 3
USUAL_STORED_BYTES = 300_000


class Location(NamedTuple):
    path: str  # resolved
    stored: StoredSession = NOT_STORED

    @classmethod
    def of(cls, table: Table) -> Self:
        return cls(table.origin, StoredSession(id=table.stored_id, stamp=table.stored_stamp))

    @property
    def key(self) -> str:
        return f"{self.path}{IN_STORE}{self.stored.id}" if self.stored.id else self.path

    @property
    def stamp(self) -> Stamp:
        return Stamp.of(*os.path.split(self.path))

    @property
    def store_stamps(self) -> list[tuple[str, int, int]]:
        """A database may have its latest rows in a log beside it."""
        folder, name = os.path.split(self.path)
        return [Stamp.of(folder, name), Stamp.of(folder, f"{name}-wal")]

    @property
    def size(self) -> int:
        """About how many bytes there are to read."""
        return min(self.stamp.size, USUAL_STORED_BYTES) if self.stored.id else max(self.stamp.size, 0)

    def stands_as(self, stamps: list[tuple[str, int, int]], stored_stamp: str) -> bool:
        if self.stored.id:
            return self.stored.stamp == stored_stamp
        return bool(stamps) and files.is_unchanged(self.path, stamps)


@cache
def store_readers() -> list[ReadsStores]:
    from cdbsh.readers.detect import every_reader

    return [reader for reader in every_reader() if isinstance(reader, ReadsStores)]


def reader_of_store(path: Path) -> ReadsStores | None:
    if not path.is_file():
        return None
    return next((reader for reader in store_readers() if reader.is_store(path)), None)


def store_file_of(folder: Path) -> Path | None:
    """If a folder is a store, the file in it that stands for it."""
    for reader in store_readers():
        if reader.is_store(folder):
            return next((file for file in sorted(folder.iterdir()) if file.is_file() and reader.is_store(file)), None)
    return None


def sessions_in(store: Path, reader: ReadsStores) -> list[Location]:
    path = os.path.realpath(store)
    return [Location(path, stored) for stored in reader.sessions_in(store)]


def named(target: str) -> Location:
    """A transcript, a store with one session, or `STORE#ID` with the start of an id. It imports every reader."""
    path, wanted = Path(target), ""
    if IN_STORE in target and not os.path.lexists(path):
        store, _, wanted = target.rpartition(IN_STORE)
        path = Path(store if os.path.lexists(store) else target)
    path.stat()  # a missing file, or links in a circle
    if path.is_dir():
        path = store_file_of(path) or path
    if reader := reader_of_store(path):
        return _chosen(sessions_in(path, reader), wanted, path)
    if wanted:
        raise CdbshError(f"{path} is not a store of many sessions; leave out '{IN_STORE}' and what follows it")
    return Location(os.path.realpath(path))


def _chosen(places: list[Location], wanted: str, store: Path) -> Location:
    if not places:
        raise NotASessionError(f"{store} holds no session")
    exact = [place for place in places if place.stored.id == wanted]
    matching = exact or [place for place in places if place.stored.id.startswith(wanted)]
    if len(matching) == 1:
        return matching[0]
    ids = ", ".join(one_line(place.stored.id, 40) for place in (matching or places)[:CHOICES_SHOWN])
    fault = f"holds {len(matching):,} sessions" if matching else "holds no session with that id"
    raise CdbshError(
        f"{store} {fault}; name one as {store}{IN_STORE}ID, with an id such as {ids}, "
        f"or run `cdbsh sync {store}` and choose from `cdbsh sessions`"
    )


def is_pipe(path: Path) -> bool:
    try:
        mode = path.stat().st_mode
    except OSError:
        return False
    return stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode)


@contextmanager
def opened(place: Location) -> Iterator[Transcript]:
    if not place.stored.id:
        yield Transcript(Path(place.path))
        return
    reader = reader_of_store(Path(place.path))
    if reader is None:
        raise CdbshError(f"{place.path} is no longer a store of sessions")
    with files.scratch_folder() as scratch:
        main = _lay_out(reader.export(Path(place.path), place.stored.id), scratch, place)
        os.utime(main, ns=(place.stamp.modified, place.stamp.modified))  # all that dates a session with no times
        yield Transcript(main, origin=place.path, stored=place.stored)


def _lay_out(exported: Mapping[str, bytes], scratch: Path, place: Location) -> Path:
    if not exported:
        raise NotASessionError(f"{place.key} holds no messages")
    for name, content in exported.items():
        if "\0" in name or not (scratch / name).resolve().is_relative_to(scratch.resolve()):
            raise CdbshError(f"{place.path} names a file outside itself")
        files.make_folder((scratch / name).parent)
        files.write(scratch / name, content, durable=False)
    return scratch / next(iter(exported))


@contextmanager
def piped(pipe: Path) -> Iterator[Transcript]:
    with files.scratch_folder() as scratch, pipe.open("rb") as stream:
        files.write(scratch / "piped.jsonl", iter(partial(stream.read, files.BLOCK_BYTES), b""), durable=False)
        yield Transcript(scratch / "piped.jsonl", origin="")
