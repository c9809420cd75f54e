"""`cache`: how each turn fared with the prompt cache."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from cdbsh.analysis.context.prompt_cache import CacheOutcome, cache_outcomes, wasted_usd
from cdbsh.analysis.context.window import recorded_turns
from cdbsh.analysis.selection import thread_named
from cdbsh.commands.common.money import price
from cdbsh.commands.common.screenful import ROWS, more_rows
from cdbsh.framework.debugger import Debugger
from cdbsh.framework.declare import command
from cdbsh.framework.params import Limit, OneThread
from cdbsh.image.safe import Image
from cdbsh.live.gateway.records.ledger import LedgerLink
from cdbsh.live.gateway.records.matching import links_by_page
from cdbsh.render.answers import Answer, answer
from cdbsh.render.blocks import Block, Grid, Line, cite, dim, left, right
from cdbsh.text.wording import counted, dollars, duration


class Cache(NamedTuple):
    turns: list[CacheOutcome]
    rebuilt_tokens: int
    wasted_usd: dict[int, float | None]  # by the page of each miss: what it cost beyond a hit, at list prices

    def show(self, shown: int = ROWS) -> Iterator[Block]:
        if not self.turns:
            yield "No use of a prompt cache was recorded."
            return
        share = sum(turn.cache_read for turn in self.turns) / sum(turn.window for turn in self.turns)
        wasted = sum(filter(None, self.wasted_usd.values()))
        extra = f", which cost {dollars(wasted)} more" if wasted else ""
        yield f"{share:.0%} of the tokens sent came from the cache; {self.rebuilt_tokens:,} had to be rebuilt{extra}."
        causes = Counter(turn.cause for turn in self.turns).most_common()
        yield f"Turns: {', '.join(f'{count:,} {cause}' for cause, count in causes)}."
        misses = sorted((turn for turn in self.turns if turn.rebuilt_tokens), key=lambda turn: -turn.rebuilt_tokens)
        if misses:
            columns = (*map(right, ("page", "window", "cached", "idle", "rebuilt", "extra")), left("cause"))
            yield Grid(columns, [_miss_line(miss, self.wasted_usd[miss.page]) for miss in sorted(misses[:shown])])
            yield from more_rows(len(misses), shown, "cache")
            yield dim("Window, cached and idle are recorded. Rebuilt and cause are inferred.")
        if seen := sum(turn.from_ledger for turn in self.turns):
            yield dim(f"The outcomes of {counted(seen, 'turn')} are from the gateway's ledger.")


def _miss_line(miss: CacheOutcome, usd: float | None) -> list[Line]:
    sizes = f"{miss.window:,}", f"{miss.cache_read:,}"
    return [cite(miss.page), *sizes, duration(miss.idle_seconds), f"{miss.rebuilt_tokens:,}", price(usd), miss.cause]


def _outcomes(image: Image, thread: str) -> list[CacheOutcome]:
    outcomes = cache_outcomes(image, thread)
    links = links_by_page(image.id, recorded_turns(image)[thread]) if outcomes else {}
    return [_as_in_ledger(outcome, links[outcome.page]) if outcome.page in links else outcome for outcome in outcomes]


def _as_in_ledger(outcome: CacheOutcome, link: LedgerLink) -> CacheOutcome:
    if not link.follows_a_turn and outcome.rebuilt_tokens:  # the turn before did not go through the gateway
        return outcome
    return outcome._replace(
        cause=link.cache, rebuilt_tokens=link.rebuilt_tokens, idle_seconds=link.idle_seconds, from_ledger=True
    )


@command("cache", mcp=True)
def cache(debugger: Debugger, *, thread: OneThread = None, limit: Limit = None) -> Answer[Cache]:
    """Give each turn's prompt-cache outcome one cause.

    A turn is stable if it read back nearly all that the turn before had cached. A miss is put down to the first of
    these that holds: the model changed, the history was rewritten by a compaction or a rewind, the cache expired
    while idle (after its recorded lifetime, or else five minutes). Otherwise it is unexplained.
    For a turn that went through the gateway its ledger is used, which also knows of quiet rewrites and of its own cuts.
    The screen lists the misses, and JSON every turn.
    """
    image, thread = debugger.image, thread_named(debugger.image, thread)
    turns = _outcomes(image, thread)
    misses = [turn for turn in turns if turn.rebuilt_tokens]
    wasted = dict(zip((miss.page for miss in misses), wasted_usd(image, misses, thread), strict=True))
    return answer(Cache(turns, sum(miss.rebuilt_tokens for miss in misses), wasted), shown=limit or ROWS - 2)
