"""`plan`: what each context policy would have cost."""

from collections.abc import Iterator
from typing import NamedTuple

from cdbsh.analysis.context.planner.replay import POLICIES, ReplayedTurn, Score, replay, scores
from cdbsh.analysis.context.planner.views import seen_by
from cdbsh.analysis.selection import thread_named
from cdbsh.commands.common.screenful import name_pages
from cdbsh.commands.context.pin import Pins
from cdbsh.framework.debugger import Debugger
from cdbsh.framework.declare import command
from cdbsh.framework.params import Budget, OneThread
from cdbsh.render.blocks import Block, Chart, Grid, Line, Styled, dim, left, right
from cdbsh.text.wording import counted

CHART_HEIGHT = 6
COMPACTED = Styled("C", "warning")
MISSED = Styled("x", "error")


class Plan(NamedTuple):
    thread: str
    budget: int
    policies: list[Score]
    turns: list[ReplayedTurn]
    sealed: list[int]

    def show(self) -> Iterator[Block]:
        if not self.turns:
            yield "This thread made no tool call, so there is nothing to replay."
            return
        yield Styled("Resident tokens at each turn, as it happened", "heading")
        yield self._chart()
        yield [COMPACTED, dim(" a compaction   "), MISSED, dim(" the planner missed a name")]
        yield ""
        columns = (
            left("policy"),
            right("resident"),
            right("peak"),
            right("misses"),
            right("served"),
            right("refused"),
            right("total tokens"),
        )
        yield Grid(columns, map(_score_row, self.policies))
        references = counted(self.policies[0].references, "reference")
        yield dim(f"{counted(len(self.turns), 'turn')}, {references}, a budget of {counted(self.budget, 'token')}.")
        yield dim("Resident is a mean. Totals pay for the faults: `help plan` says how.")
        if self.sealed:
            yield Styled(f"Sealed, and held by no policy: {name_pages(self.sealed)}.", "sealed")
        if overflows := sum(turn.overflowed for turn in self.turns):
            yield Styled(
                f"The prompt and pins exceeded the budget in {counted(overflows, 'turn')}; raise -b.", "warning"
            )

    def _chart(self) -> Chart:
        turns = list(enumerate(self.turns))
        marks = {index: MISSED for index, turn in turns if turn.costs["planner"].misses and not turn.compacted}
        marks |= {index: COMPACTED for index, turn in turns if turn.compacted}
        resident = [turn.costs["recorded"].resident_tokens for turn in self.turns]
        return Chart(
            values=resident,
            first=f"page {self.turns[0].page}",
            last=str(self.turns[-1].page),
            marks=marks,
            height=CHART_HEIGHT,
        )


def _score_row(score: Score) -> list[Line]:
    resident = score.mean_resident_tokens, score.peak_resident_tokens
    figures = *resident, score.misses, score.faults_served, score.faults_refused, score.total_tokens
    cells = POLICIES[score.policy], *(f"{figure:,}" for figure in figures)
    return [Styled(cell, "heading" if score.policy == "planner" else "") for cell in cells]


@command("plan -b 4000", mcp=True)
def plan(debugger: Debugger, *, budget: Budget = None, thread: OneThread = None) -> Plan:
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
    image, budget = debugger.image, budget or debugger.settings["view-budget"]
    thread = thread_named(image, thread)
    turns = list(replay(image, budget, debugger.state(Pins), thread))
    sealed = [page.number for page in seen_by(thread, image.pages) if page.number in image.withheld]
    return Plan(thread=thread, budget=budget, policies=scores(turns), turns=turns, sealed=sealed)
