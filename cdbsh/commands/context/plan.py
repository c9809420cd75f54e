"""`plan`: what each context policy would have cost."""

from collections.abc import Iterator
from typing import NamedTuple

from cdbsh.analysis.context.planner.reading import seen_by
from cdbsh.analysis.context.planner.replay import replay
from cdbsh.analysis.context.planner.scores import POLICIES, ReplayedTurn, Score, scores
from cdbsh.analysis.selection import thread_named
from cdbsh.commands.common.screenful import name_pages
from cdbsh.commands.context.pin import Pins
from cdbsh.framework.debugger import Debugger
from cdbsh.framework.declare import command
from cdbsh.framework.params import Budget, OneThread
from cdbsh.render.blocks import Block, Chart, Grid, Line, Styled, dim, left, right
from cdbsh.text.wording import counted, rounded

DEFAULT_BUDGET = 30_000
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
            right("names missed"),
            right("lines missed"),
            right("tokens"),
            right("cost"),
        )
        everything = self.policies[0]
        yield Grid(columns, (_score_row(score, everything) for score in self.policies))
        taken = f"{counted(everything.references, 'name')} and {counted(everything.copied_lines, 'line')}"
        yield dim(f"{counted(len(self.turns), 'turn')} took {taken} from earlier pages.")
        cuts = counted(sum(turn.cut for turn in self.turns), "cut")
        yield dim(f"The planner made {cuts}, for a budget of {counted(self.budget, 'token')}.")
        yield dim("Resident is a mean. Cost counts the cache and the faults: `help plan` says how.")
        if self.sealed:
            yield Styled(f"Sealed, and held by no policy: {name_pages(self.sealed)}.", "sealed")
        if overflows := sum(turn.overflowed for turn in self.turns):
            yield Styled(f"What must stay exceeded the budget in {counted(overflows, 'turn')}; raise -b.", "warning")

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


def _score_row(score: Score, everything: Score) -> list[Line]:
    resident = score.mean_resident_tokens, score.peak_resident_tokens
    figures = *resident, score.misses, score.missed_lines
    cost = score.weighted_tokens / (everything.weighted_tokens or 1)
    cells = POLICIES[score.policy], *(f"{figure:,}" for figure in figures), rounded(score.total_tokens), f"{cost:.0%}"
    return [Styled(cell, "heading" if score.policy == "planner" else "") for cell in cells]


@command("plan -b 20000", mcp=True)
def plan(debugger: Debugger, *, budget: Budget = None, thread: OneThread = None) -> Plan:
    """Replay the session under `--budget` and five other context policies, and count what each would have cost.

    The planner makes the cuts of `cdbsh run --budget`. The others keep: everything; the newest pages that fit the
    budget; the same, but cut to half whenever they pass it; everything but results older than the last ten; and
    what the session's own compactions kept. The main thread is replayed by default, without abandoned branches,
    and the budget is 30,000 tokens.

    A turn is a run of consecutive calls. A reference is a name in them, an identifier or a file's, that an earlier
    page holds. If the context lacks it, that is a miss, and the newest page with the name is faulted in whole. The
    fault is served if the bytes come back through the gate. A call that carries sealed content faults on the page
    that it came from, and is refused. Lines of 24 bytes or more that a call copies are missed likewise, at no cost.

    The tokens are every turn's context, and for each turn with faults a second request: the context again, and the
    pages that came back. The cost counts them at 0.1 as far as the request before began the same way, and at 1.25
    from there on, as a prompt cache does. They are estimated at 4 bytes, with no system prompt, tools or output.
    """
    image, budget = debugger.image, budget or DEFAULT_BUDGET
    thread = thread_named(image, thread)
    turns = list(replay(image, budget, debugger.state(Pins), thread))
    sealed = [page.number for page in seen_by(thread, image.pages) if page.number in image.withheld]
    return Plan(thread=thread, budget=budget, policies=scores(turns), turns=turns, sealed=sealed)
