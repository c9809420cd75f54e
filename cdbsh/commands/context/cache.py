"""`cache`: how each turn fared with the prompt cache."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from cdbsh.analysis.context.prompt_cache import CacheOutcome, cache_outcomes, wasted_usd
from cdbsh.analysis.selection import thread_named
from cdbsh.commands.common.money import price
from cdbsh.commands.common.screenful import ROWS, more_rows
from cdbsh.framework.debugger import Debugger
from cdbsh.framework.declare import command
from cdbsh.framework.params import Limit, OneThread
from cdbsh.render.answers import Answer, answer
from cdbsh.render.blocks import Block, Grid, Line, cite, dim, left, right
from cdbsh.text.wording import dollars, duration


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


def _miss_line(miss: CacheOutcome, usd: float | None) -> list[Line]:
    sizes = f"{miss.window:,}", f"{miss.cache_read:,}"
    return [cite(miss.page), *sizes, duration(miss.idle_seconds), f"{miss.rebuilt_tokens:,}", price(usd), miss.cause]


@command("cache", mcp=True)
def cache(debugger: Debugger, *, thread: OneThread = None, limit: Limit = None) -> Answer[Cache]:
    """Give each turn's prompt-cache outcome one cause.

    A turn is stable if it read back nearly all that the turn before had cached. A miss is put down to the first of
    these that holds: the model changed, the history was rewritten by a compaction or a rewind, the cache expired
    while idle (after its recorded lifetime, or else five minutes). Otherwise it is unexplained.
    The screen lists the misses, and JSON every turn.
    """
    image, thread = debugger.image, thread_named(debugger.image, thread)
    turns = cache_outcomes(image, thread)
    misses = [turn for turn in turns if turn.rebuilt_tokens]
    wasted = dict(zip((miss.page for miss in misses), wasted_usd(image, misses, thread), strict=True))
    return answer(Cache(turns, sum(miss.rebuilt_tokens for miss in misses), wasted), shown=limit or ROWS - 2)
