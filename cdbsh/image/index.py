"""Which passages hold which words, so that a question pages in only the places that may answer it.

It is an SQLite FTS5 table with no content: words and passage numbers, and nothing of a withheld page.
"""

import re
import sqlite3
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import accumulate
from math import log
from pathlib import Path
from typing import NamedTuple

from cdbsh.core.pages import Page
from cdbsh.core.ranking import Term
from cdbsh.image import cache
from cdbsh.image.format.table import describe_part
from cdbsh.image.raw import RawImage
from cdbsh.system import files
from cdbsh.text.encoding import encode, shortened
from cdbsh.text.words import UNSPACED, composed, pairs, without_escapes

VERSION = 2
PASSAGE_BYTES = 2048
_REACH_BYTES = 512  # how far a cut moves to fall after a line, or else a word
MAX_CANDIDATES = 3000  # past this, a commoner word adds to the passages in hand but brings in no more

# Passages are numbered without gaps, which halves the index.
_SCHEMA = """
CREATE VIRTUAL TABLE words USING fts5(text, content='', columnsize=0, detail=none,
                                      tokenize='unicode61 remove_diacritics 0');
INSERT INTO words(words, rank) VALUES ('hashsize', 33554432);
"""
_INNER_WORD = rb"[A-Z](?<=[a-zA-Z0-9].)[a-z]{2,}"
# The bytes of U+2000 to U+2FFF: dashes, arrows and boxes, which are all that most passages have beyond ASCII.
_ASCII_AND_SIGNS = bytes([*range(0xC0), 0xE2])
_NOT_UNSPACED = bytes(byte for byte in range(256) if not 0xE3 <= byte <= 0xED)


class Passage(NamedTuple):
    session: int
    page: int
    part: int


def part_count(page: Page) -> int:
    return -(-page.size // PASSAGE_BYTES)


def part_start(body: bytes, part: int) -> int:
    at = part * PASSAGE_BYTES
    if not 0 < at < len(body):
        return min(at, len(body))
    after = body.find(b"\n", at - 1, at + _REACH_BYTES) + 1 or body.find(b" ", at, at + _REACH_BYTES) + 1
    return after or at - 4 + len(shortened(body[at - 4 : at + 1], 4))


class Index:
    """One image's."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        (packed,) = database.execute("SELECT starts FROM starts").fetchone()
        self._starts = array("I", packed)

    def search(
        self, terms: Sequence[Term], wanted: Callable[[Passage], bool] | None = None
    ) -> tuple[list[Term], Iterator[Passage]]:
        """The terms weighted by their rarity, and the passages, those that hold the most weight first."""
        postings = [rows_holding(self._database, term) for term in terms]
        is_wanted = (lambda row: wanted(self._passage(row))) if wanted else None
        weighted, rows = best_rows(terms, postings, self._starts[-1], is_wanted)
        return weighted, map(self._passage, rows)

    def _passage(self, row: int) -> Passage:
        page = bisect_right(self._starts, row) - 1
        return Passage(session=0, page=page, part=row - self._starts[page])


def rows_holding(database: sqlite3.Connection, term: Term, offset: int = 0) -> list[str]:
    """Row numbers are left as text, which is the fastest way to get many of them out of SQLite."""
    words = words_of(term.word)
    if not words:
        return []
    query = " ".join(f'"{word}"' for word in words) + ("*" if term.open_ended else "")
    (rows,) = database.execute("SELECT group_concat(rowid + ?) FROM words(?)", (offset, query)).fetchone()
    return rows.split(",") if rows else []


def words_of(text: str) -> list[str]:
    return "".join(character if character.isalnum() else " " for character in text).split()


def best_rows(
    terms: Sequence[Term], postings: Sequence[list[str]], total: int, wanted: Callable[[int], bool] | None
) -> tuple[list[Term], Iterator[int]]:
    """From the rows that hold each term, out of `total`: the terms weighted by their rarity, and the rows in order."""
    weights = [
        term.weight * log(1 + (total - len(rows) + 0.5) / (max(len(rows), 1) + 0.5))
        for term, rows in zip(terms, postings, strict=True)
    ]
    scores: dict[str, float] = {}
    for rows, weight in sorted(zip(postings, weights, strict=True), key=lambda pair: len(pair[0])):
        if len(scores) > MAX_CANDIDATES:
            rows = list(filter(scores.__contains__, rows))
        elif wanted:
            rows = [row for row in rows if row in scores or wanted(int(row))]
        for row in rows:
            scores[row] = scores.get(row, 0) + weight
    weighted = [term._replace(weight=weight) for term, weight in zip(terms, weights, strict=True)]
    return weighted, map(int, sorted(scores, key=scores.__getitem__, reverse=True))


def distinct_open_pages(image: RawImage) -> list[Page]:
    """One page for each body that an index may see."""
    first: dict[bytes, Page] = {}
    for page in image.pages:
        if page.number not in image.withheld:
            first.setdefault(page.digest, page)
    return list(first.values())


def add_words(
    database: sqlite3.Connection, image: RawImage, pages: list[Page], first: int = 0, *, inner_words: bool
) -> None:
    """With `inner_words`, "limit" finds a passage that has only `scanLimit`. That doubles the cost."""
    rows = enumerate(_texts(image, pages, inner_words), first)
    database.executemany("INSERT INTO words(rowid, text) VALUES (?, ?)", rows)


def _texts(image: RawImage, pages: list[Page], inner_words: bool) -> Iterator[bytes]:
    for page in pages:
        body = image.indexable(page) or b""
        call = b""
        if page.kind == "result" and page.partner is not None:
            call = b" " + encode(image.pages[page.partner].label.replace(image.shown.cwd, ""))
        start = 0
        for part in range(part_count(page)):
            end = part_start(body, part + 1)
            text, start = without_escapes(body[start:end]) + call, end
            if not text.isascii() and text.translate(None, _ASCII_AND_SIGNS):
                text = composed(text)
                if text.translate(None, _NOT_UNSPACED):
                    text = _with_pairs(text)
            yield b" ".join([text, *re.findall(_INNER_WORD, text)]) if inner_words else text


def _with_pairs(text: bytes) -> bytes:
    parts = re.split(UNSPACED, text)
    runs = b" ".join([*parts[1::2], b""]).decode(errors="replace")
    return b" ".join([*parts[::2], " ".join(pairs(runs)).encode()])


def index_of(image: RawImage) -> Index:
    """One image's index: built when first needed, and cached until the image or what it withholds changes."""
    state = files.checksum([f"{VERSION} {image.checksum} {image.concealment}".encode()])
    file = cache.file_for(image.folder, "index", state)
    with suppress(OSError, sqlite3.DatabaseError):
        return _opened(file)
    try:
        cache.make_room(file)
        with files.staged(file, durable=False) as draft:
            files.create(draft).close()
            _build(image, draft).close()
            files.write(_checksum_file(file), describe_part(draft).checksum.encode(), durable=False)
        return _opened(file)
    except (OSError, sqlite3.DatabaseError):  # nowhere to keep it
        return Index(_build(image, ":memory:"))


def _checksum_file(file: Path) -> Path:
    return file.with_name(f"{file.name}.checksum")


def _opened(file: Path) -> Index:
    if _checksum_file(file).read_bytes() != describe_part(file).checksum.encode():
        raise sqlite3.DatabaseError("a damaged index")
    return Index(opened_to_read(file))


def _build(image: RawImage, file: Path | str) -> sqlite3.Connection:
    pages, counts = distinct_open_pages(image), [0] * len(image.pages)
    for page in pages:
        counts[page.number] = part_count(page)
    database = create(file)
    with database:
        database.execute("CREATE TABLE starts(starts BLOB)")  # each page's first passage
        database.execute("INSERT INTO starts VALUES (?)", (array("I", accumulate(counts, initial=0)).tobytes(),))
        add_words(database, image, pages, inner_words=True)
    return database


def create(file: Path | str) -> sqlite3.Connection:
    database = sqlite3.connect(file, check_same_thread=False)
    database.executescript(f"PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; {_SCHEMA}")
    return database


def opened_to_read(file: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{file.as_uri()}?immutable=1&mode=ro", uri=True, check_same_thread=False)
