"""The image's compressed copy of its source files. It ends with their list, so it can be read without the table."""

import struct
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import BinaryIO, NamedTuple

import msgpack
import xxhash
import zstandard

from cdbsh.core.errors import DamageError
from cdbsh.image.format.table import Original, Part, Table, VersionError, damaged, describe_part, load, regular, verify
from cdbsh.sources.source import Source
from cdbsh.system import files

WINDOW_LOG = 22  # wider than the level's own, since a transcript repeats whole files
FRAME_BYTES = 1 << WINDOW_LOG
_SKIPPABLE = struct.Struct("<II")  # a frame that Zstandard passes over: its magic number and length
_SKIPPABLE_MAGIC = 0x184D2A50
_LENGTH = struct.Struct("<I")


class Manifest(NamedTuple):
    """What a kept source says of itself."""

    source: Part
    originals: list[Original]
    origin: str
    stored_id: str
    is_guessed: bool = False  # in format 1 it says nothing, so the contents are sure but the names are not


class Archiver:
    """Of a file that only grew, the frames that an earlier image of the same folder has are copied as they are."""

    def __init__(self, output: BinaryIO, folder: Path, earlier: Table | None) -> None:
        parameters = zstandard.ZstdCompressionParameters.from_level(1, window_log=WINDOW_LOG, hash_log=15)
        self._compress = zstandard.ZstdCompressor(compression_params=parameters).compress
        self._output, self._folder, self._earlier = output, folder, earlier
        self._kept = {original.name: original for original in earlier.originals} if earlier else {}
        self._added: list[tuple[Source, Original]] = []
        self.grown: set[str] = set()  # the files that start with all that was kept of them

    def add(self, source: Source) -> None:
        offset, hasher, size, settled = self._output.tell(), xxhash.xxh3_64(), 0, 0
        blocks: Iterable[bytes] = source.blocks(FRAME_BYTES)
        if (kept := self._kept.get(source.name)) and (rest := _after(kept, source, hasher)) is not None:
            self.grown.add(source.name)
            if source.stamp.size == kept.size:
                self._copy(kept.offset, kept.length)
                self._added.append((source, kept._replace(offset=offset)))
                return
            self._copy(kept.offset, kept.settled)
            blocks, size, settled = rest, kept.size - kept.size % FRAME_BYTES, kept.settled
        else:
            hasher.reset()
        for block in blocks:
            size += len(block)
            hasher.update(block)
            written = self._output.write(self._compress(block))
            if len(block) == FRAME_BYTES:
                settled += written
        original = Original(
            name=source.name,
            size=size,
            checksum=hasher.hexdigest(),
            offset=offset,
            length=self._output.tell() - offset,
            damaged_lines=[],
            settled=settled,
        )
        self._added.append((source, original))

    def finish(self, origin: str, stored_id: str) -> list[Original]:
        """Once the files have been read, so that their damaged lines are known."""
        originals = [original._replace(damaged_lines=sorted(source.damaged)) for source, original in self._added]
        listing = msgpack.packb([originals, origin, stored_id], unicode_errors="surrogatepass")
        header = _SKIPPABLE.pack(_SKIPPABLE_MAGIC, len(listing) + _LENGTH.size)
        self._output.write(header + listing + _LENGTH.pack(len(listing)))
        return originals

    def _copy(self, offset: int, length: int) -> None:
        if self._earlier and length:
            self._output.writelines(files.blocks(self._folder / self._earlier.source.name, length, start=offset))


def _after(kept: Original, source: Source, hasher: xxhash.xxh3_64) -> Iterable[bytes] | None:
    """The file's blocks past the full frames that were kept, which `hasher` takes in. None unless it only grew."""
    full = kept.size - kept.size % FRAME_BYTES
    if source.stamp.size < kept.size or (full and not kept.settled):
        return None
    for block in files.blocks(source.path, full):
        hasher.update(block)
    rest = files.blocks(source.path, source.stamp.size - full, FRAME_BYTES, start=full)
    first, whole = list(islice(rest, 1)), hasher.copy()
    whole.update(memoryview(b"".join(first))[: kept.size - full])
    return chain(first, rest) if whole.hexdigest() == kept.checksum else None


def kept_in(folder: Path) -> Table | Manifest:
    """What lists an image's source files: its table, or if that is damaged, the source itself."""
    try:
        table = load(folder / "table").table
    except VersionError:
        raise
    except DamageError:
        return _manifest_in(folder)
    verify(folder, table.source)
    return table


def _manifest_in(folder: Path) -> Manifest:
    """That of the newest source file which has its checksum in its name."""
    from cdbsh.image.format import unlisted  # msgspec is slow to import

    for file in sorted(folder.glob("source.*"), key=lambda file: file.lstat().st_mtime_ns, reverse=True):
        part = describe_part(regular(file))
        if file.suffix != f".{part.checksum}":
            continue
        if manifest := _listed_in(file, part):
            return manifest
        if originals := unlisted.originals_in(file):
            return Manifest(source=part, originals=originals, origin="", stored_id="", is_guessed=True)
    raise damaged(folder, "has neither a sound table nor a sound copy of its source")


def _listed_in(file: Path, part: Part) -> Manifest | None:
    import msgspec

    try:
        (length,) = _LENGTH.unpack(_before(file, part.size, _LENGTH.size))
        listing = msgpack.unpackb(_before(file, part.size - _LENGTH.size, length), unicode_errors="surrogatepass")
        manifest = msgspec.convert([part, *listing], Manifest)
    except (struct.error, TypeError, ValueError):
        return None
    return manifest if manifest.originals and all(original.offset >= 0 for original in manifest.originals) else None


def _before(file: Path, end: int, length: int) -> bytes:
    return b"".join(files.blocks(file, length, start=max(end - length, 0)))


def original_blocks(folder: Path, table: Table | Manifest, original: Original) -> Iterator[bytes]:
    """One source file's bytes. Raises at their end, or sooner, if they are not what was kept."""
    file, hasher, left = folder / table.source.name, xxhash.xxh3_64(), original.size
    with file.open("rb") as opened:
        opened.seek(min(original.offset, table.source.size))
        frame = zstandard.ZstdDecompressor().stream_reader(opened, read_across_frames=True)
        try:
            while left > 0 and (block := frame.read(min(left, files.BLOCK_BYTES))):
                left -= len(block)
                hasher.update(block)
                yield block
        except zstandard.ZstdError:
            left = -1
    if left or hasher.hexdigest() != original.checksum:
        raise damaged(file, "does not hold the source that was kept")


def extract(folder: Path, table: Table | Manifest, into: Path, only: Sequence[Original] = ()) -> list[Path]:
    """Write every source file, or only these, below `into`, replacing nothing."""
    originals = only or table.originals
    targets = [into / _confined(original.name, folder) for original in originals]
    for target in targets:
        if target.exists() or target.is_symlink() or not target.resolve().is_relative_to(into.resolve()):
            raise FileExistsError(0, "it is there already; choose an empty folder", str(target))
    for original, target in zip(originals, targets, strict=True):
        files.make_folder(target.parent)
        files.write(target, original_blocks(folder, table, original), durable=False)
    return targets


def _confined(name: str, folder: Path) -> str:
    views = (PurePosixPath(name), PureWindowsPath(name))
    if "\0" in name or any(view.anchor or not view.parts or ".." in view.parts for view in views):
        raise damaged(folder / "table", "names a source file outside its folder")
    return name
