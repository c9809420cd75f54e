"""Times as they are spelled after a trip through a spreadsheet, a database or PowerShell."""

import re
from datetime import datetime
from email.utils import parsedate_to_datetime

_MONTHS = 12
_NUMERIC = r"(\d{1,4})[-/.](\d{1,2})[-/.](\d{1,4})(?:,?[ T](\d{1,2})(:[\d:.]+)\s?([AP]M)?\s?(Z|[-+][\d:]+)?)?"


def in_another_spelling(text: str) -> datetime:
    """Raises ValueError if it is no time, or could be either of two, as 1/2/2026 could."""
    numeric = re.fullmatch(_NUMERIC, text.strip())
    if not numeric:
        return parsedate_to_datetime(text)  # as in Sat, 31 Jan 2026 09:00:00 GMT
    first, second, third, hour, minutes, half, zone = numeric.groups("")
    year, month, day = _in_order(first, second, third)
    hours = int(hour or 0)
    if half:
        hours = hours % 12 + (12 if half == "PM" else 0)
    return datetime.fromisoformat(f"{year}-{month:0>2}-{day:0>2}T{hours:02}{minutes}{zone}")


def _in_order(first: str, second: str, third: str) -> tuple[str, str, str]:
    """The year, the month and the day."""
    if len(first) == len("2026"):
        return first, second, third
    if int(first) > _MONTHS or int(first) == int(second):
        return third, second, first
    if int(second) > _MONTHS:
        return third, first, second
    raise ValueError("the day and the month cannot be told apart")
