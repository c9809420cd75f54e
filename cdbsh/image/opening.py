"""Attaching to an image: verify its files, and make sure that its seals are those of today's gate."""

from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from cdbsh.core.errors import CdbshError, DamageError, GateError
from cdbsh.core.protocols import Gate
from cdbsh.image import cache
from cdbsh.image.format import table as tables
from cdbsh.image.format.swap import Swap
from cdbsh.image.format.table import Loaded, Table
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
    table, swap_folder = loaded.table, folder
    tables.verify(folder, table.swap)
    tables.verify(folder, table.source)
    if not table.reader and (rebuilt := _rebuilt(folder, table, gate)):
        table, swap_folder = rebuilt
    swap = Swap(table.store, swap_folder / table.swap.name)
    if swap_folder == folder and (not loaded.ours or table.gate != gate.version):
        table = _screened(folder, table, swap, gate)
    return RawImage(folder, table, loaded.checksum, swap, gate)


def _cached(folder: Path, kind: str, gate: Gate) -> Path:
    """The image itself is left alone, since it may be read-only or another's."""
    return cache.file_for(folder, kind, sha256((folder / "table").read_bytes() + gate.version.encode()).hexdigest())


def _screened(folder: Path, table: Table, swap: Swap, gate: Gate) -> Table:
    file = _cached(folder, "table", gate)
    with suppress(DamageError):
        cached = tables.load(file)
        if cached.ours and cached.table.swap == table.swap:
            return cached.table
    from cdbsh.image.ingest.screening import screen_again  # most images are opened as they are

    table = screen_again(table, swap, gate)
    with suppress(OSError):
        cache.make_room(file)
        tables.save(table, file, durable=False)
    return table


def _rebuilt(folder: Path, old: Table, gate: Gate) -> tuple[Table, Path] | None:
    """Format 1 lacks commands, flags and costs, so its kept source is read again. None if that cannot be done."""
    place = _cached(folder, "rebuilt", gate)
    with suppress(DamageError):
        cached = tables.load(place / "table")
        if cached.ours and tables.is_sound(place, cached.table.swap):
            return cached.table, place
    from cdbsh.image.ingest.rebuilding import rebuild_apart  # the readers are slow to import

    try:
        cache.make_room(place)
        table = rebuild_apart(folder, old, place, gate)
    except GateError:
        raise
    except (CdbshError, OSError):
        return None
    return (table, place) if table else None
