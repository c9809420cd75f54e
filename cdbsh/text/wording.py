"""Counts, lists, sizes and times as a person reads them."""

import time
from collections.abc import Sequence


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
