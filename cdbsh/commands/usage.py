"""Count the cost: the window and the cache."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from typing import Annotated, NamedTuple, cast

from cdbsh.analysis.prompt_cache import CacheOutcome, cache_outcomes
from cdbsh.analysis.selection import select, thread_named
from cdbsh.analysis.spending import Grouping, Share, shares
from cdbsh.analysis.window import Window
from cdbsh.commands._declare import Param, command
from cdbsh.commands._params import Limit, OnlyThread, page_number
from cdbsh.commands._rows import Row, row, short_tool
from cdbsh.commands._screenful import ROWS, clip_left, more
from cdbsh.commands._session import Session
from cdbsh.core.pages import Page
from cdbsh.core.text import counted
from cdbsh.core.view import Block, Chart, Grid, Line, Span, cite, dim

NAME_WIDTH = 40


class Top(NamedTuple):
    by: str
    shares: list[Share]
    pages: list[Row]  # the costliest page of each share that is shown
    carried_tokens: int

    def show(self) -> Iterator[Block]:
        if not self.shares:
            yield "No file tool was used. `top tool` shows what was." if self.by == "file" else "No page was in view."
            return
        about = (">page", "what", "*about") if self.by == "page" else (">pages", ">worst", f"*{self.by}")
        yield Grid((">carried", ">share", ">tokens", *about), map(self._line, self.shares, self.pages))
        yield from more(len(self.shares), len(self.pages), f"top {self.by}")
        yield dim("Carried is estimated tokens times the turns that they stayed in the window.")

    def _line(self, share: Share, page: Row) -> list[Line]:
        part = f"{share.carried_tokens / (self.carried_tokens or 1):.0%}"
        costs: list[Line] = [f"{share.carried_tokens:,}", part, f"{share.tokens:,}"]
        if self.by == "page":
            return [*costs, cite(share.page), page.what, page.description]
        return [*costs, f"{share.pages:,}", cite(share.page), clip_left(short_tool(share.name), NAME_WIDTH)]


@command("top tool", mcp=True)
def top(
    session: Session,
    by: Annotated[str, Param("BY", "page, tool or file", completes=("page", "tool", "file"))] = "page",
    *,
    thread: OnlyThread = None,
    limit: Limit = None,
) -> Top:
    """Rank what filled the window, by page, tool or file.

    A page is sent again with every turn until a compaction drops it, so its cost is its size times those turns.
    Sizes are estimated at 4 bytes a token, without images. Turns are recorded, or else inferred from the pages.
    """
    image, window = session.image, session.learned(Window)
    pages = select(image, thread=thread)
    found = shares(image, window, pages, cast("Grouping", by))
    rows = [row(image, image.pages[share.page]) for share in found[: limit or ROWS]]
    return Top(by, found, rows, sum(page.tokens * window.turns_carried(page) for page in pages))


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
        marks: dict[int, Span] = {}
        for marked, mark in ((self.errors, Span("!", "error")), (self.compactions, Span("C", "warning"))):
            for index in (min(bisect_left(pages, page), len(pages) - 1) for page in marked):
                marks.pop(index, None)  # so that it counts as added later
                marks[index] = mark
        title = f"Tokens in the window over {counted(len(pages), 'turn')}"
        yield [f"{title}: at most {peak.tokens:,}, at page ", cite(peak.page), "."]
        yield Chart([turn.tokens for turn in self.turns], f"page {pages[0]}", f"page {pages[-1]}", marks, height=12)
        yield dim(f"C is a compaction, ! an error. `context {peak.page}` shows what the window held.")


class Held(NamedTuple):
    page: int  # the window is the one that this page was written from
    recorded_tokens: int | None
    estimated_tokens: int
    unexplained_tokens: int | None
    shares: list[Share]
    shown: int

    def show(self) -> Iterator[Block]:
        total = max(self.recorded_tokens or 0, self.estimated_tokens) or 1
        size = f"{self.recorded_tokens:,} tokens, as recorded" if self.recorded_tokens else f"about {total:,} tokens"
        yield ["The window before page ", cite(self.page), f" held {size}."]
        rows: list[list[Line]] = [
            [f"{tokens:,}", f"{tokens / total:.0%}", f"{pages:,}", cite(page), short_tool(name)]
            for name, page, pages, tokens, _ in self.shares[: self.shown]
        ]
        if rest := self.unexplained_tokens:
            rows.append([f"{rest:,}", f"{rest / total:.0%}", "", "", Span("not in the transcript", "warning")])
        yield Grid((">tokens", ">share", ">pages", ">worst", "*from"), rows)
        yield from more(len(self.shares), self.shown, f"context {self.page}")
        if rest:
            yield dim("The last is the system prompt, tool definitions, images and error of estimate.")
        elif self.estimated_tokens > (self.recorded_tokens or total):
            yield dim(f"Its pages come to about {total:,}, so some were dropped without a record.")


@command("context 31", mcp=True)
def context(
    session: Session,
    page: Annotated[int | None, Param("PAGE", "show what the window held there", page_number, completes="page")] = None,
    *,
    thread: OnlyThread = None,
    limit: Limit = None,
) -> Series | Held:
    """Chart the window over the session, or show what it held at a page.

    The chart and the total are recorded usage. The parts are estimated from the pages then in view, and what they
    do not add up to is shown as not in the transcript.
    """
    image, window = session.image, session.learned(Window)
    if page is not None:
        return _held(session, window, session.page(page), limit or ROWS - 2)
    name = thread_named(image, thread)
    return Series(
        name,
        [Sample(turn.page, turn.window) for turn in window.turns.get(name, [])],
        [compaction.page for compaction in image.table.compactions if compaction.thread == name],
        [failed.number for failed in image.pages if failed.error and failed.thread == name],
    )


def _held(session: Session, window: Window, page: Page, shown: int) -> Held:
    image, turn = session.image, window.turn_at(page)
    moment = image.pages[turn.page] if turn else page
    parts = shares(image, window, (other for other in image.pages if window.holds(other, moment)), "tool")
    estimated = sum(share.tokens for share in parts)
    recorded, rest = (turn.window, max(0, turn.window - estimated)) if turn else (None, None)
    return Held(moment.number, recorded, estimated, rest, sorted(parts, key=lambda share: -share.tokens), shown)


class Cache(NamedTuple):
    turns: list[CacheOutcome]
    rebuilt_tokens: int
    shown: int

    def show(self) -> Iterator[Block]:
        if not self.turns:
            yield "No use of a prompt cache was recorded."
            return
        share = sum(turn.cache_read for turn in self.turns) / sum(turn.window for turn in self.turns)
        yield f"{share:.0%} of the tokens sent came from the cache; {self.rebuilt_tokens:,} had to be rebuilt."
        causes = Counter(turn.cause for turn in self.turns).most_common()
        yield f"Turns: {', '.join(f'{count:,} {cause}' for cause, count in causes)}."
        misses = sorted((turn for turn in self.turns if turn.rebuilt_tokens), key=lambda turn: -turn.rebuilt_tokens)
        if misses:
            headings = (">page", ">window", ">cached", ">idle", ">rebuilt", "cause")
            yield Grid(headings, map(_miss_line, sorted(misses[: self.shown])))
            yield from more(len(misses), self.shown, "cache")
            yield dim("Window, cached and idle are recorded. Rebuilt and cause are inferred.")


def _miss_line(miss: CacheOutcome) -> list[Line]:
    idle = f"{miss.idle_seconds} s" if miss.idle_seconds < 120 else f"{miss.idle_seconds // 60:,} min"
    sizes = f"{miss.window:,}", f"{miss.cache_read:,}"
    return [cite(miss.page), *sizes, idle, f"{miss.rebuilt_tokens:,}", miss.cause]


@command("cache", mcp=True)
def cache(session: Session, *, thread: OnlyThread = None, limit: Limit = None) -> Cache:
    """Give each turn's prompt-cache outcome one cause.

    A turn is stable if it read back nearly all that the turn before had cached. A miss is put down to the first of
    these that holds: the model changed, the history was rewritten by a compaction or a rewind, the cache expired
    after over five idle minutes. Otherwise it is unexplained. The screen lists the misses, and JSON every turn.
    """
    turns = cache_outcomes(session.image, thread_named(session.image, thread))
    return Cache(turns, sum(turn.rebuilt_tokens for turn in turns), limit or ROWS - 2)
