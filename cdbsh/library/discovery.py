"""Finding transcripts and stores: in each agent's usual place, or under given folders."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from cdbsh.core.protocols import KeepsSideFiles
from cdbsh.library.shelf.places import reader_of_store, store_file_of, store_readers
from cdbsh.readers.detect import every_reader
from cdbsh.system.home import home

SUFFIXES = tuple(f"{kind}{packing}" for kind in (".jsonl", ".json") for packing in ("", ".zst", ".gz"))
NOT_ENTERED = frozenset({".git", "node_modules"})


def transcripts(places: Iterable[Path]) -> list[str]:
    """Resolved paths, each once."""
    found = [path for place in places for path in _under(place)] if places else _usual()
    resolved_folder = cache(os.path.realpath)

    def resolved(path: Path) -> str:
        if path.is_symlink():
            return os.path.realpath(path)
        folder, name = os.path.split(path)
        return os.path.join(resolved_folder(folder), name)  # noqa: PTH118 - pathlib would be most of a quiet sync

    return sorted(set(map(resolved, found)))


def _usual() -> Iterator[Path]:
    for reader in every_reader():
        yield from reader.history()
    for store_reader in store_readers():
        yield from store_reader.stores()


def _under(place: Path) -> Iterator[Path]:
    place.stat()  # a missing folder is an error, and not an empty one
    if not place.is_dir():
        yield place
    entered = {os.path.realpath(home())} - {os.path.realpath(place)}
    for folder, below, names in os.walk(place, followlinks=True):
        if (real := os.path.realpath(folder)) in entered:
            below.clear()
            continue
        entered.add(real)
        if store := _store_file_of(Path(folder)):
            below.clear()
            yield store
            continue
        below[:] = [name for name in below if name not in NOT_ENTERED]
        paths = (Path(folder, name) for name in names)
        yield from (path for path in paths if path.name.endswith(SUFFIXES) or _is_store(path))


def _store_file_of(folder: Path) -> Path | None:
    with suppress(OSError):
        return store_file_of(folder)
    return None


def _is_store(path: Path) -> bool:
    with suppress(OSError):
        return reader_of_store(path) is not None
    return False


def may_be_side_file(path: str) -> bool:
    """Such a file is a session of its own only if no other session turns out to hold it."""
    place = Path(path)
    return any(reader.may_be_side_file(place) for reader in _readers_with_side_files())


@cache
def _readers_with_side_files() -> list[KeepsSideFiles]:
    return [reader for reader in every_reader() if isinstance(reader, KeepsSideFiles)]


def files_named(main: str, stamps: Iterable[tuple[str, int, int]]) -> list[str]:
    """The paths of the files that were read with a main one."""
    folder = os.path.split(main)[0]
    return [os.path.normpath(f"{folder}/{name}") for name, _, _ in stamps][1:]
