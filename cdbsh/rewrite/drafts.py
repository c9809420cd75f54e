"""A session's files in a private folder, where they are rewritten and checked before any of them is published."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from cdbsh.core.errors import CdbshError
from cdbsh.core.protocols import Gate, Reader, RenamesSideFiles
from cdbsh.image.format import archive
from cdbsh.image.ingest.writer import ingest
from cdbsh.image.opening import open_image
from cdbsh.image.raw import RawImage
from cdbsh.readers.detect import reader_for
from cdbsh.rewrite.json import splice
from cdbsh.rewrite.json.nodes import Node
from cdbsh.sources.source import Source
from cdbsh.system import files


@dataclass(frozen=True)
class Draft:
    reader: Reader
    folder: Path
    names: list[str]  # the main file first
    plain: frozenset[str]  # the side files that are not JSON records

    def lines(self, name: str) -> Iterator[bytes]:
        return Source(self.folder, name).lines()

    def parts(self, name: str) -> Iterator[tuple[bytes, list[Node]]]:
        """Each record of a file with its leaves. A plain file is one part, and one leaf."""
        if name in self.plain:
            text = b"".join(self.lines(name))
            yield text, [Node("text", 0, len(text), text)]
        else:
            yield from ((record, splice.leaves(record)) for record in splice.records(self.lines(name)))

    def copied(self, content: Callable[[str], Iterable[bytes]]) -> "Draft":
        """A new draft, with this content for each file."""
        copy = replace(self, folder=self._new_folder())
        for name in self.names:
            files.make_folder((copy.folder / name).parent)
            files.write(copy.folder / name, content(name), durable=False)
        return copy

    def changed(self, change: splice.LeafChange) -> "Draft":
        return self.copied(lambda name: (splice.changed(data, found, change) for data, found in self.parts(name)))

    def ingested(self, gate: Gate) -> RawImage:
        """The draft as anyone who receives it would read it: with no journal."""
        folder = self._new_folder()
        ingest(self.folder / self.names[0], folder, gate)
        return open_image(folder, gate)

    def publish(self, output: Path) -> list[Path]:
        """Write the main file last, so that it is never there without its side files."""
        targets = [output.parent / name for name in self.names]
        for name, target in reversed(list(zip(self.names, targets, strict=True))):
            files.make_folder(target.parent)
            files.write_new(target, Source(self.folder, name).blocks(), force=True)
        return targets

    def _new_folder(self) -> Path:
        return Path(mkdtemp(dir=self.folder.parent))


@contextmanager
def drafted(image: RawImage, output: Path, *, force: bool) -> Iterator[Draft]:
    """The files that an image kept, named as they will be beside `output`."""
    with TemporaryDirectory(prefix="cdbsh-", ignore_cleanup_errors=True) as scratch:
        kept = archive.extract(image.folder, image.table, Path(scratch, "kept"))
        _, reader = reader_for(Source(kept[0].parent, kept[0].name))
        names = [
            output.name,
            *(_side_name(image, reader, original.name, output) for original in image.table.originals[1:]),
        ]
        _check_targets(image, output, names, force)
        folder = Path(scratch, "named")
        for file, name in zip(kept, names, strict=True):
            files.make_folder((folder / name).parent)
            file.rename(folder / name)
        pages = {page.digest for page in image.pages}
        yield Draft(
            reader=reader,
            folder=folder,
            names=names,
            plain=frozenset(name for name in names[1:] if _is_plain(folder / name, pages)),
        )


def _is_plain(file: Path, pages: set[bytes]) -> bool:
    """A tool's saved output is a page as it stands, even when that output is JSON."""
    return ".json" not in file.name or (file.suffix == ".json" and sha256(file.read_bytes()).digest() in pages)


def _side_name(image: RawImage, reader: Reader, name: str, output: Path) -> str:
    if not isinstance(reader, RenamesSideFiles):
        return name
    return reader.side_name(name, session_id=image.table.id, main=image.table.originals[0].name, new_main=output.name)


def _check_targets(image: RawImage, output: Path, names: list[str], force: bool) -> None:
    home = Path(image.table.origin).parent
    originals = {os.path.realpath(home / original.name) for original in image.table.originals}
    if not output.name or not output.parent.is_dir():
        raise CdbshError(f"{output} cannot be written; name a file in a folder that exists")
    if any(name.partition("/")[0] in (output.name, "") for name in names[1:]):
        raise CdbshError(f"the side files cannot be laid out beside {output}; choose a name such as copy.jsonl")
    for name in names:
        target = output.parent / name
        if os.path.realpath(target) in originals or target.resolve().is_relative_to(image.folder.resolve()):
            raise CdbshError(f"{target} belongs to the session itself, and is never written over; use another folder")
        if not target.parent.resolve().is_relative_to(output.parent.resolve()):
            raise CdbshError(f"{target} leads out of {output.parent} through a link; use another folder")
        if os.path.lexists(target) and not (force and target.is_file()):
            raise CdbshError(f"{target} exists; choose another place, or add --force to replace a file")
