"""How each turn fared with the provider's prompt cache. The token counts are recorded, and the causes inferred."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from cdbsh.analysis.context.window import recorded_turns
from cdbsh.analysis.cost.prices import MILLION, PriceList, Rates
from cdbsh.core.pages import Turn
from cdbsh.image.safe import Image

CacheCause = Literal[
    "stable", "history rewritten", "cut by the gateway", "expired while idle", "model changed", "unexplained"
]

SHORTEST_LIFETIME = 300  # seconds for which providers keep an unused prefix, at the least
HOUR = 3600
SLACK_TOKENS = 1024  # providers cache in blocks, so a small shortfall is no miss
SLACK_SHARE = 0.05


class CacheOutcome(NamedTuple):
    page: int
    cause: CacheCause
    window: int
    cache_read: int
    rebuilt_tokens: int  # that the turn before had cached, and that were paid for again
    idle_seconds: int
    from_ledger: bool = False  # the gateway saw the request, so the cause rests on more than the transcript


def cache_outcomes(image: Image, thread: str) -> list[CacheOutcome]:
    """One for each turn. Empty if the transcript records no use of a cache."""
    turns = recorded_turns(image).get(thread, [])
    if not any(turn.cache_read or turn.cache_write for turn in turns):
        return []
    pages = [page for page in image.pages if page.thread == thread]
    rewinds = [page.number for earlier, page in pairwise(pages) if earlier.rewound and not page.rewound]
    rewrites = sorted([*rewinds, *(row.page for row in image.compactions if row.thread == thread)])
    reports_writes = any(turn.cache_write for turn in turns)
    outcomes = [_stable(turns[0])]
    kept_for = SHORTEST_LIFETIME
    for before, turn in pairwise(turns):
        kept_for = lifetime([before], otherwise=kept_for)
        idle = idle_seconds(before, turn)
        outcome = _stable(turn)._replace(idle_seconds=idle)
        if rebuilt := rebuilt_tokens(before, turn, reports_writes):
            rewritten = bisect_right(rewrites, turn.page) > bisect_right(rewrites, before.page)
            cause = cause_of_miss(before, turn, rewritten=rewritten, cut=False, expired=idle > kept_for)
            outcome = outcome._replace(cause=cause, rebuilt_tokens=rebuilt)
        outcomes.append(outcome)
    return outcomes


def _stable(turn: Turn) -> CacheOutcome:
    return CacheOutcome(
        page=turn.page, cause="stable", window=turn.window, cache_read=turn.cache_read, rebuilt_tokens=0, idle_seconds=0
    )


def rebuilt_tokens(before: Turn, turn: Turn, reports_writes: bool) -> int:
    """0 if the turn is no miss. Where a provider reports its writes, plain input was never cached."""
    cached = min(before.window - before.input if reports_writes else before.window, turn.window)
    rebuilt = cached - turn.cache_read
    return rebuilt if rebuilt > max(SLACK_TOKENS, cached * SLACK_SHARE) else 0


def idle_seconds(before: Turn, turn: Turn) -> int:
    return max(0, int(turn.time - before.time)) if turn.time and before.time else 0


def lifetime(latest_first: Iterable[Turn], otherwise: int = SHORTEST_LIFETIME) -> int:
    """For how long the cache keeps what these turns wrote. A turn that wrote nothing says nothing of it."""
    known = (turn.cache_seconds or HOUR for turn in latest_first if turn.cache_seconds or turn.hour_cache_write)
    return next(known, otherwise)


def cause_of_miss(before: Turn, turn: Turn, *, rewritten: bool, cut: bool, expired: bool) -> CacheCause:
    if before.model and turn.model and before.model != turn.model:
        return "model changed"
    if rewritten:
        return "history rewritten"
    if cut:
        return "cut by the gateway"
    return "expired while idle" if expired else "unexplained"


def wasted_usd(image: Image, misses: Sequence[CacheOutcome], thread: str) -> list[float | None]:
    """For each miss, what its rebuilt tokens cost beyond reading them from the cache. None if it has no price."""
    prices, turns = PriceList(), {turn.page: turn for turn in recorded_turns(image).get(thread, [])}
    wasted: list[float | None] = []
    for miss in misses:
        turn = turns[miss.page]
        if rates := prices.rates(turn.model, turn.time, turn.window):
            wasted.append(round(miss.rebuilt_tokens * (_rate_paid(turn, rates) - rates.cache_read) / MILLION, 6))
        else:
            wasted.append(None)
    return wasted


def _rate_paid(turn: Turn, rates: Rates) -> float:
    """For the tokens of a turn that did not come from the cache."""
    if turn.hour_cache_write:
        return rates.hour_cache_write
    return rates.cache_write if turn.cache_write else rates.input
