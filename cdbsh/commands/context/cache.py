"""`cache`: how each turn fared with the prompt cache."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from cdbsh.analysis.context.prompt_cache import CacheOutcome, cache_outcomes
from cdbsh.analysis.selection import thread_named
from cdbsh.commands.common.screenful import ROWS, more_rows
from cdbsh.framework.debugger import Debugger
from cdbsh.framework.declare import command
from cdbsh.framework.params import Limit, OnlyThread
from cdbsh.render.answers import Answer, answer
from cdbsh.render.blocks import Block, Grid, Line, cite, dim, left, right


class Cache(NamedTuple):
    turns: list[CacheOutcome]
    rebuilt_tokens: int

    def show(self, shown: int = ROWS) -> Iterator[Block]:
        if not self.turns:
            yield "No use of a prompt cache was recorded."
            return
        share = sum(turn.cache_read for turn in self.turns) / sum(turn.window for turn in self.turns)
        yield f"{share:.0%} of the tokens sent came from the cache; {self.rebuilt_tokens:,} had to be rebuilt."
        causes = Counter(turn.cause for turn in self.turns).most_common()
        yield f"Turns: {', '.join(f'{count:,} {cause}' for cause, count in causes)}."
        misses = sorted((turn for turn in self.turns if turn.rebuilt_tokens), key=lambda turn: -turn.rebuilt_tokens)
        if misses:
            columns = (right("page"), right("window"), right("cached"), right("idle"), right("rebuilt"), left("cause"))
            yield Grid(columns, map(_miss_line, sorted(misses[:shown])))
            yield from more_rows(len(misses), shown, "cache")
            yield dim("Window, cached and idle are recorded. Rebuilt and cause are inferred.")


def _miss_line(miss: CacheOutcome) -> list[Line]:
    idle = f"{miss.idle_seconds} s" if miss.idle_seconds < 120 else f"{miss.idle_seconds // 60:,} min"
    sizes = f"{miss.window:,}", f"{miss.cache_read:,}"
    return [cite(miss.page), *sizes, idle, f"{miss.rebuilt_tokens:,}", miss.cause]


@command("cache", mcp=True)
def cache(debugger: Debugger, *, thread: OnlyThread = None, limit: Limit = None) -> Answer[Cache]:
    """Give each turn's prompt-cache outcome one cause.

    A turn is stable if it read back nearly all that the turn before had cached. A miss is put down to the first of
    these that holds: the model changed, the history was rewritten by a compaction or a rewind, the cache expired
    after over five idle minutes. Otherwise it is unexplained. The screen lists the misses, and JSON every turn.
    """
    turns = cache_outcomes(debugger.image, thread_named(debugger.image, thread))
    return answer(Cache(turns, sum(turn.rebuilt_tokens for turn in turns)), shown=limit or ROWS - 2)
