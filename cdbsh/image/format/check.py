"""Reading all of an image, to name what is damaged."""

from collections import deque
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from cdbsh.core.errors import DamageError
from cdbsh.image import journal
from cdbsh.image.format import table as tables
from cdbsh.image.format.archive import original_blocks
from cdbsh.image.format.swap import Swap


class Inspection(NamedTuple):
    pages: int
    damaged_files: list[str]
    damaged_pages: list[int]


def inspect(folder: Path) -> Inspection:
    table = tables.load(folder / "table").table

    def read_source() -> None:
        tables.verify(folder, table.source)
        for original in table.originals:
            deque(original_blocks(folder, table, original), maxlen=0)

    readings: dict[str, Callable[[], object]] = {
        table.swap.name: partial(tables.verify, folder, table.swap),
        table.source.name: read_source,
        "journal": partial(journal.read, folder / "journal"),
    }
    damaged_files = [name for name, read in readings.items() if _fails(read)]
    if _fails(partial(tables.regular, folder / table.swap.name)):
        return Inspection(len(table.pages), damaged_files, [page.number for page in table.pages])
    swap = Swap(table.store, folder / table.swap.name)
    needs = [page.blobs for page in table.pages]
    lost = {digest for digest in set().union(*needs) if _fails(partial(swap.get, digest))}
    return Inspection(len(needs), damaged_files, [number for number, blobs in enumerate(needs) if blobs & lost])


def _fails(read: Callable[[], object]) -> bool:
    try:
        read()
    except DamageError:
        return True
    return False
