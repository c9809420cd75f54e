"""What a replay finds: each turn's cost under each policy, and their sums."""

from collections.abc import Sequence
from typing import NamedTuple

from cdbsh.analysis.context.planner.policies import UNMASKED_RESULTS

POLICIES = {
    "everything": "keep everything",
    "newest": "newest pages",
    "halving": "cut the oldest",
    "masking": f"last {UNMASKED_RESULTS} results",
    "recorded": "as it happened",
    "planner": "planner",
}

# Against the price of an input token.
CACHE_READ = 0.1
CACHE_WRITE = 1.25


class TurnCost(NamedTuple):
    """What one turn cost under one policy."""

    resident_tokens: int
    cached_tokens: int  # those of them that the request before began with
    misses: int = 0
    missed_lines: int = 0
    faults_served: int = 0
    faults_refused: int = 0
    fault_tokens: int = 0


class ReplayedTurn(NamedTuple):
    """One turn."""

    page: int  # its first call
    references: int
    copied_lines: int
    compacted: bool  # the session was, since the turn before
    cut: bool  # the planner made one for this turn
    overflowed: bool  # the planner's context exceeded the budget
    costs: dict[str, TurnCost]


class Score(NamedTuple):
    """One policy, over many turns."""

    policy: str
    mean_resident_tokens: int
    peak_resident_tokens: int
    references: int
    misses: int
    copied_lines: int
    missed_lines: int
    faults_served: int
    faults_refused: int
    fault_tokens: int
    total_tokens: int  # with the faults paid for
    weighted_tokens: int  # likewise, at the cache's prices


def scores(steps: Sequence[ReplayedTurn]) -> list[Score]:
    """Sum up the turns of one session or of many. Empty if there are none."""
    return [_score(policy, steps) for policy in POLICIES if steps]


def _score(policy: str, steps: Sequence[ReplayedTurn]) -> Score:
    costs = [step.costs[policy] for step in steps]
    total = TurnCost(*map(sum, zip(*costs, strict=True)))
    sent = total.resident_tokens + total.fault_tokens
    cached = total.cached_tokens + sum(cost.resident_tokens for cost in costs if cost.fault_tokens)
    return Score(
        policy=policy,
        mean_resident_tokens=round(total.resident_tokens / len(steps)),
        peak_resident_tokens=max(cost.resident_tokens for cost in costs),
        references=sum(step.references for step in steps),
        misses=total.misses,
        copied_lines=sum(step.copied_lines for step in steps),
        missed_lines=total.missed_lines,
        faults_served=total.faults_served,
        faults_refused=total.faults_refused,
        fault_tokens=total.fault_tokens,
        total_tokens=sent,
        weighted_tokens=round(CACHE_READ * cached + CACHE_WRITE * (sent - cached)),
    )
