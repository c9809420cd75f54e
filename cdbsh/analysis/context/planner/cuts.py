"""The policy behind `--budget` and `plan`: let the context grow to its budget, and then make one deep cut.

Between cuts nothing changes, so the prompt cache holds. What a cut took out never comes back by itself.
"""

from collections.abc import Container, Iterator, Sequence

from cdbsh.analysis.context.planner.items import ContextExchange, ContextItem
from cdbsh.analysis.context.planner.offers import offers
from cdbsh.analysis.context.planner.worth import Attention
from cdbsh.text.spans import Span, merged

# Shares of the room, which is what the budget leaves beside all that must last.
KEPT_SHARE = 0.55  # what a cut keeps. More would bring the next cut sooner
OLDER_SHARE = 0.45  # what the older exchanges keep, if the newest is large
PREVIOUS_SHARE = 0.15  # up to this size, the exchange before the newest stays whole too

MOST_FILLED = 0.6  # of what the newest exchange leaves of the budget
OVER_SHARE = 0.2  # of the budget: what the older exchanges keep when no cut can reach it

# A cut has the cache written anew, so it must be able to free this share of the context.
LEAST_GAIN = 0.1
LEAST_GAIN_IF_OVER = 1 / 3  # when no cut can reach the budget


class Resident:
    """The context as it stands. Sizes are in bytes, and `apart` is that of the system prompt and the tools."""

    def __init__(self, apart: int = 0) -> None:
        self._apart = apart
        self._attention = Attention()
        self._lasting_contents: set[bytes] = set()  # the names and lines of the items that stay whole
        self._hold([])

    def _hold(self, exchanges: list[ContextExchange]) -> None:
        self._exchanges = exchanges
        self._exchange_of = {item: exchange for exchange in exchanges for item in exchange.items}
        self._last_response = max((n for n, one in enumerate(exchanges) if one.items[0].is_from_model), default=0)
        self._lasting = {exchange: exchange.least_size for exchange in exchanges if exchange.is_lasting}
        self._lasting_size = self._apart + sum(self._lasting.values())
        self.size = self._apart + sum(exchange.size for exchange in exchanges)

    def __iter__(self) -> Iterator[ContextItem]:
        return iter(self._exchange_of)

    @property
    def newest(self) -> list[ContextExchange]:
        """The last response, and all that came after it."""
        return self._exchanges[self._last_response :]

    def add(self, item: ContextItem) -> None:
        self._attention.note(item)
        exchange = self._exchange_for(item)
        exchange.items.append(item)
        self._exchange_of[item] = exchange
        self.size += item.size
        if item.keeping == "whole":
            self._lasting_contents |= item.contents
        if exchange.is_lasting:
            self._lasting[exchange] += item.least_size
            self._lasting_size += item.least_size
        elif item.keeping != "free":
            exchange.is_lasting = True
            self._lasting[exchange] = exchange.least_size
            self._lasting_size += exchange.least_size

    def add_signed_thinking(self, size: int) -> None:
        """It is valid only after the very context that it was made in, so the next cut drops it."""
        self.size += size

    def pass_over(self, item: ContextItem) -> None:
        """Learn from an item that an earlier cut took out."""
        self._attention.note(item)

    def _exchange_for(self, item: ContextItem) -> ContextExchange:
        if item.call in self._exchange_of:
            return self._exchange_of[item.call]
        if item.is_from_model:
            if self._exchanges and self._exchanges[-1].items[-1].is_from_model:
                return self._exchanges[-1]
            self._last_response = len(self._exchanges)
        self._exchanges.append(ContextExchange(time=self._attention.now))
        return self._exchanges[-1]

    @property
    def _least_size(self) -> int:
        """After the deepest cut that is allowed."""
        return self._lasting_size + sum(map(self._spare, self.newest))

    def _spare(self, exchange: ContextExchange) -> int:
        """How much of it need not last."""
        return exchange.size - self._lasting.get(exchange, 0)

    def can_fit(self, budget: int) -> bool:
        return self._least_size <= budget

    def drop(self, numbers: Container[int]) -> None:
        """Follow a compaction that the agent made."""
        for exchange in self._exchanges:
            exchange.items = [item for item in exchange.items if item.number not in numbers]
            exchange.is_lasting = any(item.keeping != "free" for item in exchange.items)
        self._hold([exchange for exchange in self._exchanges if exchange.items])
        self._lasting_contents = {part for item in self if item.keeping == "whole" for part in item.contents}

    def needs_cut(self, budget: int) -> bool:
        if self.size <= budget:
            return False
        least = self._least_size
        return self.size - least >= self.size * (LEAST_GAIN if least <= budget else LEAST_GAIN_IF_OVER)

    def cut(self, budget: int) -> None:
        older, staying = self._exchanges[: self._last_response], self.newest
        room, free = budget - self._lasting_size, self._older_room(budget)
        previous = next((one for one in reversed(older) if one.items[0].is_from_model), None)
        if previous and (extra := self._spare(previous)) <= min(free, PREVIOUS_SHARE * room):
            free -= extra
            staying.append(previous)
        undecided = [one for one in older if one not in staying and (not one.is_lasting or self._spare(one))]
        kept = {*self._lasting, *staying, *self._best_of(undecided, staying, free)}
        self._hold([exchange for exchange in self._exchanges if exchange in kept])

    def _older_room(self, budget: int) -> float:
        room, left = budget - self._lasting_size, budget - self._least_size
        if left < 0:  # nothing would be gained by leaving the model with no past at all
            return max(OLDER_SHARE * room, OVER_SHARE * budget)
        return max(left - (1 - KEPT_SHARE) * room, min(OLDER_SHARE * room, MOST_FILLED * left))

    def _best_of(
        self, older: Sequence[ContextExchange], staying: Sequence[ContextExchange], free: float
    ) -> list[ContextExchange]:
        held = set(self._lasting)
        spans: dict[ContextItem, list[Span]] = {}
        for offer in offers(older, staying, self._lasting_contents, self._attention):
            if offer.size <= free and (offer.is_first or offer.exchange in held):
                free -= offer.size
                held.add(offer.exchange)
                for item, chunk in offer.chunks:
                    spans.setdefault(item, []).append((chunk.start, chunk.end))
        kept = [exchange for exchange in older if exchange in held]
        for item in (item for exchange in kept for item in exchange.items if item.is_divisible):
            left = tuple(merged(spans.get(item, ())))
            item.spans = None if left == ((0, len(item.body)),) else left
        return kept
