"""Replaying a thread under each policy, and paying for what each one lacks.

A turn is a run of consecutive calls, and its context is what the policy holds just before the first. A reference is a
name in those calls that an earlier page also holds. If the context lacks it, that is a miss, and the newest page that
holds it is faulted in, whole, through the gate. Every turn pays for its context. A turn with faults pays for a second
request too: the context again, and the pages that came back.
"""

from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from cdbsh.analysis.context.planner.choice import Choice
from cdbsh.analysis.context.planner.history import History
from cdbsh.analysis.context.planner.names import names_in
from cdbsh.analysis.context.planner.policies import UNMASKED_RESULTS, Context, Everything, Masking, Newest, Recorded
from cdbsh.analysis.context.planner.views import seen_by
from cdbsh.core.pages import MAIN, Page, tokens
from cdbsh.image.safe import Image

POLICIES = {
    "everything": "keep everything",
    "newest": "newest pages",
    "masking": f"last {UNMASKED_RESULTS} results",
    "recorded": "as it happened",
    "planner": "planner",
}


class TurnCost(NamedTuple):
    """What one turn cost under one policy."""

    resident_tokens: int
    misses: int
    faults_served: int
    faults_refused: int
    fault_tokens: int


class ReplayedTurn(NamedTuple):
    """One turn."""

    page: int  # its first call
    references: int
    compacted: bool  # the session was, since the turn before
    overflowed: bool  # the prompt in force and the pinned pages alone exceeded the budget
    costs: dict[str, TurnCost]


class Score(NamedTuple):
    """One policy, over many turns."""

    policy: str
    mean_resident_tokens: int
    peak_resident_tokens: int
    references: int
    misses: int
    faults_served: int
    faults_refused: int
    fault_tokens: int
    total_tokens: int  # with the faults paid for


def replay(image: Image, budget: int, pins: Collection[int] = (), thread: str = MAIN) -> Iterator[ReplayedTurn]:
    history = History()
    recorded = Recorded(compaction for compaction in image.compactions if compaction.thread == thread)
    rivals: dict[str, Everything | Newest] = {
        "everything": Everything(),
        "newest": Newest(budget),
        "masking": Masking(),
        "recorded": recorded,
    }
    holders: dict[bytes, int] = {}  # the newest page that holds each name
    compacted = False
    for is_turn, run in groupby(seen_by(thread, image.pages), lambda page: page.kind == "call"):
        pages = list(run)
        if is_turn:
            compacted |= recorded.compact_before(pages[0])
            choice = Choice(history, budget, pins)
            contexts = {name: policy.context() for name, policy in rivals.items()}
            contexts["planner"] = Context(choice.size, choice.names)
            taken = {name for call in pages for name in names_in(image.open_body(call) or b"")}
            references = {name: holders[name] for name in taken if name in holders}
            sealed = _sealed_sources(image, pages)
            costs = {name: _cost(image, context, references, sealed) for name, context in contexts.items()}
            yield ReplayedTurn(
                page=pages[0].number,
                references=len(references),
                compacted=compacted,
                overflowed=choice.overflow > 0,
                costs=costs,
            )
            compacted = False
        for page in pages:
            compacted |= recorded.compact_before(page)
            history.add(page, image.open_body(page))
            names = history.names_of(page.number)
            holders.update(dict.fromkeys(names, page.number))
            for policy in rivals.values():
                policy.add(page, history.size_of(page.number), names)


def scores(steps: Sequence[ReplayedTurn]) -> list[Score]:
    """Sum up the turns of one session or of many. Empty if there are none."""
    return [_score(policy, steps) for policy in POLICIES if steps]


def _score(policy: str, steps: Sequence[ReplayedTurn]) -> Score:
    costs = [step.costs[policy] for step in steps]
    total = TurnCost(*map(sum, zip(*costs, strict=True)))
    return Score(
        policy=policy,
        mean_resident_tokens=round(total.resident_tokens / len(steps)),
        peak_resident_tokens=max(cost.resident_tokens for cost in costs),
        references=sum(step.references for step in steps),
        misses=total.misses,
        faults_served=total.faults_served,
        faults_refused=total.faults_refused,
        fault_tokens=total.fault_tokens,
        total_tokens=total.resident_tokens + total.fault_tokens,
    )


def _sealed_sources(image: Image, calls: list[Page]) -> set[int]:
    """The earlier pages whose sealed content these calls carry. No policy may hold those, so each has to ask."""
    origins = {seal.origin for call in calls for seal in image.withheld.get(call.number, ())}
    return {origin for origin in origins if origin < calls[0].number}


def _cost(image: Image, context: Context, references: dict[bytes, int], sealed: set[int]) -> TurnCost:
    missed = [page for name, page in references.items() if name not in context.names]
    faults = sorted({*missed, *sealed})
    served = [tokens(len(body)) for _, body in image.admitted(image.pages[number] for number in faults)]
    resident = tokens(context.size)
    return TurnCost(
        resident_tokens=resident,
        misses=len(missed),
        faults_served=len(served),
        faults_refused=len(faults) - len(served),
        fault_tokens=resident + sum(served) if faults else 0,
    )
