"""One zstd frame a blob, followed by a directory of digests and lengths."""

import struct
from functools import cached_property
from itertools import accumulate
from pathlib import Path

import zstandard

from cdbsh.core import files

DIGEST_BYTES = 32
MAX_BLOB_BYTES = 1 << 30
_COUNT = struct.Struct("<I")


class PackWriter:
    def __init__(self, file: Path) -> None:
        self._file = files.create(file)
        self._compress = zstandard.ZstdCompressor(level=1).compress
        self._lengths: dict[bytes, int] = {}

    def put(self, digest: bytes, blob: bytes) -> None:
        self._lengths[digest] = self._file.write(self._compress(blob))

    def close(self) -> None:
        count = len(self._lengths)
        with self._file:
            self._file.write(b"".join(self._lengths) + struct.pack(f"<{count}II", *self._lengths.values(), count))


class PackReader:
    def __init__(self, file: Path) -> None:
        self._size = file.stat().st_size
        self._file = file.open("rb", buffering=0)  # held, since a re-ingest may unlink it
        self._decompress = zstandard.ZstdDecompressor().decompress

    def __del__(self) -> None:
        if hasattr(self, "_file"):
            self._file.close()

    def get(self, digest: bytes) -> bytes:
        places, offsets = self._directory
        place = places[digest]
        frame = self._read(offsets[place], offsets[place + 1] - offsets[place])
        if zstandard.frame_content_size(frame) > MAX_BLOB_BYTES:
            raise ValueError("an oversize blob")
        return self._decompress(frame)

    @cached_property
    def _directory(self) -> tuple[dict[bytes, int], list[int]]:
        (count,) = _COUNT.unpack(self._read(self._size - _COUNT.size, _COUNT.size))
        length = count * (DIGEST_BYTES + _COUNT.size)
        directory = self._read(self._size - _COUNT.size - length, length)
        digests = [directory[start : start + DIGEST_BYTES] for start in range(0, count * DIGEST_BYTES, DIGEST_BYTES)]
        lengths = struct.unpack_from(f"<{count}I", directory, count * DIGEST_BYTES)
        return dict(zip(digests, range(count), strict=True)), [0, *accumulate(lengths)]

    def _read(self, offset: int, length: int) -> bytes:
        if offset < 0 or offset + length > self._size:
            raise ValueError("a place outside the file")
        self._file.seek(offset)
        return self._file.read(length)


class Pack:
    def create(self, file: Path) -> PackWriter:
        return PackWriter(file)

    def open(self, file: Path) -> PackReader:
        return PackReader(file)


PLUGIN = Pack
