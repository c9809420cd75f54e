"""`bt`: the page table."""

from collections.abc import Iterator
from functools import partial
from typing import Annotated, NamedTuple

from cdbsh.analysis.selection import select
from cdbsh.commands.common.rows import Row, row
from cdbsh.core.pages import MAIN, Page
from cdbsh.framework.debugger import Debugger
from cdbsh.framework.declare import Param, command
from cdbsh.framework.params import OnlyErrors, OnlyKind, OnlySealed, OnlyThread, OnlyTool
from cdbsh.render.blocks import Block, Grid, Line, Styled, cite, clipped, dim, left, right
from cdbsh.text.wording import clock, counted, size_text


class Backtrace(NamedTuple):
    pages: list[Row]

    def show(self) -> Iterator[Block]:
        if not self.pages:
            yield "No page matches. `bt` alone lists them all."
            return
        first = {page.digest: page for page in reversed(self.pages) if page.kind == "note"}
        shown = [page for page in self.pages if page.kind != "note" or page.error or first[page.digest] is page]
        yield Grid((right("page"), left("time"), left("what"), right("size"), clipped("about")), _steps(shown))
        if len(shown) < len(self.pages):
            yield dim(f"Not shown: {counted(len(self.pages) - len(shown), 'note')} that only repeated an earlier one.")


def _steps(pages: list[Row]) -> Iterator[list[Line]]:
    results = {page.page: page for page in pages if page.kind == "result"}
    shared = {page.partner for page in pages if page.kind == "call"}
    for page in pages:
        if page.page in shared:
            continue
        outcome = results.get(page.partner, page) if page.kind == "call" and page.partner is not None else page
        number = cite(page.page) if outcome is page else Styled(f"{page.page}→{outcome.page}", "page")
        flags = [part for flag in dict.fromkeys(outcome.flags + page.flags) for part in (flag, " ")]
        thread = [] if page.thread == MAIN else [dim(f"[{page.thread[:8]}] ")]
        about: Line = [*thread, *flags, page.description]
        yield [number, dim(clock(page.time)), page.what, dim(size_text(outcome.bytes)), about]


def _steps_wanted(text: str) -> int:
    if not text.removeprefix("-").isdecimal() or len(text) > 15:
        raise ValueError("a number of steps")
    return int(text)


@command("bt --tool Bash --errors", aliases=("where", "backtrace"), mcp=True)
def bt(
    debugger: Debugger,
    count: Annotated[int | None, Param("N", "only the last N steps, or with -N the first", parse=_steps_wanted)] = None,
    *,
    tool: OnlyTool = None,
    kind: OnlyKind = None,
    thread: OnlyThread = None,
    errors: OnlyErrors = False,
    sealed: OnlySealed = False,
) -> Backtrace:
    """List the session's steps, from the page table alone.

    A call and its result share a row: 4→5 is call 4 and result 5. After `bt N`, Enter shows N more.
    """
    return _backtrace(debugger, select(debugger.image, tool, kind, thread, errors, sealed), count)


def _backtrace(debugger: Debugger, pages: list[Page], count: int | None) -> Backtrace:
    if count is not None:
        joined = {page.partner for page in pages if page.kind == "call"}
        steps = [page for page in pages if page.number not in joined]
        chosen = steps[:-count] if count < 0 else steps[max(0, len(steps) - count) :]
        numbers = {page.number for page in chosen} | {page.partner for page in chosen if page.kind == "call"}
        if rest := [page for page in pages if page.number not in numbers]:
            debugger.again = partial(_backtrace, debugger, rest, count)
        pages = [page for page in pages if page.number in numbers]
    return Backtrace([row(debugger.image, debugger.image.pages[page.number]) for page in pages])
