"""Summing tokens and dollars."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeVar

from cdbsh.analysis.cost.prices import MILLION, PriceList
from cdbsh.core.pages import Turn
from cdbsh.image.safe import Image

Key = TypeVar("Key")
UNKNOWN = "(unknown)"


class Charge(NamedTuple):
    """The tokens of one turn or of many, and their price."""

    input: int = 0  # without the cached tokens
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    usd: float | None = None  # of the tokens that have a price; None if none has
    unpriced_tokens: int = 0

    @property
    def tokens(self) -> int:
        return self.input + self.output + self.cache_read + self.cache_write


def charge_for(turn: Turn, prices: PriceList, window: int | None = None) -> Charge:
    """At list prices. For a model that has none, the dollars that its agent recorded, if any.

    For a turn that is the sum of several, `window` is the size of one of their requests.
    """
    charge = Charge(input=turn.input, output=turn.output, cache_read=turn.cache_read, cache_write=turn.cache_write)
    if not charge.tokens and not turn.usd:
        return charge
    rates = prices.rates(turn.model, turn.time, turn.window if window is None else window) if turn.model else None
    if rates is None:
        if turn.usd is None:
            return charge._replace(unpriced_tokens=charge.tokens)
        return charge._replace(usd=turn.usd or None)  # 0 is for a turn whose dollars are in a recorded total
    hour = min(turn.hour_cache_write, turn.cache_write)
    sent = turn.input * rates.input + turn.cache_read * rates.cache_read
    cached = (turn.cache_write - hour) * rates.cache_write + hour * rates.hour_cache_write
    return charge._replace(usd=(sent + cached + turn.output * rates.output) / MILLION)


def total(charges: Iterable[Charge]) -> Charge:
    charges = list(charges)
    priced = [charge.usd for charge in charges if charge.usd is not None]
    return Charge(
        input=sum(charge.input for charge in charges),
        output=sum(charge.output for charge in charges),
        cache_read=sum(charge.cache_read for charge in charges),
        cache_write=sum(charge.cache_write for charge in charges),
        usd=round(sum(priced), 6) if priced else None,
        unpriced_tokens=sum(charge.unpriced_tokens for charge in charges),
    )


def totals(charges: Iterable[tuple[Key, Charge]]) -> dict[Key, Charge]:
    """By key, the dearest first."""
    groups: dict[Key, list[Charge]] = {}
    for key, charge in charges:
        if charge.tokens or charge.usd:
            groups.setdefault(key, []).append(charge)
    summed = {key: total(group) for key, group in groups.items()}
    return dict(sorted(summed.items(), key=lambda pair: (-(pair[1].usd or 0), -pair[1].tokens)))


class Spending:
    """One session's turns, each with its charge."""

    def __init__(self, image: Image) -> None:
        self._image = image
        self.prices = PriceList()
        self.turns = [(turn, charge_for(turn, self.prices)) for turn in image.turns]
        self.total = total(charge for _, charge in self.turns)

    def by(self, key: Callable[[Turn], Key]) -> dict[Key, Charge]:
        return totals((key(turn), charge) for turn, charge in self.turns)

    def by_model(self) -> dict[str, Charge]:
        return self.by(lambda turn: turn.model or UNKNOWN)

    def by_prompt(self) -> dict[int, Charge]:
        """By the page of the person's prompt that was in force, subagents included. 0 stands for the opening."""
        prompts: Sequence[int] = [
            0,
            *(page.number for page in self._image.pages if page.is_request),
        ]
        return self.by(lambda turn: prompts[bisect_right(prompts, turn.page) - 1])

    def usd_per_token_sent(self) -> float | None:
        """The mean, cached tokens included. None if no turn has a price."""
        requests = (charge_for(turn._replace(output=0, usd=None), self.prices) for turn, _ in self.turns)
        sent = total(charge for charge in requests if charge.usd is not None)
        return sent.usd / sent.tokens if sent.usd is not None else None
