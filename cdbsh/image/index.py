"""Which passages hold which words, so that a question pages in only the places that may answer it.

It is an SQLite FTS5 table with no content: words and passage numbers, and nothing of a withheld page.
"""

import re
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from heapq import nlargest
from math import log
from pathlib import Path
from typing import NamedTuple

from cdbsh.core import files
from cdbsh.core.pages import Page
from cdbsh.core.ranking import Term
from cdbsh.core.text import encode
from cdbsh.core.words import UNSPACED, pairs, without_escapes
from cdbsh.image import cache
from cdbsh.image.pager import Image
from cdbsh.image.table import describe_part

VERSION = 1
PASSAGE_BYTES = 1024
OVERLAP_BYTES = 80  # so that no word is lost to a cut
MAX_CANDIDATES = 4000  # past this, a commoner word adds to the passages in hand but brings in no more

SCHEMA = """
CREATE VIRTUAL TABLE words USING fts5(text, content='', columnsize=0, detail=none,
                                      tokenize='unicode61 remove_diacritics 0');
INSERT INTO words(words, rank) VALUES ('hashsize', 33554432);
CREATE TABLE passages(session INTEGER PRIMARY KEY, count INTEGER);
"""
_PART_BITS, _PAGE_BITS = 18, 24
_INNER_WORD = rb"[A-Z](?<=[a-zA-Z0-9].)[a-z]{2,}"
_NOT_UNSPACED = bytes(byte for byte in range(256) if not 0xE3 <= byte <= 0xED)


class Passage(NamedTuple):
    session: int
    page: int
    start: int


def _passage(rowid: int) -> Passage:
    rest, part = divmod(rowid, 1 << _PART_BITS)
    return Passage(*divmod(rest, 1 << _PAGE_BITS), part * PASSAGE_BYTES)


class Index:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def add(self, image: Image, session: int = 0, *, inner_words: bool = True) -> None:
        """With `inner_words`, "limit" finds a passage that has only `scanLimit`. That doubles the cost."""
        pages = _distinct_open_pages(image)
        rows = _rows(image, pages, session, inner_words)
        count = sum(-(-page.size // PASSAGE_BYTES) for page in pages)
        self._database.execute("INSERT INTO passages VALUES (?, ?)", (session, count))
        self._database.executemany("INSERT INTO words(rowid, text) VALUES (?, ?)", rows)

    def next_session(self) -> int:
        return int(self._database.execute("SELECT coalesce(max(session), 0) + 1 FROM passages").fetchone()[0])

    def clear(self) -> None:
        self._database.execute("INSERT INTO words(words) VALUES ('delete-all')")
        self._database.execute("DELETE FROM passages")

    def sizes(self) -> dict[int, int]:
        """The number of passages of each session that was added."""
        return dict(self._database.execute("SELECT session, count FROM passages"))

    def search(
        self, terms: Sequence[Term], limit: int, wanted: Callable[[Passage], bool] | None = None
    ) -> tuple[list[Term], list[Passage]]:
        """The terms weighted by their rarity, and the passages that hold the most weight."""
        (total,) = self._database.execute("SELECT total(count) FROM passages").fetchone()
        postings = [self._holding(term) for term in terms]
        weights = [
            term.weight * log(1 + (total - len(rows) + 0.5) / (max(len(rows), 1) + 0.5))
            for term, rows in zip(terms, postings, strict=True)
        ]
        scores: dict[str, float] = {}
        for rows, weight in sorted(zip(postings, weights, strict=True), key=lambda pair: len(pair[0])):
            if len(scores) > MAX_CANDIDATES:
                rows = list(filter(scores.__contains__, rows))
            elif wanted:
                rows = [row for row in rows if wanted(_passage(int(row)))]
            for row in rows:
                scores[row] = scores.get(row, 0) + weight
        weighted = [term._replace(weight=weight) for term, weight in zip(terms, weights, strict=True)]
        return weighted, [_passage(int(row)) for row in nlargest(limit, scores, scores.__getitem__)]

    def _holding(self, term: Term) -> list[str]:
        """Row numbers are left as text, which is the fastest way to get many of them out of SQLite."""
        query = " ".join(f'"{word}"' for word in re.findall(r"[^\W_]+", term.word)) + "*" * term.open_ended
        if not query.startswith('"'):
            return []
        (rows,) = self._database.execute("SELECT group_concat(rowid) FROM words(?)", (query,)).fetchone()
        return rows.split(",") if rows else []


def _distinct_open_pages(image: Image) -> list[Page]:
    first: dict[bytes, Page] = {}
    for page in image.pages:
        if page.number not in image.withheld:
            first.setdefault(page.digest, page)
    return list(first.values())


def _rows(image: Image, pages: list[Page], session: int, inner_words: bool) -> Iterator[tuple[int, bytes]]:
    for page in pages:
        body, rowid = image.swap.get(page.digest), (session << _PAGE_BITS | page.number) << _PART_BITS
        call = b" " + encode(image.label(page).replace(image.table.cwd, "")) if page.kind == "result" else b""
        for start in range(0, len(body), PASSAGE_BYTES):
            text = without_escapes(body[start : start + PASSAGE_BYTES + OVERLAP_BYTES]) + call
            if not text.isascii() and text.translate(None, _NOT_UNSPACED):
                text = re.sub(UNSPACED, _as_pairs, text)
            if inner_words:
                text = b" ".join([text, *re.findall(_INNER_WORD, text)])
            yield rowid + start // PASSAGE_BYTES, text


def _as_pairs(run: re.Match[bytes]) -> bytes:
    text = run[0].decode()
    return f" {' '.join(pairs(text))} {text[-1]} ".encode()


def index_of(image: Image) -> Index:
    """One image's index: built when first needed, and cached until the image or what it withholds changes."""
    state = files.checksum([f"{VERSION} {image.checksum} {list(image.withheld)}".encode()])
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
    return Index(sqlite3.connect(f"{file.as_uri()}?immutable=1&mode=ro", uri=True, check_same_thread=False))


def _build(image: Image, file: Path | str) -> sqlite3.Connection:
    database = sqlite3.connect(file, check_same_thread=False)
    database.executescript(f"PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; {SCHEMA}")
    with database:
        Index(database).add(image)
    return database
