"""Find out why: causes and origins."""

from collections.abc import Iterator
from typing import Annotated, NamedTuple

from cdbsh.analysis.causes import explain
from cdbsh.analysis.failures import complaint
from cdbsh.analysis.matching import Pattern
from cdbsh.analysis.provenance import speaker
from cdbsh.analysis.window import Window
from cdbsh.commands._declare import Param, command
from cdbsh.commands._params import CurrentPage, IgnoreCase, Limit
from cdbsh.commands._rows import Row, row
from cdbsh.commands._screenful import ROWS, more
from cdbsh.commands._session import Session
from cdbsh.commands.find import Match, matches_in
from cdbsh.core.text import counted
from cdbsh.core.view import Block, Grid, Line, Span, cite, dim


class CausalFrame(NamedTuple):
    page: int
    relation: str
    out_of_view: bool
    error: str  # what went wrong, on a failed result
    about: Row


class Why(NamedTuple):
    frames: list[CausalFrame]
    unsourced: list[str]
    sealed_excluded: int

    def show(self) -> Iterator[Block]:
        yield Grid((">", "", "*"), (line for frame in self.frames for line in _frame_lines(frame)))
        if self.unsourced:
            pages = "no earlier open page" if self.sealed_excluded else "no earlier page"
            yield Grid(["*"], [[[Span(f"From {pages}: ", "warning"), ", ".join(self.unsourced)]]])


def _frame_lines(frame: CausalFrame) -> Iterator[list[Line]]:
    about = frame.about
    gone = Span("(rewound) " if about.rewound else "(compacted away) ", "warning") if frame.out_of_view else ""
    sealed = Span("(sealed) ", "sealed") if about.sealed else ""
    yield [cite(frame.page), about.what, [gone, sealed, Span(frame.relation, "heading")]]
    yield ["", "", Span(frame.error, "error") if frame.error else about.description]


@command("why 31", mcp=True)
def why(session: Session, page: CurrentPage = None) -> Why:
    """Explain a step with a causal backtrace.

    The frames are the prompt in force, the reasoning just before, a recent error, the last read and edit of the same
    file, and the pages that supplied the names used. A source that had been compacted away is marked, and so is a
    name that no earlier page of the thread holds. All of it is inferred, from order and from shared names. The
    system prompt is seldom recorded, so a name may have come from there.
    """
    image, chosen = session.image, session.page(page)
    explanation = explain(image, session.learned(Window), chosen)
    frames = []
    for frame in explanation.frames:
        cause = image.pages[frame.page]
        frames.append(CausalFrame(*frame, complaint(image, cause) if cause.error else "", row(image, cause)))
    return Why(frames, explanation.unsourced, sum(number < chosen.number for number in image.withheld))


class Sighting(NamedTuple):
    page: int
    by: str
    match: Match
    about: Row


class Origin(NamedTuple):
    page: int | None
    pages: list[Sighting]
    sealed_excluded: int
    shown: int

    def show(self) -> Iterator[Block]:
        if self.pages:
            first, *later = self.pages
            yield ["It first entered at page ", cite(first.page), f", from {first.by}."]
            if first.about.kind == "result":
                yield Grid(("", "*"), [("", Span(first.about.label, "command"))])
            yield Grid(("", "*"), [("", first.match.marked)])
            yield f"It went on to {counted(len(later), 'page')}:" if later else "It went nowhere else."
            yield Grid((">", "", "*"), map(_sighting_line, later[: self.shown]))
            yield from more(len(later), self.shown, "origin")
        else:
            yield "No page holds that text. `origin -i` ignores case, and `grep` takes a pattern."
        if self.sealed_excluded:
            yield dim(f"{counted(self.sealed_excluded, 'sealed page')} not searched.")


def _sighting_line(sighting: Sighting) -> list[Line]:
    role = f" {sighting.about.kind}" if sighting.about.kind in ("call", "result") else ""
    return [cite(sighting.page), [sighting.about.what, dim(role)], sighting.match.marked]


@command("origin parse_row", mcp=True)
def origin(
    session: Session,
    text: Annotated[str, Param("TEXT", "the exact text, to the end of the line", rest=True)],
    *,
    ignore_case: IgnoreCase = False,
    limit: Limit = None,
) -> Origin:
    """Find where a string first entered, from whom, and where it went.

    Sealed pages are not searched; `taint` follows their content.
    """
    image, pattern = session.image, Pattern(text, ignore_case=ignore_case, fixed=True)
    sightings = [
        Sighting(page.number, speaker(page), match, row(image, page))
        for page, body in image.admitted(image.pages, pattern.search)
        if (match := next(matches_in(page, body, pattern), None))
    ]
    return Origin(sightings[0].page if sightings else None, sightings, len(image.withheld), limit or ROWS - 2)
