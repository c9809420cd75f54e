"""Finding the files in a kept source of format 1, which has no list of them, when its table is damaged."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO

import msgpack
import msgspec
import xxhash
import zstandard

from cdbsh.core.errors import DamageError
from cdbsh.image.format.table import Original, regular
from cdbsh.system import files

FULL_FRAME_BYTES = 4 << 20  # every frame of a file holds as much, but its last
_FRAME_HEADER_BYTES = 18  # at most


def originals_in(source: Path) -> list[Original]:
    """By their own names if what is left of the table still lists them rightly. Empty if it is no such source."""
    try:
        found = list(_by_frames(source))
    except zstandard.ZstdError:
        return []
    with suppress(DamageError, ValueError, msgpack.UnpackException):
        listed = msgspec.convert(_left_in_table(source.with_name("table")), list[Original])
        if [_content(one) for one in listed if one.size] == list(map(_content, found)):
            return listed
    return found


def _by_frames(source: Path) -> Iterator[Original]:
    end = source.stat().st_size
    with source.open("rb") as opened:
        for number in count():
            offset, size, hasher = opened.tell(), 0, xxhash.xxh3_64()
            if offset == end:
                return
            while size % FULL_FRAME_BYTES == 0 and opened.tell() < end:
                content = _next_frame(opened)
                size += len(content)
                hasher.update(content)
            yield Original(
                name=f"side-file-{number}" if number else "session.jsonl",
                size=size,
                checksum=hasher.hexdigest(),
                offset=offset,
                length=opened.tell() - offset,
                damaged_lines=[],
            )


def _next_frame(opened: BinaryIO) -> bytes:
    header = opened.read(_FRAME_HEADER_BYTES)
    if not 0 < zstandard.frame_content_size(header) <= FULL_FRAME_BYTES:
        raise zstandard.ZstdError("not a frame of format 1")
    frame = zstandard.ZstdDecompressor().decompressobj()
    parts = [frame.decompress(header)]
    while not frame.eof:
        if not (block := opened.read(files.BLOCK_BYTES)):
            raise zstandard.ZstdError("a frame is cut short")
        parts.append(frame.decompress(block))
    opened.seek(opened.tell() - len(frame.unused_data))
    return b"".join(parts)


def _left_in_table(table: Path) -> Any:
    """The value after the key `originals`, wherever else the damage is."""
    rest = regular(table).read_bytes().partition(msgpack.packb("originals"))[2]
    unpacker = msgpack.Unpacker(max_buffer_size=len(rest), unicode_errors="surrogatepass")
    unpacker.feed(rest)
    return unpacker.unpack()


def _content(original: Original) -> tuple[int, str, int]:
    return original.size, original.checksum, original.offset
