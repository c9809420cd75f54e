"""List prices: the person's own, or else those of the genai-prices library."""

import json
from contextlib import suppress
from datetime import UTC, datetime, time
from functools import cached_property
from importlib.util import find_spec
from math import inf
from pathlib import Path
from typing import Any, NamedTuple

from cdbsh.core.errors import CdbshError
from cdbsh.system import files
from cdbsh.system.home import home

MILLION = 1_000_000
NOON = time(12, tzinfo=UTC)  # a few providers are cheaper at night, and the day's price is the list price


class Rates(NamedTuple):
    """Dollars for a million tokens."""

    input: float
    output: float
    cache_read: float
    cache_write: float
    hour_cache_write: float


class Tariff(NamedTuple):
    """The rates from some time on, for requests of over some size."""

    since: float
    over_tokens: int
    rates: Rates


class PriceList:
    """The library takes longer to import than a question takes to answer, so what it says of a model is cached."""

    def rates(self, model: str, moment: float | None, window: int) -> Rates | None:
        """For a request of `window` tokens; with no moment, today's. None if the model is unknown."""
        if model in self._own:
            return self._own[model]
        if model not in self._listed:
            self._listed[model] = _look_up(model)
            with suppress(OSError):
                files.make_folder(self._cache.parent)
                files.write(self._cache, json.dumps(self._listed).encode(), durable=False)
        moment = moment or datetime.now(UTC).timestamp()
        due = (one.rates for one in reversed(self._listed[model]) if one.since <= moment and one.over_tokens < window)
        return next(due, None)

    @cached_property
    def _own(self) -> dict[str, Rates]:
        file = home() / "prices.toml"
        return _read_own(file) if file.exists() else {}

    @cached_property
    def _cache(self) -> Path:
        """It is named after the library's files as installed, so that an upgrade starts a new one."""
        spec = find_spec("genai_prices")
        installed = files.Stamp.of(Path(spec.origin or "").parent if spec else "", "data.py")
        return home() / "cache" / f"prices.{installed.size}-{installed.modified}"

    @cached_property
    def _listed(self) -> dict[str, list[Tariff]]:
        try:
            cached = json.loads(self._cache.read_bytes())
            return {
                model: [Tariff(since, over, Rates(*rates)) for since, over, rates in some]
                for model, some in cached.items()
            }
        except (AttributeError, OSError, TypeError, ValueError):
            return {}


def _rates(given: dict[str, float]) -> Rates:
    """Tokens that have no price of their own cost what plain input does."""
    fresh = given.get("input", 0.0)
    written = given.get("cache_write", fresh)
    return Rates(
        input=fresh,
        output=given.get("output", 0.0),
        cache_read=given.get("cache_read", fresh),
        cache_write=written,
        hour_cache_write=given.get("hour_cache_write", written),
    )


def _read_own(file: Path) -> dict[str, Rates]:
    import tomllib  # slow to import, and few people have the file

    try:
        models = tomllib.loads(file.read_text("utf-8-sig"))
    except ValueError as error:
        raise CdbshError(f"{file} is not TOML in UTF-8: {error}") from None
    for model, given in models.items():
        if not (
            isinstance(given, dict)
            and {"input", "output"} <= given.keys() <= set(Rates._fields)
            and all(type(price) in (int, float) and 0 <= price < inf for price in given.values())
        ):
            raise CdbshError(
                f"{file}: ['{model}'] must give input and output, and may give {', '.join(Rates._fields[2:])}, "
                "each in dollars for a million tokens; put quotes round a name that has a dot"
            )
    return {model: _rates(given) for model, given in models.items()}


# The two have the same list prices, but the library knows the dearer rates for long requests only for the second.
_PRICED_AS = {"claude-sonnet-4-0": "claude-sonnet-4-5"}

_LIBRARY_NAMES = {
    "input": "input_mtok",
    "output": "output_mtok",
    "cache_read": "cache_read_mtok",
    "cache_write": "cache_write_mtok",
    "hour_cache_write": "cache_write_1h_mtok",
}


def _look_up(model: str) -> list[Tariff]:
    """Oldest first, and for one time the smallest requests first."""
    listing = _listing(model)
    if listing is None:
        return []
    changes = listing.prices if isinstance(listing.prices, list) else []
    days = sorted({day for change in changes if (day := getattr(change.constraint, "start_date", None))})
    tariffs = []
    for day in [datetime.fromtimestamp(0, UTC).date(), *days]:
        listed = vars(listing.get_prices(datetime.combine(day, NOON)))
        prices = {ours: listed[theirs] for ours, theirs in _LIBRARY_NAMES.items() if listed.get(theirs) is not None}
        sizes = sorted({tier.start for price in prices.values() for tier in getattr(price, "tiers", ())})
        for size in [-1, *sizes]:
            rates = _rates({name: _price_over(size, price) for name, price in prices.items()})
            tariffs.append(Tariff(datetime.combine(day, time(tzinfo=UTC)).timestamp(), size, rates))
    return tariffs


def _price_over(size: int, price: Any) -> float:
    tiers = [tier.price for tier in getattr(price, "tiers", ()) if tier.start <= size]
    return float(tiers[-1] if tiers else getattr(price, "base", price))


def _listing(model: str) -> Any:
    from genai_prices import Usage, calc_price

    # A router puts the maker before the name, and Bedrock a region and the maker.
    attempts = [(model, None), (model.rpartition("/")[2], None), (model, "aws")]
    for name, provider in attempts:
        with suppress(LookupError):
            listing = calc_price(Usage(), name, provider_id=provider).model
            return _listing(_PRICED_AS[listing.id]) if listing.id in _PRICED_AS else listing
    return None
