"""Counts, lists, sizes and times as a person reads them."""

import time
from collections.abc import Sequence

DAY = "%Y-%m-%d"
MINUTE = "%H:%M"
DAY_AND_MINUTE = f"{DAY} {MINUTE}"


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def first_few(items: Sequence[str], most: int) -> str:
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(items[:most]) + more


def size_text(size: float) -> str:
    for unit in ("B", "KB", "MB"):
        if size < 999.5:
            return f"{size:.1f} {unit}" if size < 9.95 and unit != "B" else f"{size:.0f} {unit}"
        size /= 1000
    return f"{size:.1f} GB"


def clock(moment: float | None, form: str = "%H:%M:%S") -> str:
    """A time in the local zone. Empty if it is unknown, or beyond the calendar."""
    try:
        return time.strftime(form, time.localtime(moment)) if moment else ""
    except (OSError, OverflowError, ValueError):
        return ""


def dollars(usd: float | None) -> str:
    if usd is None:
        return "unpriced"
    if 0 < usd < 0.005:
        return "<$0.01"
    return f"${usd:,.2f}" if usd < 999.995 else f"${usd:,.0f}"


def rounded(count: float) -> str:
    """A count in at most five characters: 950, 12K, 3.4M."""
    for unit in ("", "K", "M"):
        if count < 999.5:
            return f"{count:.1f}{unit}" if count < 9.95 and unit else f"{count:.0f}{unit}"
        count /= 1000
    return f"{count:.1f}B"


def duration(seconds: float) -> str:
    minutes = round(seconds / 60)
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{minutes} min" if minutes < 90 else f"{minutes // 60:,} h {minutes % 60:02} min"
