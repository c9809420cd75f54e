"""Finding transcripts: in each agent's usual place, or under given folders."""

import os
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from cdbsh.core.protocols import KeepsSideFiles
from cdbsh.readers.detect import every_reader
from cdbsh.system.home import home

SUFFIXES = tuple(f"{kind}{packing}" for kind in (".jsonl", ".json") for packing in ("", ".zst", ".gz"))
NOT_ENTERED = frozenset({".git", "node_modules"})


def transcripts(places: Iterable[Path]) -> list[str]:
    """Resolved paths, each once."""
    found = [path for place in places for path in _under(place)] if places else _usual()
    folders: dict[Path, Path] = {}

    def resolved(path: Path) -> Path:
        if path.parent not in folders:
            folders[path.parent] = path.parent.resolve()
        return path.resolve() if path.is_symlink() else folders[path.parent] / path.name

    return sorted({str(resolved(path)) for path in found})


def _usual() -> Iterator[Path]:
    for reader in every_reader():
        yield from reader.history()


def _under(place: Path) -> Iterator[Path]:
    place.stat()  # a missing folder is an error, and not an empty one
    if not place.is_dir():
        yield place
    for folder, below, names in os.walk(place):
        below[:] = [name for name in below if name not in NOT_ENTERED and Path(folder, name).absolute() != home()]
        yield from (Path(folder, name) for name in names if name.endswith(SUFFIXES))


def may_be_side_file(path: str) -> bool:
    """Such a file is a session of its own only if no other session turns out to hold it."""
    place = Path(path)
    return any(reader.may_be_side_file(place) for reader in _readers_with_side_files())


@cache
def _readers_with_side_files() -> list[KeepsSideFiles]:
    return [reader for reader in every_reader() if isinstance(reader, KeepsSideFiles)]
