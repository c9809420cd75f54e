"""Count the cost: a planned context."""

from collections.abc import Iterator, Sequence
from typing import Annotated, NamedTuple

from cdbsh.analysis.planner.replay import POLICIES, Score, Step, replay, scores
from cdbsh.analysis.planner.views import Planner, seen_by
from cdbsh.analysis.selection import thread_named
from cdbsh.commands._declare import Param, command
from cdbsh.commands._params import Budget, CurrentPage, OnlyThread, page_number
from cdbsh.commands._rows import Row, row, rows_of
from cdbsh.commands._session import Session
from cdbsh.commands._slices import show_slices
from cdbsh.core.errors import CdbshError
from cdbsh.core.pages import Slice, tokens
from cdbsh.core.text import counted, first_few
from cdbsh.core.view import Block, Chart, Grid, Line, Span, cite, dim

PAGES_NAMED = 8
CHART_HEIGHT = 6
COMPACTED = Span("C", "warning")
MISSED = Span("x", "error")


class Pins(set[int]):
    """The pages that every later view of their thread holds."""


class Viewed(NamedTuple):
    page: int
    thread: str
    budget: int
    tokens: int
    slices: list[Slice]
    pages: list[Row]
    required: list[int]
    overflow_tokens: int
    left_out: list[int]
    sealed: list[int]

    def show(self) -> Iterator[Block]:
        if not (self.slices or self.left_out or self.sealed):
            yield f"Nothing comes before page {self.page} in its thread. Name a later page."
            return
        yield from show_slices(self.slices, self.pages)
        held = f"{counted(len(self.slices), 'slice')} of {counted(len(self.pages), 'page')}"
        yield dim(f"Before page {self.page}: {self.tokens:,} of {counted(self.budget, 'token')}, in {held}.")
        if self.left_out:
            yield dim(f"{counted(len(self.left_out), 'page')} left out; `x PAGE` brings any of them back.")
        if self.sealed:
            yield Span(f"Sealed, and left out: {_listed(self.sealed)}.", "sealed")
        if self.overflow_tokens:
            excess = counted(self.overflow_tokens, "token")
            yield Span(f"The prompt and pins ({_listed(self.required)}) exceed the budget by {excess}.", "warning")
            yield Span("They were cut short. Raise -b, or `unpin` a page.", "warning")


@command("view -b 4000 12", mcp=True)
def view(session: Session, page: CurrentPage = None, *, budget: Budget = None) -> Viewed:
    """Show the context that a fixed budget should have held just before a page.

    It is chosen from the earlier pages of that page's thread: the prompt in force, the pinned pages, the newest
    turn, and the passages whose names were used most and most lately. The budget counts their text, and is the
    setting `view-budget` by default. If the prompt and pins alone exceed it, they are cut to half of it, and the
    answer says so.
    """
    image, chosen = session.image, session.page(page)
    budget = budget or session.settings["view-budget"]
    planned = session.learned(Planner).view(chosen, budget, session.state(Pins))
    return Viewed(
        page=chosen.number,
        thread=chosen.thread,
        budget=budget,
        tokens=tokens(planned.size),
        slices=planned.slices,
        pages=rows_of(image, (part.page for part in planned.slices)),
        required=planned.required,
        overflow_tokens=tokens(planned.overflow),
        left_out=planned.left_out,
        sealed=planned.sealed,
    )


class Pinned(NamedTuple):
    pages: list[Row]
    tokens: int
    budget: int

    def show(self) -> Iterator[Block]:
        if not self.pages:
            yield "No page is pinned. `pin PAGE` keeps one in every later view."
            return
        yield Grid(
            (">page", "what", "*about", ">tokens"),
            [(cite(page.page), page.what, page.description, f"{tokens(page.bytes):,}") for page in self.pages],
        )
        taken = f"The pins take {self.tokens:,} of {counted(self.budget, 'token')}"
        yield Span(f"{taken}; raise `view-budget`.", "warning") if self.tokens > self.budget else dim(f"{taken}.")


@command("pin 2")
def pin(
    session: Session,
    page: Annotated[
        int | None, Param("PAGE", "the page to pin; with none, list the pins", page_number, completes="page")
    ] = None,
) -> Pinned:
    """Keep a page whole in every later `view` of its thread, and in `plan`.

    Pins last until the next attach.
    """
    if page is not None:
        chosen = session.page(page)
        if chosen.unseen:
            raise CdbshError(f"the model never saw page {chosen.number}, so no view holds it; read it with `x`")
        session.image.read(chosen)  # refuses a sealed page
        session.state(Pins).add(chosen.number)
    return _pinned(session)


@command("unpin")
def unpin(
    session: Session,
    page: Annotated[
        int | None, Param("PAGE", "the page to release; by default all", page_number, completes="page")
    ] = None,
) -> Pinned:
    """Let the planner drop a pinned page again."""
    pins = session.state(Pins)
    if page is None:
        pins.clear()
    elif (number := session.page(page).number) in pins:
        pins.remove(number)
    else:
        raise CdbshError(f"page {number} is not pinned; `pin` lists those that are")
    return _pinned(session)


def _pinned(session: Session) -> Pinned:
    pages = [session.page(number) for number in sorted(session.state(Pins))]
    rows = [row(session.image, page) for page in pages]
    return Pinned(rows, tokens(sum(page.bytes for page in rows if not page.sealed)), session.settings["view-budget"])


class Plan(NamedTuple):
    thread: str
    budget: int
    policies: list[Score]
    turns: list[Step]
    sealed: list[int]

    def show(self) -> Iterator[Block]:
        if not self.turns:
            yield "This thread made no tool call, so there is nothing to replay."
            return
        yield Span("Resident tokens at each turn, as it happened", "heading")
        yield self._chart()
        yield [COMPACTED, dim(" a compaction   "), MISSED, dim(" the planner missed a name")]
        yield ""
        headings = ("policy", ">resident", ">peak", ">misses", ">served", ">refused", ">total tokens")
        yield Grid(headings, map(_score_row, self.policies))
        references = counted(self.policies[0].references, "reference")
        yield dim(f"{counted(len(self.turns), 'turn')}, {references}, a budget of {counted(self.budget, 'token')}.")
        yield dim("Resident is a mean. Totals pay for the faults: `help plan` says how.")
        if self.sealed:
            yield Span(f"Sealed, and held by no policy: {_listed(self.sealed)}.", "sealed")
        if overflows := sum(turn.overflowed for turn in self.turns):
            yield Span(f"The prompt and pins exceeded the budget in {counted(overflows, 'turn')}; raise -b.", "warning")

    def _chart(self) -> Chart:
        turns = list(enumerate(self.turns))
        marks = {index: MISSED for index, turn in turns if turn.costs["planner"].misses and not turn.compacted}
        marks |= {index: COMPACTED for index, turn in turns if turn.compacted}
        resident = [turn.costs["recorded"].resident_tokens for turn in self.turns]
        return Chart(resident, f"page {self.turns[0].page}", str(self.turns[-1].page), marks, CHART_HEIGHT)


def _score_row(score: Score) -> list[Line]:
    resident = score.mean_resident_tokens, score.peak_resident_tokens
    figures = *resident, score.misses, score.faults_served, score.faults_refused, score.total_tokens
    cells = POLICIES[score.policy], *(f"{figure:,}" for figure in figures)
    return [Span(cell, "heading" if score.policy == "planner" else "") for cell in cells]


@command("plan -b 4000", mcp=True)
def plan(session: Session, *, budget: Budget = None, thread: OnlyThread = None) -> Plan:
    """Replay the session under five context policies, and count what each would have cost.

    The five keep: everything; the newest pages that fit the budget; everything but results older than the last
    ten; what the session's own compactions kept; and what `view` shows. The main thread is replayed by default.

    A turn is a run of consecutive calls. A reference is a name in them, an identifier or a file's, that an earlier
    page holds. If the context lacks it, that is a miss, and the newest page with the name is faulted in whole. The
    fault is served if the bytes come back through the gate. A call that carries sealed content faults on the page
    that it came from, and is refused.

    The total is every turn's context, and for each turn with faults a second request: the context again, and the
    pages that came back. Tokens are estimated at 4 bytes, with no system prompt, output or cache discount.
    """
    image, budget = session.image, budget or session.settings["view-budget"]
    thread = thread_named(image, thread)
    turns = list(replay(image, budget, session.state(Pins), thread))
    sealed = [page.number for page in seen_by(thread, image.pages) if page.number in image.withheld]
    return Plan(thread, budget, scores(turns), turns, sealed)


def _listed(pages: Sequence[int]) -> str:
    return f"{'page' if len(pages) == 1 else 'pages'} {first_few(list(map(str, pages)), PAGES_NAMED)}"
