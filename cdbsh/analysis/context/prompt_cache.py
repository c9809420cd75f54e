"""How each turn fared with the provider's prompt cache. The token counts are recorded, and the causes inferred."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from cdbsh.analysis.context.window import recorded_turns
from cdbsh.analysis.cost.prices import MILLION, PriceList
from cdbsh.core.pages import Turn
from cdbsh.image.safe import Image

CacheCause = Literal["stable", "history rewritten", "expired while idle", "model changed", "unexplained"]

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


def cache_outcomes(image: Image, thread: str) -> list[CacheOutcome]:
    """One for each turn. Empty if the transcript records no use of a cache."""
    turns = recorded_turns(image).get(thread, [])
    if not any(turn.cache_read or turn.cache_write for turn in turns):
        return []
    pages = [page for page in image.pages if page.thread == thread]
    rewinds = [page.number for earlier, page in pairwise(pages) if earlier.rewound and not page.rewound]
    rewrites = sorted([*rewinds, *(row.page for row in image.compactions if row.thread == thread)])
    reports_writes = any(turn.cache_write for turn in turns)
    outcomes = [
        CacheOutcome(
            page=turns[0].page,
            cause="stable",
            window=turns[0].window,
            cache_read=turns[0].cache_read,
            rebuilt_tokens=0,
            idle_seconds=0,
        )
    ]
    lifetime = SHORTEST_LIFETIME
    for before, turn in pairwise(turns):
        lifetime = _lifetime(before) or lifetime  # a turn that wrote nothing says nothing of it
        cached = min(before.window - before.input * reports_writes, turn.window)
        rebuilt = cached - turn.cache_read
        idle = max(0, int(turn.time - before.time)) if turn.time and before.time else 0
        if rebuilt <= max(SLACK_TOKENS, cached * SLACK_SHARE):
            outcomes.append(
                CacheOutcome(
                    page=turn.page,
                    cause="stable",
                    window=turn.window,
                    cache_read=turn.cache_read,
                    rebuilt_tokens=0,
                    idle_seconds=idle,
                )
            )
        else:
            rewritten = bisect_right(rewrites, turn.page) > bisect_right(rewrites, before.page)
            cause = _cause_of_miss(before, turn, rewritten, expired=idle > lifetime)
            outcomes.append(
                CacheOutcome(
                    page=turn.page,
                    cause=cause,
                    window=turn.window,
                    cache_read=turn.cache_read,
                    rebuilt_tokens=rebuilt,
                    idle_seconds=idle,
                )
            )
    return outcomes


def _cause_of_miss(before: Turn, turn: Turn, rewritten: bool, expired: bool) -> CacheCause:
    if before.model and turn.model and before.model != turn.model:
        return "model changed"
    if rewritten:
        return "history rewritten"
    return "expired while idle" if expired else "unexplained"


def _lifetime(turn: Turn) -> int:
    return turn.cache_seconds or (HOUR if turn.hour_cache_write else 0)


def wasted_usd(image: Image, misses: Sequence[CacheOutcome], thread: str) -> list[float | None]:
    """For each miss, what its rebuilt tokens cost beyond reading them from the cache. None if it has no price."""
    prices, turns = PriceList(), {turn.page: turn for turn in recorded_turns(image).get(thread, [])}
    wasted: list[float | None] = []
    for miss in misses:
        turn = turns[miss.page]
        if rates := prices.rates(turn.model, turn.time, turn.window):
            paid = (
                rates.hour_cache_write
                if turn.hour_cache_write
                else rates.cache_write
                if turn.cache_write
                else rates.input
            )
            wasted.append(round(miss.rebuilt_tokens * (paid - rates.cache_read) / MILLION, 6))
        else:
            wasted.append(None)
    return wasted
