"""Deleting a session for good. Marks are left, with nothing of its content, so that sync passes it by."""

from pathlib import Path

from cdbsh.image import cache
from cdbsh.image.format import table as tables
from cdbsh.library import shelf
from cdbsh.library.catalog import Catalog
from cdbsh.library.discovery import may_be_side_file
from cdbsh.library.listing import Listed
from cdbsh.system import files
from cdbsh.system.home import home


def forget(catalog: Catalog, chosen: Listed) -> list[Listed]:
    """Gives what was deleted: the session, and the earlier versions that were kept of it."""
    with catalog.changing():
        versions = [one for one in catalog.sessions.values() if one.source == chosen.source]
        gone = versions if chosen.is_current else [chosen]
        marks = [chosen.id]
        if chosen.pages:
            table = tables.load(chosen.folder / "table").table
            cache.discard_paged_out(table.pages)
            if chosen.is_current:
                marks += [shelf.id_of(file) for file in chosen.side_files if may_be_side_file(file)]
                marks.append(f"{table.originals[0].size}-{table.originals[0].checksum}")
        for mark in marks:
            files.write(files.make_folder(home() / "forgotten") / mark, b"")
        for listed in gone:
            shelf.remove(listed.folder)
            shelf.remove(shelf.attached(listed.id))
        cache.discard_shared()
    return gone


class Forgotten:
    def __init__(self) -> None:
        folder = home() / "forgotten"
        self._marks = {mark.name for mark in folder.iterdir()} if folder.is_dir() else set()
        self._sizes = {mark.partition("-")[0] for mark in self._marks}

    def covers(self, path: str, size: int) -> bool:
        """By path, or by content, since agents move their files: Codex does when it archives one."""
        if shelf.id_of(path) in self._marks:
            return True
        return str(size) in self._sizes and f"{size}-{files.checksum(files.blocks(Path(path), size))}" in self._marks
