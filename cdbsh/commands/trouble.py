"""Find out why: errors and loops."""

from collections.abc import Iterator
from typing import NamedTuple

from cdbsh.analysis import loops as circles
from cdbsh.analysis.failures import Failure, failures, grouped
from cdbsh.commands._declare import command
from cdbsh.commands._params import Limit
from cdbsh.commands._rows import Row, row, short_tool
from cdbsh.commands._screenful import ROWS, cite_some, more
from cdbsh.commands._session import Session
from cdbsh.core.text import counted
from cdbsh.core.view import Block, Grid, Line, Span, dim
from cdbsh.image.pager import Image

PAGES_CITED = 3


class ErrorGroup(NamedTuple):
    tool: str
    message: str
    last_attempt: str
    pages: list[int]
    outcome: str


class Errors(NamedTuple):
    pages: list[Failure]
    groups: list[ErrorGroup]
    shown: int

    def show(self) -> Iterator[Block]:
        if not self.pages:
            yield "No call failed."
            return
        yield Grid((">", "*"), (line for group in self.groups[: self.shown] for line in _group_lines(group)))
        yield from more(len(self.groups), self.shown, "errors")
        mended = sum(failure.succeeded_at is not None for failure in self.pages)
        total = f"{counted(len(self.pages), 'error')} of {counted(len(self.groups), 'kind')}"
        yield dim(f"{total}; {mended:,} later succeeded. `bt --errors` lists each.")


def _group_lines(group: ErrorGroup) -> Iterator[list[Line]]:
    outcome = Span(group.outcome, "good" if group.outcome.startswith("ok") else "warning")
    yield [f"{len(group.pages)}×", [Span(f"{short_tool(group.tool)} ", "tool"), Span(group.message, "error")]]
    yield ["", [cite_some(group.pages, PAGES_CITED), "  ", outcome, dim(f"  {group.last_attempt}")]]


def _attempt(image: Image, failure: Failure) -> str:
    return "" if failure.call is None else row(image, image.pages[failure.call]).label


def _outcome(group: list[Failure]) -> str:
    still_open = [failure for failure in group if failure.is_open]
    if not still_open:
        return "" if group[-1].succeeded_at is None else f"ok at {group[-1].succeeded_at}"
    if len(still_open) < len(group):
        return f"{len(group) - len(still_open)} later ok"
    return "never ok" if any(failure.retried for failure in group) else "not retried"


@command("errors", mcp=True)
def errors(session: Session, *, limit: Limit = None) -> Errors:
    """Group the failed calls, and say whether each later succeeded.

    That a call failed is recorded. A later success is inferred: the very same command, or the same action on the
    same file, without an error. A command that was reworded counts as not retried.
    """
    image, found = session.image, session.learned(failures)
    groups = [
        ErrorGroup(
            *(group[-1].tool, group[-1].message, _attempt(image, group[-1])),
            *([failure.page for failure in group], _outcome(group)),
        )
        for group in grouped(found)
    ]
    return Errors(found, groups, limit or ROWS // 2 + 1)


class Circle(NamedTuple):
    kind: circles.LoopKind
    pages: list[int]
    wasted_tokens: int
    about: Row


class Loops(NamedTuple):
    loops: list[Circle]
    wasted_tokens: int
    shown: int

    def show(self) -> Iterator[Block]:
        if not self.loops:
            yield "No call was repeated to the same effect, and no edit was undone."
            return
        yield Grid(("loop", ">wasted", "pages", "*call"), map(_loop_line, self.loops[: self.shown]))
        yield from more(len(self.loops), self.shown, "loops")
        yield dim(f"{counted(len(self.loops), 'loop')}, wasting about {counted(self.wasted_tokens, 'token')}.")


def _loop_line(loop: Circle) -> list[Line]:
    kind = Span(loop.kind, "error" if loop.kind == "same failure" else "")
    return [kind, f"{loop.wasted_tokens:,}", cite_some(loop.pages, PAGES_CITED), loop.about.description]


@command("loops", mcp=True)
def loops(session: Session, *, limit: Limit = None) -> Loops:
    """Find repeated calls with the same result, re-reads, and edits that were undone.

    A command that succeeds again after an edit or a new prompt is a check, and not a loop. The wasted tokens are
    those of the repeats and their results, estimated from their size.
    """
    image = session.image
    found = [Circle(*loop, row(image, image.pages[loop.pages[0]])) for loop in session.learned(circles.loops)]
    return Loops(found, sum(loop.wasted_tokens for loop in found), limit or ROWS)
