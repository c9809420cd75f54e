"""Which parts of the older exchanges the next calls are likeliest to need.

A chunk is worth the lines and names in it that nothing else holds. They count for more if they are recent, if the model
wrote them or read them from a file, and if it has written of the chunk's names since.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from cdbsh.analysis.context.planner.items import GAP_BYTES, ContextItem, Exchange, ItemChunk

HALF_WORTH_CALLS = 3  # a text is worth half as much this many calls later
SOURCE_WEIGHT = 6  # what the model wrote or read from a file, against what a command printed
NAME_WEIGHT = 0.3  # a name, against a line
LENGTH_POWER = -0.25  # each part of a long text is the less likely to be needed
HEAT_POWER = 0.2
COLD = 0.02  # the heat of a chunk whose names nobody has written since


class Offer(NamedTuple):
    """Something to hold. An exchange's first offer includes the least of it, which each of its others needs."""

    worth: float
    size: int
    exchange: Exchange
    chunks: list[tuple[ContextItem, ItemChunk]]
    is_first: bool = False

    @property
    def density(self) -> float:
        return self.worth / self.size


def offers(older: Sequence[Exchange], staying: Sequence[Exchange], calls: int) -> list[Offer]:
    """The best first. `staying` is held whole, and `calls` is how many the conversation has had."""
    written = _last_written(sorted([*older, *staying], key=lambda exchange: exchange.calls_before))
    seen = {part for one in staying for item in one.items for chunk in item.chunks for part in _parts(chunk)}
    found: dict[Exchange, list[Offer]] = {exchange: [] for exchange in older}
    own_worth = dict.fromkeys(older, 0.0)
    weighted = [(_weight(item, calls - one.calls_before), one, item) for one in older for item in one.items]
    # What is repeated counts only in the item that is likeliest to stay.
    for weight, exchange, item in sorted(weighted, key=lambda one: -one[0]):
        for chunk in item.chunks:
            new_lines, new_names = len(set(chunk.lines) - seen), len(set(chunk.names) - seen)
            seen.update(_parts(chunk))
            mentions = (written.get(name, -1) for name in chunk.names)
            heat = sum([_fading(calls - last) for last in mentions if last > exchange.calls_before])
            worth = weight * (new_lines + NAME_WEIGHT * new_names) * (COLD + heat) ** HEAT_POWER
            if item.is_divisible:
                size = chunk.end - chunk.start + GAP_BYTES
                found[exchange].append(Offer(worth=worth, size=size, exchange=exchange, chunks=[(item, chunk)]))
            else:
                own_worth[exchange] += worth
    bundles = (offer for one in reversed(older) for offer in _bundled(one, own_worth[one], found[one]))
    return sorted(bundles, key=lambda offer: -offer.density)


def _parts(chunk: ItemChunk) -> Iterable[bytes]:
    return chain(chunk.lines, chunk.names)


def _fading(age: int) -> float:
    return 1 / (HALF_WORTH_CALLS + age)


def _weight(item: ContextItem, age: int) -> float:
    source = SOURCE_WEIGHT if item.is_from_model or item.shows_file else 1
    return float(source * _fading(age) * (len(item.body) + 400) ** LENGTH_POWER)


def _last_written(exchanges: Iterable[Exchange]) -> dict[bytes, int]:
    """When the person or the model last wrote each name."""
    written: dict[bytes, int] = {}
    for exchange in exchanges:
        for item in exchange.items:
            if item.is_from_model or item.kind == "prompt":
                for chunk in item.chunks:
                    written.update(dict.fromkeys(chunk.names, exchange.calls_before))
    return written


def _bundled(exchange: Exchange, own_worth: float, chunks: list[Offer]) -> Iterator[Offer]:
    """The least of an exchange, together with those of its chunks that make it more worth holding; then the rest."""
    chunks.sort(key=lambda offer: offer.density)
    worth, size, taken = own_worth, exchange.least_size + 1, []
    while chunks and not exchange.is_lasting and chunks[-1].density >= worth / size:
        best = chunks.pop()
        worth, size = worth + best.worth, size + best.size
        taken += best.chunks
    if not exchange.is_lasting:
        yield Offer(worth=worth, size=size, exchange=exchange, chunks=taken, is_first=True)
    yield from reversed(chunks)
