"""`bt`: the page table."""

from collections.abc import Iterator
from functools import partial
from typing import Annotated, NamedTuple

from cdbsh.analysis.selection import select
from cdbsh.commands.common.labels import Labeller, plain_label, step_label
from cdbsh.commands.common.rows import Row, rows_of
from cdbsh.core.pages import MAIN, Page
from cdbsh.framework.debugger import Debugger
from cdbsh.framework.declare import Param, command
from cdbsh.framework.params import OnlyErrors, OnlyKind, OnlySealed, OnlyThread, OnlyTool, page_range
from cdbsh.render.answers import Answer, answer
from cdbsh.render.blocks import Block, Grid, Line, Styled, cite, clipped, dim, left, right
from cdbsh.text.wording import clock, counted, size_text


class Backtrace(NamedTuple):
    pages: list[Row]

    def show(self, label: Labeller = plain_label) -> Iterator[Block]:
        if not self.pages:
            yield "No page matches. `bt` alone lists them all."
            return
        first = {page.digest: page for page in reversed(self.pages) if page.kind == "note" and not page.sealed}
        repeats = {
            page.page
            for page in self.pages
            if page.kind == "note" and not page.error and first.get(page.digest, page) is not page
        }
        shown = [page for page in self.pages if page.page not in repeats and not _is_blank(page)]
        yield step_grid(shown, label)
        if repeats:
            yield dim(f"Not shown: {counted(len(repeats), 'note')} that only repeated an earlier one.")


def _is_blank(page: Row) -> bool:
    return page.kind in ("reply", "thinking") and not (page.label or page.sealed or page.pictures)


def step_grid(pages: list[Row], label: Labeller, *, titled: bool = True) -> Grid:
    columns = [right("page"), left("time"), left("what"), right("size"), clipped("about")]
    return Grid(columns if titled else [column._replace(title="") for column in columns], _steps(pages, label))


def _steps(pages: list[Row], label: Labeller) -> Iterator[list[Line]]:
    results = {page.page: page for page in pages if page.kind == "result"}
    shared = {page.partner for page in pages if page.kind == "call"}
    for page in pages:
        if page.page in shared:
            continue
        outcome = results.get(page.partner, page) if page.kind == "call" and page.partner is not None else page
        number = cite(page.page) if outcome is page else Styled(f"{page.page}→{outcome.page}", "page")
        flags = [part for flag in dict.fromkeys(outcome.flags + page.flags) for part in (flag, " ")]
        thread = [] if page.thread == MAIN else [dim(f"[{page.thread[:8]}] ")]
        about: Line = [*thread, *flags, label(page)]
        yield [number, dim(clock(page.time)), page.what, dim(size_text(outcome.bytes)), about]


def _steps_wanted(text: str) -> int | slice:
    if text.removeprefix("-").isdecimal() and len(text) <= 15:
        return int(text)
    try:
        return page_range(text)
    except ValueError:
        raise ValueError("a number of steps, or a range of pages such as 20-45") from None


@command("bt --tool Bash --errors", aliases=("where", "backtrace"), mcp=True)
def bt(
    debugger: Debugger,
    count: Annotated[
        int | slice | None,
        Param("N|FROM-TO", "only the last N steps, with -N the first, or these pages", parse=_steps_wanted),
    ] = None,
    *,
    tool: OnlyTool = None,
    kind: OnlyKind = None,
    thread: OnlyThread = None,
    errors: OnlyErrors = False,
    sealed: OnlySealed = False,
) -> Answer[Backtrace]:
    """List the session's steps.

    A call and its result share a row: 4→5 is call 4 and result 5. After `bt N`, Enter shows N more.
    A compound shell command is named by its description, or by the part that does the work; `x` shows all of it.
    """
    pages = select(debugger.image, tool, kind, thread, errors, sealed)
    if isinstance(count, slice):
        within = range(len(debugger.image.pages))[count]
        return _backtrace(debugger, [page for page in pages if page.number in within], None)
    return _backtrace(debugger, pages, count)


def _backtrace(debugger: Debugger, pages: list[Page], count: int | None) -> Answer[Backtrace]:
    if count is not None:
        joined = {page.partner for page in pages if page.kind == "call"}
        steps = [page for page in pages if page.number not in joined]
        chosen = steps[:-count] if count < 0 else steps[max(0, len(steps) - count) :]
        numbers = {page.number for page in chosen} | {page.partner for page in chosen if page.kind == "call"}
        if rest := [page for page in pages if page.number not in numbers]:
            debugger.again = partial(_backtrace, debugger, rest, count)
        pages = [page for page in pages if page.number in numbers]
    rows = rows_of(debugger.image, (page.number for page in pages))
    return answer(Backtrace(rows), label=partial(step_label, debugger.image))
