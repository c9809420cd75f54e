"""`grep`: the lines that match a pattern."""

from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from typing import Annotated, NamedTuple

from cdbsh.analysis.selection import select
from cdbsh.commands.common.rows import Row, rows_of
from cdbsh.core.pages import Page
from cdbsh.framework.debugger import Debugger
from cdbsh.framework.declare import Param, command
from cdbsh.framework.params import (
    Fixed,
    IgnoreCase,
    Limit,
    OnlyErrors,
    OnlyKind,
    OnlySealed,
    OnlyThread,
    OnlyTool,
    natural,
)
from cdbsh.image.line_pattern import Hit, LinePattern
from cdbsh.image.safe import Image
from cdbsh.render.blocks import Block, Grid, Line, Styled, clipped, clipped_line, dim, right
from cdbsh.text.display import strip_ansi
from cdbsh.text.encoding import encode
from cdbsh.text.wording import counted

LEAD_IN = 40  # characters shown before a match in a long line


class LineMatch(NamedTuple):
    page: int
    line: int
    text: str
    start: int  # of the match within the text, in characters
    end: int
    before: list[str]
    after: list[str]

    @property
    def marked(self) -> Line:
        before, after = strip_ansi(self.text[: self.start]).lstrip(), strip_ansi(self.text[self.end : self.end + 400])
        before = before if len(before) <= LEAD_IN + 10 else "…" + before[-LEAD_IN:]
        return [before, Styled(self.text[self.start : self.end], "match"), after.rstrip()]


class Matches(NamedTuple):
    matches: list[LineMatch]
    pages: list[Row]
    sealed_excluded: int

    def show(self) -> Iterator[Block]:
        for page, (_, matches) in zip(self.pages, groupby(self.matches, lambda match: match.page), strict=True):
            yield clipped_line([Styled(f"#{page.page} ", "page"), page.what, "  ", dim(page.label)])
            yield Grid([right(), clipped()], _numbered(matches))
        found = f"{counted(len(self.matches), 'line')} in {counted(len(self.pages), 'page')}"
        skipped = f"; {counted(self.sealed_excluded, 'sealed page')} not searched" if self.sealed_excluded else ""
        yield dim(f"{found if self.matches else 'No match'}{skipped}.")


def _numbered(matches: Iterable[LineMatch]) -> list[list[Line]]:
    lines: dict[int, Line] = {}
    for match in matches:
        for number, text in enumerate([*match.before, "", *match.after], match.line - len(match.before)):
            lines.setdefault(number, dim(strip_ansi(text).strip()))
        lines[match.line] = match.marked
    return [[dim(f"{number:>6}"), line] for number, line in sorted(lines.items())]


@command("grep -i -C 2 time(d )?out", mcp=True)
def grep(
    debugger: Debugger,
    pattern: Annotated[str, Param("PATTERN", "an RE2 pattern, to the end of the line", rest=True)],
    *,
    map: Annotated[bool, Param("", "search the page table alone, and page nothing in")] = False,
    ignore_case: IgnoreCase = False,
    fixed: Fixed = False,
    context: Annotated[int, Param("N", "show N lines around each match", parse=natural, short="C")] = 0,
    limit: Limit = None,
    tool: OnlyTool = None,
    kind: OnlyKind = None,
    thread: OnlyThread = None,
    errors: OnlyErrors = False,
    sealed: OnlySealed = False,
) -> Matches:
    """Search page bodies for a pattern.

    Options go first, since the pattern runs to the end of the line and needs no quoting. A masked page is searched
    as it is shown, and a withheld one is never searched.
    """
    image, compiled = debugger.image, LinePattern(pattern, ignore_case=ignore_case, fixed=fixed)
    pages = select(image, tool, kind, thread, errors, sealed)
    texts = _descriptors(image, pages) if map else image.matching(pages, compiled)
    matches = list(
        islice((match for page, body in texts for match in matches_in(page, body, compiled, context)), limit)
    )
    rows = rows_of(image, (match.page for match in matches))
    return Matches(matches, rows, 0 if map else sum(page.number in image.withheld for page in pages))


def _descriptors(image: Image, pages: Iterable[Page]) -> Iterator[tuple[Page, bytes]]:
    return ((page, encode(" ".join(filter(None, (page.kind, page.tool, image.label(page)))))) for page in pages)


def matches_in(page: Page, body: bytes, pattern: LinePattern, context: int = 0) -> Iterator[LineMatch]:
    lines = _text(body).removesuffix("\n").split("\n") if context else []
    for hit in pattern.hits(body):
        before, after = lines[max(0, hit.line - 1 - context) : hit.line - 1], lines[hit.line : hit.line + context]
        yield LineMatch(page.number, hit.line, *_located(body, hit), before, after)


def _located(body: bytes, hit: Hit) -> tuple[str, int, int]:
    start, end = (len(_text(body[hit.line_start : stop])) for stop in (hit.start, hit.end))
    return _text(body[hit.line_start : hit.line_end]), start, end


def _text(part: bytes) -> str:
    return part.decode("utf-8", "replace")  # a pattern can match half of a character
