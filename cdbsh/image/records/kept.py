"""A session's own files, taken out of its image into a private folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from cdbsh.image.format import archive
from cdbsh.image.raw import RawImage
from cdbsh.image.records import splice, trees
from cdbsh.image.records.trees import RecordTree
from cdbsh.sources.source import Source
from cdbsh.system.files import scratch_folder


@dataclass(frozen=True)
class SessionFiles:
    folder: Path
    names: list[str]  # the main file first
    plain: frozenset[str]  # the side files that are not JSON records

    def lines(self, name: str) -> Iterator[bytes]:
        return Source(self.folder, name).lines()

    def trees(self, name: str) -> Iterator[RecordTree]:
        """That of each record of a file, which lasts until the next is asked for. A plain file is one leaf."""
        if name in self.plain:
            yield trees.of_text(b"".join(self.lines(name)))
            return
        for tree in map(trees.of_record, splice.records(self.lines(name))):
            yield tree
            tree.dismantle()


@contextmanager
def kept_files(image: RawImage) -> Iterator[SessionFiles]:
    """The folder's parent is private too, and is deleted with it."""
    with scratch_folder() as scratch:
        folder = scratch / "kept"
        archive.extract(image.folder, image.table, folder)
        names = [original.name for original in image.table.originals]
        pages = {page.digest for page in image.pages}
        plain = frozenset(name for name in names[1:] if _is_plain(folder / name, pages))
        yield SessionFiles(folder=folder, names=names, plain=plain)


def _is_plain(file: Path, pages: set[bytes]) -> bool:
    """A tool's saved output is a page as it stands, even when that output is JSON."""
    return ".json" not in file.name or (file.suffix == ".json" and sha256(file.read_bytes()).digest() in pages)
