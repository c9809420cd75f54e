"""`errors`: the calls that failed."""

from collections.abc import Iterator
from typing import NamedTuple

from cdbsh.analysis.findings.failures import Failure, failures, grouped
from cdbsh.commands.common.labels import command_label
from cdbsh.commands.common.rows import relative, row, short_tool
from cdbsh.commands.common.screenful import PAGES_CITED, ROWS, cite_some, more_rows
from cdbsh.framework.debugger import Debugger
from cdbsh.framework.declare import command
from cdbsh.framework.params import Limit
from cdbsh.image.safe import Image
from cdbsh.render.answers import Answer, answer
from cdbsh.render.blocks import Block, Grid, Line, Styled, clipped, dim, hint, right
from cdbsh.text.wording import counted


class ErrorGroup(NamedTuple):
    tool: str
    message: str
    last_attempt: str
    pages: list[int]
    outcome: str
    mended: bool  # every one of them later succeeded


class Errors(NamedTuple):
    pages: list[Failure]
    groups: list[ErrorGroup]

    def show(self, shown: int = ROWS) -> Iterator[Block]:
        real = [failure for failure in self.pages if not failure.empty_search]
        searches = len(self.pages) - len(real)
        left_out = f" Left out: {counted(searches, 'search', 'searches')} that found nothing." if searches else ""
        if not real:
            yield ["No call failed.", dim(left_out)]
            return
        yield Grid((right(), clipped()), (line for group in self.groups[:shown] for line in _group_lines(group)))
        yield from more_rows(len(self.groups), shown, "errors")
        mended = sum(failure.succeeded_at is not None for failure in real)
        total = f"{counted(len(real), 'error')} of {counted(len(self.groups), 'kind')}"
        yield [dim(f"{total}; {mended:,} later succeeded.{left_out}"), hint(" `tests` lists the runs.")]


def _group_lines(group: ErrorGroup) -> Iterator[list[Line]]:
    outcome = Styled(group.outcome, "good" if group.mended else "warning")
    tool = f"{short_tool(group.tool)} ".lstrip()
    yield [f"{len(group.pages)}×", [Styled(tool, "tool"), Styled(group.message.removeprefix(tool), "error")]]
    yield ["", [cite_some(group.pages, PAGES_CITED), "  ", outcome, dim(f"  {group.last_attempt}")]]


def _attempt(image: Image, failure: Failure) -> str:
    return "" if failure.call is None else command_label(image, row(image, image.pages[failure.call])).text


def _successes(group: list[Failure]) -> list[int]:
    return [failure.succeeded_at for failure in group if failure.succeeded_at is not None]


def _outcome(group: list[Failure]) -> str:
    if all(failure.stopped for failure in group):
        return "stopped by the person"
    if all(failure.baseline for failure in group):
        return "with the work stashed"
    successes = _successes(group)
    if not any(failure.is_open for failure in group):
        return f"ok at {successes[-1]}" if successes else ""
    if successes:
        return f"{len(successes)} later ok"
    return "not seen to work" if len(group) > 1 or group[0].retried else "not retried"


@command("errors", mcp=True)
def errors(debugger: Debugger, *, limit: Limit = None) -> Answer[Errors]:
    """Group the failed calls, and say whether each later succeeded.

    A red test, build or lint run counts, whatever its exit code. A search that only found nothing does not; the JSON
    marks it `empty_search`. A later success is inferred: a run that takes in the failing tests, the same program on
    the same operands, or the same action on the same file.
    """
    image = debugger.image
    found = image.analysis(failures)
    groups = [
        ErrorGroup(
            tool=group[-1].tool,
            message=relative(image, group[-1].message),
            last_attempt=_attempt(image, group[-1]),
            pages=[failure.page for failure in group],
            outcome=_outcome(group),
            mended=not any(failure.is_open for failure in group) and bool(_successes(group)),
        )
        for group in grouped([failure for failure in found if not failure.empty_search])
    ]
    return answer(Errors(found, groups), shown=limit or ROWS // 2 + 1)
