"""One file of a session, as lines and records, compressed or not."""

import gzip
import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import IO, Any, NamedTuple, cast

import zstandard

from cdbsh.core.errors import CdbshError, LimitError
from cdbsh.core.events import Event
from cdbsh.sources import jsonl
from cdbsh.sources.checking import MALFORMED, checked
from cdbsh.system import files
from cdbsh.system.files import Stamp

MAX_EXPANSION = 100  # times its own size that a compressed file may grow to, past MAX_RECORD_BYTES
HEAD_RECORDS = 12
GZIP_MAGIC, ZSTD_MAGIC = b"\x1f\x8b", b"\x28\xb5\x2f\xfd"

Record = dict[str, Any]


class LineStart(NamedTuple):
    offset: int
    number: int


FIRST_LINE = LineStart(offset=0, number=1)


class Source:
    """One file, up to the size that it had when first seen: its agent may still be writing it."""

    def __init__(self, folder: Path, name: str) -> None:
        self.path = folder / name
        self.name = name if ".." not in name.split("/") else self.path.name  # as the image keeps it
        self.stamp = Stamp.of(folder, name)
        self.damaged: set[int] = set()

    def blocks(self, block_bytes: int = files.BLOCK_BYTES) -> Iterator[bytes]:
        """The bytes as they are on disk."""
        return files.blocks(self.path, self.stamp.size, block_bytes)

    def lines(self, start: LineStart = FIRST_LINE) -> Iterator[bytes]:
        """The lines, uncompressed, with their ends. Only LF ends a line."""
        with self._opened() as (file, is_packed):
            left = (self._unpacked_size if is_packed else self.stamp.size) - start.offset
            if start.offset:
                file.seek(start.offset)
            for number, line in enumerate(iter(partial(file.readline, jsonl.MAX_RECORD_BYTES + 1), b""), start.number):
                if len(line) > jsonl.MAX_RECORD_BYTES:
                    raise jsonl.too_long(number)
                yield line[:left]
                if (left := left - len(line)) <= 0:
                    return

    @property
    def is_packed(self) -> bool:
        with self._opened() as (_, is_packed):
            return is_packed

    @contextmanager
    def _opened(self) -> Iterator[tuple[IO[bytes], bool]]:
        with self.path.open("rb", buffering=files.BLOCK_BYTES) as file:
            unpacked = _unpacked(cast("io.BufferedReader", file))
            yield unpacked or file, unpacked is not None

    @cached_property
    def _unpacked_size(self) -> int:
        """Found before any record is parsed, so that a bomb is refused at the speed of uncompressing."""
        size, most = 0, max(self.stamp.size * MAX_EXPANSION, jsonl.MAX_RECORD_BYTES)
        with self._opened() as (file, _):
            try:
                while size <= most and (block := file.read(files.BLOCK_BYTES)):
                    size += len(block)
            except Exception as error:
                raise CdbshError(f"{self.name} cannot be uncompressed ({error}); copy it again") from error
        if size > most:
            raise LimitError(f"it expands over {MAX_EXPANSION} times; uncompress it first if you trust it")
        return size

    def text(self) -> str:
        if self.stamp.size > jsonl.MAX_RECORD_BYTES:
            raise LimitError(f"{self.name} is over the limit of {jsonl.MAX_RECORD_BYTES >> 20} MiB for one page")
        return b"".join(self.blocks()).decode("utf-8", "replace")

    def head(self, length: int = HEAD_RECORDS) -> list[Record]:
        """The first records, to recognise the file by."""
        return [record for _, record in islice(jsonl.records(self.lines(), Record, self._damaged), length)]

    def read(
        self,
        handle: Callable[[Any], Iterable[Event]],
        shape: Any = Record,
        *,
        start: LineStart = FIRST_LINE,
        pause: Callable[[LineStart], None] | None = None,
    ) -> Iterator[Event]:
        """The events that `handle` makes of each record. A record that it trips over is counted as damaged.

        `shape` is a type for msgspec to check each record against. Without one the events are checked instead.
        `pause` is called after the last whole line, with a `start` from which a longer file can be read on.
        """
        number = start.number - 1  # of the line on which the latest record began

        def at_last_line_end(next_line: LineStart) -> None:
            if pause and next_line.number == number + 1:  # or else we may be inside a record of many lines
                pause(next_line)

        lines = _noting_last_end(self.lines(start), start, at_last_line_end) if pause else self.lines(start)
        for number, record in jsonl.records(lines, shape, self._damaged, start.number):
            try:
                yield from map(checked, handle(record)) if shape is Record else handle(record)
            except MALFORMED:
                self._damaged(number)

    def _damaged(self, number: int) -> None:
        self.damaged.add(number)
        if len(self.damaged) > jsonl.MAX_UNREADABLE_LINES:
            raise LimitError(f"over {jsonl.MAX_UNREADABLE_LINES:,} lines are not JSON records")


def _noting_last_end(lines: Iterable[bytes], start: LineStart, note: Callable[[LineStart], None]) -> Iterator[bytes]:
    (offset, number), unfinished = start, b""
    for line in lines:
        if not line.endswith(b"\n"):
            unfinished = line
            break
        yield line
        offset, number = offset + len(line), number + 1
    note(LineStart(offset=offset, number=number))
    if unfinished:
        yield unfinished


def _unpacked(file: io.BufferedReader) -> IO[bytes] | None:
    magic = file.peek(4)
    if magic.startswith(ZSTD_MAGIC):
        stream = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)
        return io.BufferedReader(cast("io.RawIOBase", stream))
    if magic.startswith(GZIP_MAGIC):
        return cast("IO[bytes]", gzip.GzipFile(fileobj=file))
    return None
