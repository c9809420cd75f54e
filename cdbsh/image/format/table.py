"""The page table and its file. docs/image-format.md has the layout."""

import struct
from collections.abc import Mapping, Sequence
from itertools import compress, count, starmap
from operator import is_not
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgpack
import xxhash

from cdbsh.core.errors import DamageError
from cdbsh.core.pages import Compaction, Page, Thread, Turn
from cdbsh.core.verdict import Seal
from cdbsh.system import files, home

MAGIC = b"CDBSHIMG"
VERSION = 2
_HEADER = struct.Struct("<8sI8s")  # magic, version, and the checksum of all that follows
SIGNATURE_BYTES = 32

TableRow = TypeVar("TableRow", Page, Turn)


class VersionError(DamageError):
    """An image from a later cdbsh, which must never be written over."""


class Part(NamedTuple):
    """One of an image's other files."""

    name: str
    size: int
    checksum: str


class Original(NamedTuple):
    """A source file, and where its compressed copy lies."""

    name: str
    size: int
    checksum: str
    offset: int
    length: int
    damaged_lines: list[int]
    settled: int = 0  # how much of `length` is full frames, which stay as they are when the file grows


class Table(NamedTuple):
    """All that an image knows of its session, but for the blobs."""

    id: str
    agent: str
    cwd: str
    title: str
    caveat: str
    origin: str  # the path of the transcript, or of its store
    stamps: list[tuple[str, int, int]]  # how its files stood
    skipped: dict[str, int]  # records of unknown types
    store: str
    swap: Part
    source: Part
    originals: list[Original]  # the main file first
    pages: Sequence[Page]
    turns: list[Turn]
    compactions: list[Compaction]
    threads: list[Thread]
    gate: str  # the version of the gate that made the seals
    seals: Mapping[int, Sequence[Seal]]
    branch: str = ""
    project: str = ""
    parent: str = ""
    forked_from: str = ""
    reader: str = ""  # empty in format 1
    stored_id: str = ""  # which session of the store it is
    stored_stamp: str = ""
    title_apart: str = ""  # a checksum of the title, if the agent keeps that outside the transcript
    earlier: Sequence[str] = ()  # the folders, beside this one, that hold versions which this one replaced

    def __repr__(self) -> str:
        return "Table(...)"  # its words may not have been screened yet

    @property
    def source_bytes(self) -> int:
        return sum(original.size for original in self.originals)

    @property
    def damaged_lines(self) -> int:
        return sum(len(original.damaged_lines) for original in self.originals)


class Header(NamedTuple):
    version: int
    checksum: str


class Loaded(NamedTuple):
    table: Table
    checksum: str
    ours: bool  # this user wrote it


def changed_rows(rows: Sequence[TableRow], others: Sequence[TableRow]) -> dict[int, TableRow]:
    """By their places, the rows that `others` does not have in the same place. Most are the very same objects."""
    doubted = compress(count(), map(is_not, rows, others))
    changed = {place: rows[place] for place in doubted if rows[place] != others[place]}
    return changed | dict(enumerate(rows[len(others) :], len(others)))


def save(table: Table, file: Path, *, durable: bool = True) -> str:
    """Gives its checksum."""
    body = msgpack.packb(table._asdict(), unicode_errors="surrogatepass")
    signed = home.sign(body) + body
    checksum = xxhash.xxh3_64_digest(signed)
    files.write(file, [_HEADER.pack(MAGIC, VERSION, checksum), signed], durable=durable)
    return checksum.hex()


def load(file: Path) -> Loaded:
    data = regular(file).read_bytes()
    if len(data) < _HEADER.size or not data.startswith(MAGIC):
        raise damaged(file, "is not a page table")
    _, version, checksum = _HEADER.unpack_from(data)
    if not 1 <= version <= VERSION:
        raise VersionError(f"{file.parent} has format version {version}, and this cdbsh reads {VERSION}; upgrade cdbsh")
    if xxhash.xxh3_64_digest(memoryview(data)[_HEADER.size :]) != checksum:
        raise damaged(file, "fails its checksum")
    body = data[_HEADER.size + SIGNATURE_BYTES :]
    ours = home.is_ours(body, data[_HEADER.size : _HEADER.size + SIGNATURE_BYTES])
    try:
        fields = msgpack.unpackb(body, use_list=False, strict_map_key=False, unicode_errors="surrogatepass")
        if not ours:
            from cdbsh.image.format.validation import validated  # msgspec is slow to import

            return Loaded(validated(fields), checksum.hex(), ours)
        return Loaded(_typed(fields), checksum.hex(), ours)
    except (AttributeError, LookupError, TypeError, ValueError):
        raise damaged(file, "is malformed") from None


def header_of(file: Path) -> Header:
    """Without reading the rest. Empty if there is no such table."""
    try:
        _, version, checksum = _HEADER.unpack(b"".join(files.blocks(file, _HEADER.size)))
    except (OSError, struct.error):
        return Header(version=0, checksum="")
    return Header(version=version, checksum=checksum.hex())


def _typed(fields: dict[str, Any]) -> Table:
    rows: dict[str, Any] = {
        "originals": Original,
        "pages": Page,
        "turns": Turn,
        "compactions": Compaction,
        "threads": Thread,
    }
    fields |= {name: list(starmap(row, fields[name])) for name, row in rows.items()}
    fields |= {name: Part(*fields[name]) for name in ("swap", "source")}
    fields["seals"] = {page: list(starmap(Seal, seals)) for page, seals in fields["seals"].items()}
    return Table(**fields)


def describe_part(file: Path) -> Part:
    size = file.stat().st_size
    return Part(file.name, size, files.checksum(files.blocks(file, size)))


def verify(folder: Path, part: Part) -> None:
    if describe_part(regular(folder / part.name)) != part:
        raise damaged(folder / part.name, "fails its checksum")


def is_sound(folder: Path, part: Part) -> bool:
    try:
        verify(folder, part)
    except DamageError:
        return False
    return True


def regular(file: Path) -> Path:
    """An image may come from anyone, so a link or a device in it is never opened."""
    if file.is_symlink() or not file.is_file():
        raise damaged(file, "is missing")
    return file


def damaged(file: Path, fault: str) -> DamageError:
    return DamageError(f"the image is damaged: {file} {fault}; run `cdbsh check` on it, or ingest the transcript again")
