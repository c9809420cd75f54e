"""`origin`: where a string came from."""

from collections.abc import Iterator
from typing import Annotated, NamedTuple

from cdbsh.analysis.causes.provenance import speaker
from cdbsh.commands.common.rows import Row, row
from cdbsh.commands.common.screenful import ROWS, more_rows
from cdbsh.commands.pages.grep import LineMatch, matches_in
from cdbsh.framework.debugger import Debugger
from cdbsh.framework.declare import Param, command
from cdbsh.framework.params import IgnoreCase, Limit
from cdbsh.image.line_pattern import LinePattern
from cdbsh.render.answers import Answer, answer
from cdbsh.render.blocks import Block, Grid, Line, Styled, cite, clipped, dim, left, right
from cdbsh.text.wording import counted


class Occurrence(NamedTuple):
    page: int
    by: str
    match: LineMatch
    about: Row


class Origin(NamedTuple):
    page: int | None
    pages: list[Occurrence]
    sealed_excluded: int

    def show(self, shown: int = ROWS) -> Iterator[Block]:
        if self.pages:
            first, *later = self.pages
            yield ["It first entered at page ", cite(first.page), f", from {first.by}."]
            if first.about.kind == "result":
                yield Grid((left(), clipped()), [("", Styled(first.about.label, "command"))])
            yield Grid((left(), clipped()), [("", first.match.marked)])
            yield f"It went on to {counted(len(later), 'page')}:" if later else "It went nowhere else."
            yield Grid((right(), left(), clipped()), map(_occurrence_line, later[:shown]))
            yield from more_rows(len(later), shown, "origin")
        else:
            yield "No page holds that text. `origin -i` ignores case, and `grep` takes a pattern."
        if self.sealed_excluded:
            yield dim(f"{counted(self.sealed_excluded, 'sealed page')} not searched.")


def _occurrence_line(occurrence: Occurrence) -> list[Line]:
    role = f" {occurrence.about.kind}" if occurrence.about.kind in ("call", "result") else ""
    return [cite(occurrence.page), [occurrence.about.what, dim(role)], occurrence.match.marked]


@command("origin parse_row", mcp=True)
def origin(
    debugger: Debugger,
    text: Annotated[str, Param("TEXT", "the exact text, to the end of the line", rest=True)],
    *,
    ignore_case: IgnoreCase = False,
    limit: Limit = None,
) -> Answer[Origin]:
    """Find where a string first entered, from whom, and where it went.

    Sealed pages are not searched; `taint` follows their content.
    """
    image, pattern = debugger.image, LinePattern(text, ignore_case=ignore_case, fixed=True)
    found = [
        Occurrence(page=page.number, by=speaker(page), match=match, about=row(image, page))
        for page, body in image.matching(image.pages, pattern)
        if (match := next(matches_in(page, body, pattern), None))
    ]
    return answer(Origin(found[0].page if found else None, found, len(image.withheld)), shown=limit or ROWS - 2)
