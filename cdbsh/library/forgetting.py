"""Deleting a session for good. Marks are left, with nothing of its content, so that sync passes it by."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import xxhash

from cdbsh.image import cache
from cdbsh.image.format.table import Table
from cdbsh.library import shelf
from cdbsh.library.catalog import Catalog
from cdbsh.library.discovery import files_named, may_be_side_file
from cdbsh.library.listing import Listed
from cdbsh.library.shelf.decisions import tables_on
from cdbsh.library.shelf.identity import MARK_BYTES, Identity
from cdbsh.sources.transcript import Transcript
from cdbsh.system import files
from cdbsh.system.home import home


def forget(catalog: Catalog, chosen: Listed) -> list[Listed]:
    """Gives the images of the library that were deleted, the listed one first."""
    with catalog.changing() as updater:
        gone = _images_to_go(catalog, catalog.images.get(chosen.id, chosen))
        kept = dict(tables_on(shelf.library(), [one.id for one in gone]))
        side_files = {file for table in kept.values() for file in _side_files(table)}
        copies = dict(_attached_copies([one.identity for one in gone if one.story], side_files))
        marks = [*(mark for one in gone for mark in _marks_of(one)), *map(shelf.id_of, side_files)]
        for mark in marks:
            files.write(files.make_folder(_folder()) / mark, b"")
        for table in (kept | copies).values():
            cache.discard_paged_out(table.pages)
        updater.remove([*copies, *(one.folder for one in reversed(gone))])
        cache.discard_shared()
    return gone


def _images_to_go(catalog: Catalog, chosen: Listed) -> list[Listed]:
    """An image that another fork goes on from too is left to that one."""
    if chosen.role == "thread":
        return [chosen]
    others = [one.identity for one in catalog.sessions.values() if one.id != chosen.session]
    return [
        one
        for one in catalog.images_of([catalog.images.get(chosen.session, chosen)])
        if one.id == chosen.id or one.role != "start" or not any(map(one.identity.goes_on_in, others))
    ]


def _folder() -> Path:
    return home() / "forgotten"


def _side_files(table: Table) -> Iterable[str]:
    return filter(may_be_side_file, files_named(table.origin, table.stamps))


def _attached_copies(gone: list[Identity], side_files: set[str]) -> Iterator[tuple[Path, Table]]:
    for folder, table in tables_on(shelf.attached(), shelf.ids_on(shelf.attached())):
        identity = Identity.of(table)
        is_thread = any(table.parent and (table.agent, table.parent) == (one.agent, one.agent_id) for one in gone)
        if is_thread or table.origin in side_files or any(map(identity.is_same_session, gone)):
            yield folder, table


def _marks_of(listed: Listed) -> Iterator[str]:
    if not listed.story:  # it was never opened, so its path is all that is known
        yield listed.id
        return
    yield from (_mark("version", key) for key in listed.identity.keys)
    if listed.agent_id:
        yield _mark("parent", (listed.agent, listed.agent_id))
    if listed.role != "start":  # another fork may begin with it too
        yield _story_mark(listed.identity, len(listed.story))


def _mark(kind: str, what: tuple[object, ...]) -> str:
    return f"{kind}-{files.checksum([ascii(what).encode()])}"


def _story_mark(identity: Identity, length: int) -> str:
    """As in `Identity.goes_on_in`, a story that has no time counts only under its own id."""
    whose = identity.agent_id if identity.began is None or identity.parent else ""
    return _mark(f"story-{length}", (identity.agent, whose, identity.began, identity.story[:length]))


class Forgotten:
    def __init__(self) -> None:
        self._marks = {mark.name for mark in _folder().glob("*")}
        parts = [mark.split("-") for mark in self._marks]
        self._lengths = {int(part[1]) for part in parts if len(part) == 3 and part[1].isdecimal()}
        self._sizes = sorted({int(part[0]) for part in parts if len(part) == 2 and part[0].isdecimal()})

    def covers(self, transcript: Transcript, table: Table) -> bool:
        if not self._marks:
            return False
        identity, is_side_file = Identity.of(table), may_be_side_file(table.origin)
        marks = [_mark("version", key) for key in identity.keys]
        marks += [_story_mark(identity, length) for length in self._lengths if _is_telling(identity, length)]
        marks.append(_mark("parent", (table.agent, table.parent or (table.id if is_side_file else ""))))
        # A path says nothing of a file with no id, since such an agent may write every run to it.
        if is_side_file or table.id:
            marks.append(shelf.id_of(table.origin))
        return not self._marks.isdisjoint([*marks, *self._format_1_marks(transcript)])

    def _format_1_marks(self, transcript: Transcript) -> Iterator[str]:
        """Format 1 marked a file's size and checksum. It may have grown since, or been packed."""
        if not self._sizes:
            return
        sizes, hasher, done = self._sizes[::-1], xxhash.xxh3_64(), 0
        for line in transcript.main.lines():
            while sizes and sizes[-1] <= done + len(line):
                start = hasher.copy()
                start.update(line[: sizes[-1] - done])
                yield f"{sizes.pop()}-{start.hexdigest()}"
            hasher.update(line)
            done += len(line)
        if transcript.main.stamp.size in self._sizes:
            yield f"{transcript.main.stamp.size}-{files.checksum(transcript.main.blocks())}"


def _is_telling(identity: Identity, length: int) -> bool:
    """Many sessions begin with the same words, and only the time tells them apart."""
    return length == len(identity.story) or identity.began is not None or length > MARK_BYTES
