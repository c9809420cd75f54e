"""`context`: the window over time, or at one page."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import Annotated, NamedTuple

from cdbsh.analysis.context.shares import Share, shares
from cdbsh.analysis.context.window import Window
from cdbsh.analysis.selection import thread_named
from cdbsh.commands.common.rows import short_tool
from cdbsh.commands.common.screenful import ROWS, more_rows
from cdbsh.core.pages import Page
from cdbsh.framework.debugger import Debugger
from cdbsh.framework.declare import Param, command
from cdbsh.framework.params import Limit, OneThread, page_number
from cdbsh.render.answers import Answer, answer
from cdbsh.render.blocks import Block, Chart, Grid, Line, Styled, cite, clipped, dim, hint, right
from cdbsh.text.wording import counted


class Sample(NamedTuple):
    page: int
    tokens: int


class Series(NamedTuple):
    thread: str
    turns: list[Sample]
    compactions: list[int]
    errors: list[int]

    def show(self) -> Iterator[Block]:
        if not self.turns:
            yield "No usage was recorded, so there is nothing to chart. `context PAGE` estimates one window."
            return
        pages, peak = [turn.page for turn in self.turns], max(self.turns, key=lambda turn: turn.tokens)
        marks: dict[int, Styled] = {}
        for marked, mark in ((self.errors, Styled("!", "error")), (self.compactions, Styled("C", "warning"))):
            for index in (min(bisect_left(pages, page), len(pages) - 1) for page in marked):
                marks.pop(index, None)  # so that it counts as added later
                marks[index] = mark
        title = f"Tokens in the window over {counted(len(pages), 'turn')}"
        yield [f"{title}: at most {peak.tokens:,}, at page ", cite(peak.page), "."]
        yield Chart(
            values=[turn.tokens for turn in self.turns],
            first=f"page {pages[0]}",
            last=f"page {pages[-1]}",
            marks=marks,
            height=12,
        )
        yield [dim("C is a compaction, ! an error."), hint(f" `context {peak.page}` shows what the window held.")]


class Held(NamedTuple):
    page: int  # the window is the one that this page was written from
    recorded_tokens: int | None
    estimated_tokens: int
    unexplained_tokens: int | None
    shares: list[Share]

    def show(self, shown: int = ROWS) -> Iterator[Block]:
        total = max(self.recorded_tokens or 0, self.estimated_tokens) or 1
        size = f"{self.recorded_tokens:,} tokens, as recorded" if self.recorded_tokens else f"about {total:,} tokens"
        yield ["The window before page ", cite(self.page), f" held {size}."]
        rows: list[list[Line]] = [
            [f"{one.tokens:,}", f"{one.tokens / total:.0%}", f"{one.pages:,}", cite(one.page), short_tool(one.name)]
            for one in self.shares[:shown]
        ]
        if rest := self.unexplained_tokens:
            rows.append([f"{rest:,}", f"{rest / total:.0%}", "", "", Styled("not in the transcript", "warning")])
        yield Grid((right("tokens"), right("share"), right("pages"), right("worst"), clipped("from")), rows)
        yield from more_rows(len(self.shares), shown, f"context {self.page}")
        if rest:
            yield dim("The last is the system prompt, tool definitions, images and error of estimate.")
        elif self.estimated_tokens > (self.recorded_tokens or total):
            yield dim(f"Its pages come to about {total:,}, so some were dropped without a record.")


@command("context 31", mcp=True)
def context(
    debugger: Debugger,
    page: Annotated[
        int | None,
        Param("PAGE", "show what the window held there", parse=page_number, completes="page", whole_step=True),
    ] = None,
    *,
    thread: OneThread = None,
    limit: Limit = None,
) -> Series | Answer[Held]:
    """Chart the window over the session, or show what it held at a page.

    The chart and the total are recorded usage. The parts are estimated from the pages then in view, and what they
    do not add up to is shown as not in the transcript.
    """
    image = debugger.image
    window = image.analysis(Window)
    if page is not None:
        return answer(_held(debugger, window, debugger.page(page)), shown=limit or ROWS - 2)
    name = thread_named(image, thread)
    return Series(
        thread=name,
        turns=[Sample(turn.page, turn.window) for turn in window.turns.get(name, [])],
        compactions=[compaction.page for compaction in image.compactions if compaction.thread == name],
        errors=[failed.number for failed in image.pages if failed.error and failed.thread == name],
    )


def _held(debugger: Debugger, window: Window, page: Page) -> Held:
    image, turn = debugger.image, window.turn_at(page)
    moment = image.pages[turn.page] if turn else page
    parts = shares(image, window, (other for other in image.pages if window.holds(other, moment)), "tool")
    estimated = sum(share.tokens for share in parts)
    recorded, rest = (turn.window, max(0, turn.window - estimated)) if turn else (None, None)
    return Held(
        page=moment.number,
        recorded_tokens=recorded,
        estimated_tokens=estimated,
        unexplained_tokens=rest,
        shares=sorted(parts, key=lambda share: -share.tokens),
    )
