"""How a result describes itself to a screen. Every string here is plain text, escaped when it is laid out."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

# A hint names what to type next. It looks dim, and is left out where there is no prompt to type it at.
Style = Literal[
    "", "dim", "hint", "heading", "prompt", "page", "tool", "command", "match", "good", "warning", "error", "sealed"
]


class Styled(NamedTuple):
    text: str
    style: Style = ""


Line = str | Styled | list[str | Styled]


class Column(NamedTuple):
    """The functions below make them. A table may have one that is flexible."""

    title: str
    fit: Literal["left", "right", "clipped", "clipped at start", "wrapped"]
    is_spare: bool = False  # it is left out on a narrow screen
    least_width: int = 0

    @property
    def is_flexible(self) -> bool:
        """Whether it takes the room that the others leave."""
        return self.fit not in ("left", "right")


def left(title: str = "") -> Column:
    return Column(title, "left")


def right(title: str = "") -> Column:
    return Column(title, "right")


def clipped(title: str = "") -> Column:
    return Column(title, "clipped")


def path_column(title: str = "") -> Column:
    """The end of a path says the most, so it loses its start."""
    return Column(title, "clipped at start")


def spare(column: Column) -> Column:
    return column._replace(is_spare=True)


def wrapped(title: str = "") -> Column:
    return Column(title, "wrapped")


class Grid(NamedTuple):
    """A table. It has no row of titles if they are all empty."""

    columns: Sequence[Column]
    rows: Iterable[Sequence[Line]]


def clipped_line(line: Line) -> Grid:
    """One line, cut at the edge of the screen."""
    return Grid([clipped()], [[line]])


class Code(NamedTuple):
    """Text shown whole. A pipe gets its lines as they are."""

    text: str
    language: str = ""  # a file's name or a lexer's, such as "diff"
    first_line: int | None = None  # to number the lines
    marks: Sequence[str] = ()  # lower-case words to highlight
    wrap: bool = False  # at a terminal, break long lines between words


class Prose(NamedTuple):
    """Markdown, which a terminal gets rendered. A pipe gets it as it was written."""

    text: str


class Chart(NamedTuple):
    """Bars, with several values to a column if need be, over a row of one-character marks."""

    values: Sequence[int]
    first: str  # under the left end
    last: str
    marks: Mapping[int, Styled] = {}  # by index of value; where two share a column, the one added later wins
    height: int = 8


class Raw(NamedTuple):
    """Exact bytes for a pipe or a file. A terminal gets them escaped."""

    data: bytes
    language: str = ""  # to highlight them by, at a terminal


Block = Line | Grid | Code | Prose | Chart | Raw


def parts_of(line: Line) -> list[Styled]:
    parts = line if isinstance(line, list) else [line]
    return [Styled(part) if isinstance(part, str) else part for part in parts]


def text_of(parts: Iterable[str | Styled]) -> str:
    return "".join([part if isinstance(part, str) else part.text for part in parts])


def dim(text: str) -> Styled:
    return Styled(text, "dim")


def hint(text: str) -> Styled:
    return Styled(text, "hint")


def cite(page: int) -> Styled:
    return Styled(str(page), "page")
