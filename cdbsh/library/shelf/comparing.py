"""How a transcript stands to the image that was kept of it."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import zip_longest
from pathlib import Path
from typing import Literal

from cdbsh.core.errors import DamageError
from cdbsh.image.format.table import Table
from cdbsh.image.ingest.writer import Written
from cdbsh.sources.source import Source

FileFate = Literal["grown", "cut", "rewritten"]  # a file that is the same has grown by nothing
MOST_UNFINISHED = 3  # pages that an agent may have been in the middle of


def counterpart(name: str, is_main: bool, sources: Mapping[str, Source]) -> Source | None:
    """The transcript's file for one that was kept. It may have been packed since, or if it is the main one, renamed."""
    same = (source for source in sources.values() if _unpacked_name(source.name) == _unpacked_name(name))
    return sources.get(name) or next(same, next(iter(sources.values())) if is_main else None)


def _unpacked_name(name: str) -> str:
    return name.removesuffix(".zst").removesuffix(".gz")


def change_of(kept: Path, live: Source | None) -> FileFate:
    """By their uncompressed lines, the last of which may end anywhere."""
    if live is None:
        return "cut"
    pairs: Iterator[tuple[bytes, bytes]] = zip_longest(
        Source(kept.parent, kept.name).lines(), live.lines(), fillvalue=b""
    )
    for old, new in pairs:
        if old != new:
            return "grown" if new.startswith(old) else "cut" if old.startswith(new) else "rewritten"
    return "grown"


def holds_all(whole: Written, part: Written) -> bool:
    """Whether every page of `part` is in `whole` as often, or was unfinished and is the start of one there."""
    pages, others = _counted(part.table), _counted(whole.table)
    lost, gained = pages - others, others - pages
    if lost.total() > MOST_UNFINISHED:
        return False
    try:
        return all(
            any(kind == other and whole.swap.get(longer).startswith(part.swap.get(digest)) for other, longer in gained)
            for kind, digest in lost
        )
    except DamageError:
        return False


def _counted(table: Table) -> Counter[tuple[str, bytes]]:
    return Counter((page.kind, page.digest) for page in table.pages)
