"""The library's word index, as small files that are written once.

Words cannot be taken out of an FTS5 table without leaving traces. So a shard that holds what must go is deleted, and
the few other images that were in it are indexed again. Each worker writes shards of its own, and growth adds one.
"""

import os
import sqlite3
from array import array
from bisect import bisect_right
from collections.abc import Container, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from cdbsh.core.errors import CdbshError
from cdbsh.core.pages import Page
from cdbsh.core.ranking import Term
from cdbsh.image import index
from cdbsh.image.raw import RawImage
from cdbsh.library import shelf
from cdbsh.library.shelf.identity import MARK_BYTES
from cdbsh.system import files


def folder() -> Path:
    return shelf.library() / "index"


class ShardPart(NamedTuple):
    """The run of a shard's passages that is one image's. Bodies go by their marks, since pages can be renumbered."""

    shard: str
    image: str
    first: int
    passages: int
    marks: bytes
    starts: bytes  # each body's first passage, counted from `first`


class Indexed(NamedTuple):
    """What the index already has of an image."""

    concealment: str = ""
    marks: bytes = b""
    pages: int = 0


class Addition(NamedTuple):
    piece: ShardPart | None = None
    replaces: bool = False  # what the index had of the image must go


class Spot(NamedTuple):
    """A passage, as the index knows it."""

    image: str
    mark: bytes
    part: int


class ShardWriter:
    def __init__(self) -> None:
        self._name = os.urandom(8).hex()
        self._database: sqlite3.Connection | None = None
        self._passages = 0

    def add(self, image: RawImage, known: Indexed) -> Addition:
        """Index the bodies that are not yet; or all of them, if one that was is gone or is now hidden otherwise."""
        pages = {page.digest[:MARK_BYTES]: page for page in index.distinct_open_pages(image) if page.size}
        done = {known.marks[at : at + MARK_BYTES] for at in range(0, len(known.marks), MARK_BYTES)}
        sealed_since = {image.pages[number].digest[:MARK_BYTES] for number in image.sealed if number >= known.pages}
        is_hidden_alike = known.concealment == image.concealment_before(known.pages) and done.isdisjoint(sealed_since)
        if is_hidden_alike and done <= pages.keys():
            return Addition(self._piece(image, [page for mark, page in pages.items() if mark not in done]))
        return Addition(self._piece(image, list(pages.values())), replaces=True)

    def _piece(self, image: RawImage, pages: list[Page]) -> ShardPart | None:
        if not pages:
            return None
        starts = array("I", accumulate(map(index.part_count, pages), initial=0))
        first, self._passages = self._passages, self._passages + starts[-1]
        if self._database is None:
            files.create(files.make_folder(folder()) / self._name).close()
            self._database = index.create(folder() / self._name)
        index.add_words(self._database, image, pages, first, inner_words=False)
        return ShardPart(
            shard=self._name,
            image=image.folder.name,
            first=first,
            passages=starts[-1],
            marks=b"".join(page.digest[:MARK_BYTES] for page in pages),
            starts=starts.tobytes(),
        )

    def close(self) -> None:
        if self._database:
            with closing(self._database):
                self._database.commit()


class ShardError(CdbshError):
    """A shard is damaged, or another process has just replaced it."""

    def __init__(self, shard: str) -> None:
        super().__init__(f"cannot read {folder() / shard}; run `cdbsh check`")
        self.shard = shard


@contextmanager
def opened(shard: str) -> Iterator[sqlite3.Connection]:
    try:
        with closing(index.opened_to_read(folder() / shard)) as database:
            yield database
    except sqlite3.DatabaseError as error:
        raise ShardError(shard) from error


def vocabulary(shard: str) -> bytes:
    """Its words, in lower case, with spaces between them."""
    with opened(shard) as database:
        database.execute("CREATE VIRTUAL TABLE temp.terms USING fts5vocab(main, words, row)")
        (words,) = database.execute("SELECT CAST(group_concat(term, ' ') AS BLOB) FROM terms").fetchone()
    return words or b""


def search(
    pieces: Sequence[ShardPart], terms: Sequence[Term], images: Container[str]
) -> tuple[list[Term], Iterator[Spot]]:
    """The terms weighted by their rarity, and the passages of these images, those that hold the most weight first."""
    ends: dict[str, int] = {}
    for piece in pieces:
        ends[piece.shard] = max(ends.get(piece.shard, 0), piece.first + piece.passages)
    offsets = dict(zip(ends, accumulate(ends.values(), initial=0), strict=False))
    ordered = sorted(pieces, key=lambda piece: offsets[piece.shard] + piece.first)
    firsts = [offsets[piece.shard] + piece.first for piece in ordered]
    postings: list[list[str]] = [[] for _ in terms]
    for shard, offset in offsets.items():
        with opened(shard) as database:
            for rows, term in zip(postings, terms, strict=True):
                rows += index.rows_holding(database, term, offset)

    def is_wanted(row: int) -> bool:
        return ordered[bisect_right(firsts, row) - 1].image in images

    def spot(row: int) -> Spot:
        at = bisect_right(firsts, row) - 1
        piece, place = ordered[at], row - firsts[at]
        starts = memoryview(piece.starts).cast("I")
        body = bisect_right(starts, place) - 1
        return Spot(piece.image, piece.marks[body * MARK_BYTES : (body + 1) * MARK_BYTES], place - starts[body])

    wants_all = all(piece.image in images for piece in pieces)
    weighted, best = index.best_rows(terms, postings, sum(ends.values()), None if wants_all else is_wanted)
    return weighted, map(spot, best)
