"""Tokens across the library, summed by SQLite."""

from collections.abc import Sequence
from datetime import date, datetime, time
from typing import NamedTuple

from cdbsh.analysis.cost.prices import PriceList
from cdbsh.analysis.cost.spending import Charge, charge_for
from cdbsh.core.pages import MAIN, Turn
from cdbsh.library.catalog import Catalog

TIERS = (128_000, 200_000, 272_000)

# Logs whose responses another image has in full. What their totals add to those responses is then counted already.
_OUTDONE = """
SELECT own.image FROM turns AS own CROSS JOIN turns AS other ON other.key = own.key AND other.counted = 1
WHERE own.usd = 0 AND NOT own.counted AND other.output > own.output
"""


class Used(NamedTuple):
    session: str  # the id that it is listed under
    model: str
    day: str  # such as 2026-03-09, in local time; empty if it is not known
    tier: int  # the largest of the tiers that each request's window is above, or 0
    requests: int
    input: int
    output: int
    cache_read: int
    cache_write: int
    hour_cache_write: int
    usd: float | None  # as recorded. Requests with and without a recorded cost are never in one row


def usage(catalog: Catalog, tiers: Sequence[int] = TIERS) -> list[Used]:
    """A response that was copied into other sessions or versions counts once."""
    above = " ".join(f"WHEN input + cache_read + cache_write > {tier:d} THEN {tier:d}" for tier in sorted(tiers)[::-1])
    # Days are worked out for each quarter of an hour and not for each turn, which is far quicker.
    rows = catalog.database.execute(f"""
        SELECT session, model, coalesce(date(coalesce(quarter * 900, ended), 'unixepoch', 'localtime'), '') AS day,
               tier, sum(requests), sum(input), sum(output), sum(cache_read), sum(cache_write), sum(hour), sum(usd)
        FROM (
            SELECT image, model, CAST(time / 900 AS INTEGER) AS quarter, CASE WHEN 0 THEN 0 {above} ELSE 0 END AS tier,
                   count(*) AS requests, sum(input) AS input, sum(output) AS output, sum(cache_read) AS cache_read,
                   sum(cache_write) AS cache_write, sum(hour_cache_write) AS hour, sum(usd) AS usd
            FROM turns WHERE counted AND NOT (aside AND image IN ({_OUTDONE}))
            GROUP BY image, model, quarter, tier, turns.usd IS NULL
        ) JOIN images ON images.id = image
        GROUP BY session, model, day, tier, usd IS NULL
    """)
    return list(map(Used._make, rows))


def charged(catalog: Catalog) -> list[tuple[Used, Charge]]:
    prices = PriceList()
    return [(used, _charge(used, prices)) for used in usage(catalog)]


def _charge(used: Used, prices: PriceList) -> Charge:
    noon = datetime.combine(date.fromisoformat(used.day), time(12)).timestamp() if used.day else None
    summed = Turn(
        page=0,
        thread=MAIN,
        time=noon,
        model=used.model,
        input=used.input,
        output=used.output,
        cache_read=used.cache_read,
        cache_write=used.cache_write,
        hour_cache_write=used.hour_cache_write,
        usd=used.usd,
    )
    return charge_for(summed, prices, window=used.tier + 1)
