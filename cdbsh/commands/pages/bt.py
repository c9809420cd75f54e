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
from cdbsh.render.blocks import Block, Grid, Line, Styled, cite, clipped, dim, hint, left, right, spare
from cdbsh.text.wording import clock, counted, size_text

STEP_COLUMNS = (right("page"), left("time"), left("what"), spare(right("size")), clipped("about"))


class Backtrace(NamedTuple):
    pages: list[Row]

    def show(self, label: Labeller = plain_label, all_notes: bool = False) -> Iterator[Block]:
        if not self.pages:
            yield "No page matches. `bt` alone lists them all."
            return
        idle = set() if all_notes else _idle_notes(self.pages)
        yield Grid(
            STEP_COLUMNS,
            step_rows([page for page in self.pages if page.page not in idle and not _is_blank(page)], label),
        )
        if idle:
            notes = counted(len(idle), "repeated or unseen note")
            yield [dim(f"Not shown: {notes}."), hint(" `bt --kind note` lists all.")]


def _idle_notes(pages: list[Row]) -> set[int]:
    """Those that the model never saw, such as a hook's chatter, and those that only repeat an earlier one."""
    notes = [page for page in pages if page.kind == "note" and not (page.sealed or page.error)]
    first = {note.digest: note for note in reversed(notes)}
    return {note.page for note in notes if note.unseen or first[note.digest] is not note}


def _is_blank(page: Row) -> bool:
    return page.kind in ("reply", "thinking") and not (page.label or page.sealed or page.pictures)


def step_rows(pages: list[Row], label: Labeller) -> Iterator[list[Line]]:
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
    Sizes are left out on a narrow screen.
    """
    pages = select(debugger.image, tool, kind, thread, errors, sealed)
    if isinstance(count, slice):
        within = range(len(debugger.image.pages))[count]
        pages, count = [page for page in pages if page.number in within], None
    return _backtrace(debugger, pages, count)


def _backtrace(debugger: Debugger, pages: list[Page], count: int | None) -> Answer[Backtrace]:
    only_notes = all(page.kind == "note" for page in pages)
    if count is not None:
        joined = {page.partner for page in pages if page.kind == "call"}
        steps = [page for page in pages if page.number not in joined]
        chosen = _first_steps(steps if count < 0 else steps[::-1], abs(count), only_notes)
        numbers = {page.number for page in chosen} | {page.partner for page in chosen if page.kind == "call"}
        if rest := [page for page in pages if page.number not in numbers]:
            debugger.again = partial(_backtrace, debugger, rest, count)
        pages = [page for page in pages if page.number in numbers]
    rows = rows_of(debugger.image, (page.number for page in pages))
    return answer(Backtrace(rows), label=partial(step_label, debugger.image), all_notes=only_notes)


def _first_steps(steps: list[Page], count: int, all_notes: bool) -> list[Page]:
    """Notes that the model never saw come along, but are not counted unless they are shown."""
    counted_at = [index for index, page in enumerate(steps) if all_notes or not page.unseen or page.error]
    return steps[: counted_at[count]] if count < len(counted_at) else steps
