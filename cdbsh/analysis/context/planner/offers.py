"""The older exchanges as parts that a cut may hold, the best for their size first."""

from collections.abc import Iterable, Iterator, Sequence, Set
from itertools import filterfalse
from operator import attrgetter, itemgetter
from typing import NamedTuple

from cdbsh.analysis.context.planner.items import GAP_BYTES, ContextExchange, ContextItem, ItemChunk
from cdbsh.analysis.context.planner.worth import Attention


class Offer(NamedTuple):
    """An exchange's first offer includes the least of it, which each of its others needs."""

    density: float  # its worth for its size
    worth: float
    size: int
    exchange: ContextExchange
    chunks: list[tuple[ContextItem, ItemChunk]]
    is_first: bool = False


_density = attrgetter("density")


def offers(
    older: Sequence[ContextExchange], staying: Sequence[ContextExchange], lasting: Set[bytes], attention: Attention
) -> list[Offer]:
    """The `staying` exchanges and the `lasting` names and lines are held anyway, so a repeat is worth nothing."""
    seen = set[bytes]().union(*(item.contents for exchange in staying for item in exchange.items))

    def count_new(parts: Iterable[bytes]) -> int:
        before = len(seen)
        seen.update(filterfalse(lasting.__contains__, parts))
        return len(seen) - before

    optional: dict[ContextExchange, list[Offer]] = {exchange: [] for exchange in older}
    least_worth = dict.fromkeys(older, 0.0)
    weighted = [(attention.weight(item, one.time), one, item) for one in older for item in one.items]
    # What is repeated counts only in the item that is likeliest to stay.
    for weight, exchange, item in sorted(weighted, key=itemgetter(0), reverse=True):
        for chunk in item.chunks:
            worth = weight * attention.worth(chunk, exchange.time, count_new(chunk.lines), count_new(chunk.names))
            if item.is_divisible:
                size = chunk.end - chunk.start + GAP_BYTES
                optional[exchange].append(Offer(worth / size, worth, size, exchange, chunks=[(item, chunk)]))
            else:
                least_worth[exchange] += worth
    bundles = (offer for one in reversed(older) for offer in _bundled(one, least_worth[one], optional[one]))
    return sorted(bundles, key=_density, reverse=True)


def _bundled(exchange: ContextExchange, least_worth: float, chunks: list[Offer]) -> Iterator[Offer]:
    """The least of an exchange, together with those of its chunks that make it more worth holding; then the rest."""
    chunks.sort(key=_density)
    if not exchange.is_lasting:
        worth, size, taken = least_worth, max(exchange.least_size, 1), []
        while chunks and chunks[-1].density >= worth / size:
            best = chunks.pop()
            worth, size = worth + best.worth, size + best.size
            taken += best.chunks
        yield Offer(worth / size, worth, size, exchange, chunks=taken, is_first=True)
    yield from reversed(chunks)
