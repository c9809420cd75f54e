"""A session's files in a private folder, where they are rewritten and checked before any of them is published."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import mkdtemp

from cdbsh.core.errors import CdbshError
from cdbsh.core.protocols import Gate, KeepsOffsets, Reader, RenamesSideFiles
from cdbsh.image.ingest.writer import ingest
from cdbsh.image.opening import open_image
from cdbsh.image.raw import RawImage
from cdbsh.image.records.kept import SessionFiles, kept_files
from cdbsh.image.records.trees import RecordTree
from cdbsh.readers.detect import reader_for
from cdbsh.sources.source import Source
from cdbsh.sources.transcript import Transcript
from cdbsh.system import files


@dataclass(frozen=True)
class Draft(SessionFiles):
    reader: Reader

    def copied(self, content: Callable[[str], Iterable[bytes]]) -> "Draft":
        """A new draft, with this content for each file."""
        copy = replace(self, folder=self._new_folder())
        for name in self.names:
            files.make_folder((copy.folder / name).parent)
            files.write(copy.folder / name, content(name), durable=False)
        if isinstance(self.reader, KeepsOffsets):
            self.reader.mend_offsets(self.folder, copy.folder, self.names)
        return copy

    def changed(self, change: Callable[[RecordTree], bytes]) -> "Draft":
        """`change` gives each record's new bytes."""
        return self.copied(lambda name: map(change, self.trees(name)))

    def transcript(self) -> Transcript:
        """With all its side files among its sources."""
        transcript = Transcript(self.folder / self.names[0])
        for name in self.names[1:]:
            transcript.side(name)
        return transcript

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
    with kept_files(image) as kept:
        _, reader = reader_for(Source(kept.folder, kept.names[0]))
        names = [output.name, *(_side_name(image, reader, name, output) for name in kept.names[1:])]
        _check_targets(image, output, names, force)
        folder = kept.folder.with_name("named")
        for old, name in zip(kept.names, names, strict=True):
            files.make_folder((folder / name).parent)
            (kept.folder / old).rename(folder / name)
        plain = frozenset(name for old, name in zip(kept.names, names, strict=True) if old in kept.plain)
        yield Draft(reader=reader, folder=folder, names=names, plain=plain)


def _side_name(image: RawImage, reader: Reader, name: str, output: Path) -> str:
    if not isinstance(reader, RenamesSideFiles):
        return name
    return reader.side_name(name, session_id=image.table.id, main=image.table.originals[0].name, new_main=output.name)


def _check_targets(image: RawImage, output: Path, names: list[str], force: bool) -> None:
    home = Path(image.table.origin).parent
    originals = {os.path.realpath(home / original.name) for original in image.table.originals}
    if not output.name:
        raise CdbshError(f"{output} cannot be written; name a file")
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
