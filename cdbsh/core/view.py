"""How a result describes itself to a screen. Every string here is plain text, escaped when it is laid out."""

import time
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple, Protocol

Style = Literal["", "dim", "heading", "page", "tool", "command", "match", "good", "warning", "error", "sealed"]


class Span(NamedTuple):
    text: str
    style: Style = ""


Line = str | Span | list[str | Span]


class Grid(NamedTuple):
    """A table. A heading may start with ">" to align right; one may start with "*" to be clipped, or "+" to wrap."""

    headings: Sequence[str]  # no heading row is shown if all are empty
    rows: Iterable[Sequence[Line]]


class Code(NamedTuple):
    """Text shown whole. A pipe gets its lines as they are."""

    text: str
    language: str = ""  # a file's name or a lexer's, such as "diff"
    first_line: int | None = None  # to number the lines
    marks: Sequence[str] = ()  # lower-case words to highlight
    wrap: bool = False  # at a terminal, break long lines between words


class Chart(NamedTuple):
    """Bars, with several values to a column if need be, over a row of one-character marks."""

    values: Sequence[int]
    first: str  # under the left end
    last: str
    marks: Mapping[int, Span] = {}  # by index of value; where two share a column, the one added later wins
    height: int = 8


class Raw(NamedTuple):
    """Exact bytes for a pipe or a file. A terminal gets them escaped."""

    data: bytes


Block = Line | Grid | Code | Chart | Raw


class Result(Protocol):
    """What a command returns: a named tuple, whose fields are its JSON.

    One that also has a `failure` property, holding a CdbshError, is shown and then counts as that error.
    """

    def show(self) -> Iterable[Block]: ...


class Said(NamedTuple):
    """A result that is one sentence, or nothing."""

    message: str = ""

    def show(self) -> Iterable[Block]:
        return [self.message] if self.message else []


def spans_of(line: Line) -> list[Span]:
    parts = line if isinstance(line, list) else [line]
    return [Span(part) if isinstance(part, str) else part for part in parts]


def text_of(parts: Iterable[str | Span]) -> str:
    return "".join([part if isinstance(part, str) else part.text for part in parts])


def dim(text: str) -> Span:
    return Span(text, "dim")


def cite(page: int) -> Span:
    return Span(str(page), "page")


def clock(moment: float | None, form: str = "%H:%M:%S") -> str:
    """A time in the local zone. Empty if it is unknown, or beyond the calendar."""

    try:
        return time.strftime(form, time.localtime(moment)) if moment else ""
    except (OSError, OverflowError, ValueError):
        return ""
