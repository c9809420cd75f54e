"""The image's compressed copy of its source files."""

from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath, PureWindowsPath

import xxhash
import zstandard

from cdbsh.image.format.table import Original, Table, damaged
from cdbsh.sources.source import Source
from cdbsh.system import files

WINDOW_LOG = 22  # wider than the level's own, since a transcript repeats whole files
FRAME_BYTES = 1 << WINDOW_LOG


def archive(sources: Iterable[Source], file: Path) -> list[Original]:
    originals = []
    parameters = zstandard.ZstdCompressionParameters.from_level(1, window_log=WINDOW_LOG, hash_log=15)
    compressor = zstandard.ZstdCompressor(compression_params=parameters)
    with files.create(file) as output:
        for source in sources:
            offset, size, hasher = output.tell(), 0, xxhash.xxh3_64()
            for block in source.blocks(FRAME_BYTES):
                size += len(block)
                hasher.update(block)
                output.write(compressor.compress(block))
            length = output.tell() - offset
            originals.append(
                Original(
                    name=source.name,
                    size=size,
                    checksum=hasher.hexdigest(),
                    offset=offset,
                    length=length,
                    damaged_lines=sorted(source.damaged),
                )
            )
    return originals


def original_blocks(folder: Path, table: Table, original: Original) -> Iterator[bytes]:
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


def extract(folder: Path, table: Table, into: Path) -> list[Path]:
    """Write every source file below `into`, replacing nothing."""
    targets = [into / _confined(original.name, folder) for original in table.originals]
    for target in targets:
        if target.exists() or target.is_symlink() or not target.resolve().is_relative_to(into.resolve()):
            raise FileExistsError(0, "it is there already; choose an empty folder", str(target))
    for original, target in zip(table.originals, targets, strict=True):
        files.make_folder(target.parent)
        files.write(target, original_blocks(folder, table, original))
    return targets


def _confined(name: str, folder: Path) -> str:
    views = (PurePosixPath(name), PureWindowsPath(name))
    if "\0" in name or any(view.anchor or not view.parts or ".." in view.parts for view in views):
        raise damaged(folder / "table", "names a source file outside its folder")
    return name
