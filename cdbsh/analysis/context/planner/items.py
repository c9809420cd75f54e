"""A conversation as a cut sees it, whether it comes from an image or from the wire."""

import re
from bisect import bisect_left
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter
from typing import Literal, NamedTuple

from cdbsh.analysis.context.planner.names import Names, lines_in, names_in
from cdbsh.analysis.retrieval.chunks import line_chunks
from cdbsh.core.pages import Kind
from cdbsh.text.spans import Span

CHUNK_BYTES = 400
MARK_BYTES = 120  # allowed for the mark on a shortened item
GAP_BYTES = 16  # and for each gap in it

Keeping = Literal["free", "present", "whole"]  # it may go; it may only be shortened; it stays as it is
Spans = tuple[Span, ...]  # what is left of a shortened item

SUBJECT_BYTES = 400  # a call names its file this early
_EDITING_TOOL = re.compile(r"(?i)edit|(?<!todo)write(?!_stdin|_todos)|patch|replace")
_READING_TOOL = re.compile(r"(?i)read|view")
_READING_COMMAND = re.compile(rb"\b(?:cat|nl|sed -n|Get-Content) (?![<>])")


class ItemChunk(NamedTuple):
    start: int
    end: int
    names: Names
    lines: tuple[bytes, ...]


_start = attrgetter("start")


@dataclass(kw_only=True, eq=False)
class ContextItem:
    number: int
    kind: Kind
    body: bytes
    overhead: int = 0  # what it takes besides its body
    keeping: Keeping = "free"
    call: "ContextItem | None" = None  # that a result answers
    tool: str = ""

    def __post_init__(self) -> None:
        self.is_from_model = self.kind in ("call", "reply")
        # The model's own output is never edited: it may be signed, and the model would imitate the marks.
        is_long = len(self.body) > 2 * MARK_BYTES
        self.is_divisible = is_long and self.kind in ("result", "note") and self.keeping != "whole"
        self.least_size = self.overhead + (MARK_BYTES if self.is_divisible else len(self.body))
        self.spans = None

    @property
    def spans(self) -> Spans | None:
        """None while it is whole."""
        return self._spans

    @spans.setter
    def spans(self, spans: Spans | None) -> None:
        """Every cut asks for each item's size several times, so that is worked out here."""
        self._spans = spans
        if spans is None:
            self.size = self.overhead + len(self.body)
        else:
            self.size = self.least_size + sum(end - start + GAP_BYTES for start, end in spans)

    @property
    def edits(self) -> bool:
        return self.kind == "call" and bool(_EDITING_TOOL.search(self.tool))

    @cached_property
    def shows_file(self) -> bool:
        """Whether it is a result with a file's own text in it, as after a read or an edit."""
        call = self.call
        return call is not None and bool(
            call.edits or _READING_TOOL.search(call.tool) or _READING_COMMAND.search(call.body, 0, SUBJECT_BYTES)
        )

    @cached_property
    def file(self) -> bytes:
        """The name of the one that a call, or its result, is about. Empty if there is none."""
        if self.kind != "call":
            return self.call.file if self.call else b""
        return next((name for name in names_in(self.body[:SUBJECT_BYTES]) if b"." in name), b"")

    @property
    def chunks(self) -> list[ItemChunk]:
        """Those that are left."""
        chunks = self._all_chunks
        if self._spans is None:
            return chunks
        return [
            chunk
            for start, end in self._spans
            for chunk in chunks[bisect_left(chunks, start, key=_start) : bisect_left(chunks, end, key=_start)]
        ]

    @property
    def contents(self) -> set[bytes]:
        """The names and lines that are left."""
        found: set[bytes] = set()
        for chunk in self.chunks:
            found.update(chunk.names, chunk.lines)
        return found

    @cached_property
    def _all_chunks(self) -> list[ItemChunk]:
        chunks, start = [], 0
        texts = line_chunks(self.body, CHUNK_BYTES) if self.is_divisible else [self.body]
        for text in texts:
            chunks.append(ItemChunk(start=start, end=start + len(text), names=names_in(text), lines=lines_in(text)))
            start += len(text)
        return chunks


@dataclass(kw_only=True, eq=False)
class ContextExchange:
    """What stays or goes together: a response of the model with its results, or an item that stands alone."""

    time: int  # how many calls there had been, with its first item
    items: list[ContextItem] = field(default_factory=list)
    is_lasting: bool = False  # it has an item that may not go

    @property
    def size(self) -> int:
        return sum(item.size for item in self.items)

    @property
    def least_size(self) -> int:
        return sum(item.least_size for item in self.items)
