"""Blobs gathered into zstd frames, followed by a directory. Neighbours are alike, so together they pack far better."""

import struct
from functools import cached_property
from io import BytesIO
from pathlib import Path

import msgpack
import zstandard

from cdbsh.system import files

FRAME_BYTES = {False: 48 << 10, True: 1 << 20}  # by whether the blobs are cold: a small frame is quick to page in
MAX_FRAME_BYTES = 1 << 30
KEPT_BYTES = 16 << 20  # of the frames that were last used, uncompressed: analyses go through a session in turn
_LENGTH = struct.Struct("<I")

PackedFrame = tuple[int, list[bytes], list[int]]  # its compressed length, and the digests and sizes of its blobs


class PackWriter:
    def __init__(self, file: Path) -> None:
        self._file = files.create(file)
        self._compress = zstandard.ZstdCompressor(level=1).compress
        self._gathered: dict[bool, dict[bytes, bytes]] = {False: {}, True: {}}
        self._sizes = {False: 0, True: 0}
        self._directory: list[PackedFrame] = []

    def put(self, digest: bytes, blob: bytes, cold: bool) -> None:
        if self._sizes[cold] + len(blob) > FRAME_BYTES[cold]:
            self._flush(cold)
        self._gathered[cold][digest] = blob
        self._sizes[cold] += len(blob)

    def copy(self, earlier: "PackReader") -> set[bytes]:
        """Start with another pack's frames as they are. The last is filled up if it has room. Gives their digests."""
        self._directory = list(earlier.directory)
        if self._directory and sum(self._directory[-1][2]) < FRAME_BYTES[False]:
            for digest, blob in earlier.blobs_in(self._directory.pop(), offset=_length_of(self._directory)):
                self.put(digest, blob, cold=False)
        self._file.writelines(files.blocks(earlier.path, _length_of(self._directory)))
        return {digest for _, digests, _ in earlier.directory for digest in digests}

    def close(self) -> None:
        with self._file:
            for cold in (True, False):
                self._flush(cold)
            directory = msgpack.packb(self._directory)
            self._file.write(directory + _LENGTH.pack(len(directory)))

    def _flush(self, cold: bool) -> None:
        if blobs := self._gathered[cold]:
            length = self._file.write(self._compress(b"".join(blobs.values())))
            self._directory.append((length, list(blobs), list(map(len, blobs.values()))))
            self._gathered[cold], self._sizes[cold] = {}, 0


class PackReader:
    def __init__(self, file: Path) -> None:
        self.path = file
        self._size = file.stat().st_size
        self._file = file.open("rb", buffering=0)  # held, since a re-ingest may unlink it
        self._decompress = zstandard.ZstdDecompressor().decompress
        self._frames: dict[int, bytes] = {}  # by offset, the last that was used at the end
        self._kept_bytes = 0

    def __del__(self) -> None:
        if hasattr(self, "_file"):
            self._file.close()

    def get(self, digest: bytes) -> bytes:
        offset, length, start, end = self._places[digest]
        frame = self._frames.pop(offset, None)
        if frame is None:
            while self._kept_bytes > KEPT_BYTES:
                self._kept_bytes -= len(self._frames.pop(next(iter(self._frames))))
            frame = self._unpack(offset, length)
            self._kept_bytes += len(frame)
        self._frames[offset] = frame
        return frame[start:end]

    def blobs_in(self, frame: PackedFrame, offset: int) -> list[tuple[bytes, bytes]]:
        length, digests, sizes = frame
        content = BytesIO(self._unpack(offset, length))
        return [(digest, content.read(size)) for digest, size in zip(digests, sizes, strict=True)]

    def _unpack(self, offset: int, length: int) -> bytes:
        packed = self._read(offset, length)
        if not 0 <= zstandard.frame_content_size(packed) <= MAX_FRAME_BYTES:
            raise ValueError("an oversize frame")
        return self._decompress(packed)

    @cached_property
    def directory(self) -> list[PackedFrame]:
        (size,) = _LENGTH.unpack(self._read(self._size - _LENGTH.size, _LENGTH.size))
        return list(msgpack.unpackb(self._read(self._size - _LENGTH.size - size, size)))

    @cached_property
    def _places(self) -> dict[bytes, tuple[int, int, int, int]]:
        places, offset = {}, 0
        for length, digests, sizes in self.directory:
            start = 0
            for digest, size in zip(digests, sizes, strict=True):
                places[digest] = (offset, length, start, start := start + size)
            offset += length
        return places

    def _read(self, offset: int, length: int) -> bytes:
        if offset < 0 or not 0 <= length <= self._size - offset:
            raise ValueError("a place outside the file")
        self._file.seek(offset)
        return self._file.read(length)


def _length_of(frames: list[PackedFrame]) -> int:
    return sum(length for length, _, _ in frames)


class Pack:
    def create(self, file: Path) -> PackWriter:
        return PackWriter(file)

    def extend(self, earlier: Path, file: Path) -> tuple[PackWriter, set[bytes]]:
        writer = PackWriter(file)
        return writer, writer.copy(PackReader(earlier))

    def open(self, file: Path) -> PackReader:
        return PackReader(file)


PLUGIN = Pack
