"""Attaching to an image: verify its files, and make sure that its seals are those of today's gate."""

from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from cdbsh.core.errors import DamageError
from cdbsh.core.protocols import Gate
from cdbsh.image import cache
from cdbsh.image.format import table as tables
from cdbsh.image.format.swap import Swap
from cdbsh.image.format.table import Loaded, Table
from cdbsh.image.ingest.screening import screen_again
from cdbsh.image.raw import RawImage


def open_image(folder: Path, gate: Gate) -> RawImage:
    loaded = tables.load(folder / "table")
    try:
        return _open(folder, loaded, gate)
    except (DamageError, FileNotFoundError):
        if tables.load(folder / "table").checksum == loaded.checksum:
            raise
    return open_image(folder, gate)  # it was ingested again while we read it


def _open(folder: Path, loaded: Loaded, gate: Gate) -> RawImage:
    table = loaded.table
    tables.verify(folder, table.swap)
    tables.verify(folder, table.source)
    swap = Swap(table.store, folder / table.swap.name)
    if not loaded.ours or table.gate != gate.version:
        table = _screened(folder, table, swap, gate)
    return RawImage(folder, table, loaded.checksum, swap, gate)


def _screened(folder: Path, table: Table, swap: Swap, gate: Gate) -> Table:
    """The image itself is left alone, since it may be read-only or another's; the result is cached."""

    file = cache.file_for(folder, "table", sha256((folder / "table").read_bytes() + gate.version.encode()).hexdigest())
    with suppress(DamageError):
        cached = tables.load(file)
        if cached.ours and cached.table.swap == table.swap:
            return cached.table
    table = screen_again(table, swap, gate)
    with suppress(OSError):
        cache.make_room(file)
        tables.save(table, file, durable=False)
    return table
