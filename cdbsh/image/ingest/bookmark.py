"""Where the reading of a large session stopped, so that it can go on from there once the session has grown.

It is plain data in a file beside the table, signed by this user together with that table's checksum. Nothing needs
it: if there is any doubt about it, the session is read from its start.
"""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Generic, Self

import msgspec
import zstandard
from msgspec.structs import replace

from cdbsh import __version__
from cdbsh.core.errors import DamageError
from cdbsh.core.pages import Page, Turn
from cdbsh.image.format.table import SIGNATURE_BYTES, Loaded, Table, TableRow, changed_rows, regular
from cdbsh.image.ingest.builder import TableBuilder
from cdbsh.image.ingest.draft import TableDraft
from cdbsh.sources.checking import MALFORMED
from cdbsh.sources.reading import ReadsOn
from cdbsh.sources.source import FIRST_LINE, LineStart
from cdbsh.sources.transcript import Transcript
from cdbsh.system import files, home


class ReadSoFar(msgspec.Struct, kw_only=True):
    """How things stood after the main file's last whole line."""

    next_line: LineStart
    damaged_lines: list[int]
    reading: bytes  # the reader's own state
    draft: bytes  # but for its pages and turns, which are nearly all in the table


class RowPatch(msgspec.Struct, Generic[TableRow]):
    """A draft's rows, told by how they differ from the table's."""

    count: int
    changed: dict[int, TableRow]

    def applied_to(self, rows: Sequence[TableRow]) -> list[TableRow]:
        patched = list(rows[: self.count])
        for place, row in self.changed.items():
            patched[place : place + 1] = [row]  # those past the table's end come in order
        return patched


class Bookmark(msgspec.Struct, kw_only=True):
    so_far: ReadSoFar
    pages: RowPatch[Page]
    turns: RowPatch[Turn]

    @classmethod
    def load(cls, folder: Path, loaded: Loaded) -> Self | None:
        """None unless this user made it for this very table."""
        with suppress(DamageError, OSError, ValueError):
            data = regular(folder / "bookmark").read_bytes()
            signature, body = data[:SIGNATURE_BYTES], data[SIGNATURE_BYTES:]
            if home.is_ours(_message(loaded, body), signature):
                return msgspec.msgpack.decode(zstandard.decompress(body), type=cls)
        return None

    def draft_beside(self, table: Table) -> TableDraft:
        draft = msgspec.msgpack.decode(self.so_far.draft, type=TableDraft)
        return replace(draft, pages=self.pages.applied_to(table.pages), turns=self.turns.applied_to(table.turns))


class Pause(msgspec.Struct, kw_only=True):
    """A bookmark whose table is yet to be written."""

    so_far: ReadSoFar
    pages: list[Page]
    turns: list[Turn]

    def save(self, folder: Path, loaded: Loaded) -> None:
        bookmark = Bookmark(
            so_far=self.so_far,
            pages=RowPatch(count=len(self.pages), changed=changed_rows(self.pages, loaded.table.pages)),
            turns=RowPatch(count=len(self.turns), changed=changed_rows(self.turns, loaded.table.turns)),
        )
        with suppress(OSError, *MALFORMED):
            body = zstandard.compress(msgspec.msgpack.encode(bookmark), level=1)
            files.write(folder / "bookmark", [home.sign(_message(loaded, body)), body], durable=False)


def read_on(
    reader: ReadsOn, transcript: Transcript, builder: TableBuilder, folder: Path, earlier: Loaded | None
) -> Pause | None:
    """Give the builder the whole session. The main file must start with all that `earlier` kept of it."""
    main, start, reading, pause = transcript.main, FIRST_LINE, None, None
    if earlier and (bookmark := Bookmark.load(folder, earlier)):
        with suppress(*MALFORMED):
            draft = bookmark.draft_beside(earlier.table)
            if reading := reader.reading(transcript, bookmark.so_far.reading):
                start, builder.draft = bookmark.so_far.next_line, draft
                main.damaged.update(bookmark.so_far.damaged_lines)
    reading = reading or reader.reading(transcript, None)
    if reading is None:
        builder.add_all(reader.read(transcript))
        return None

    def take_pause(next_line: LineStart) -> None:
        nonlocal pause
        builder.catch_up()
        with suppress(*MALFORMED):  # msgspec takes no half of a surrogate pair
            so_far = ReadSoFar(
                next_line=next_line,
                damaged_lines=[line for line in main.damaged if line < next_line.number],
                reading=reading.saved(),
                draft=msgspec.msgpack.encode(replace(builder.draft, pages=[], turns=[])),
            )
            pause = Pause(so_far=so_far, pages=list(builder.draft.pages), turns=list(builder.draft.turns))

    builder.add_all(main.read(reading.record, reading.shape, start=start, pause=take_pause))
    builder.add_all(reading.rest())
    return pause


def _message(loaded: Loaded, body: bytes) -> bytes:
    """Another version of cdbsh may read the same lines otherwise."""
    return f"bookmark {__version__} {loaded.checksum} ".encode() + body
