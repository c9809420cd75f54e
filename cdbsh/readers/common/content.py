"""The parts that many formats share: times, counts, and content that is a string or a list of blocks."""

import re
from datetime import UTC, datetime
from typing import Any

from cdbsh.text.members import readable

_LAST_SECOND = 1e11  # in the year 5138, so a larger number is in a smaller unit
_MAX_COUNT = 1 << 40


def moment(stamp: Any) -> float | None:
    """A date and time, or a count since the epoch, as seconds since the epoch. One with no zone is taken as UTC."""
    if not isinstance(stamp, str) or stamp[:10].isdecimal():
        return _since_epoch(_number(stamp) or 0)
    try:
        parsed = datetime.fromisoformat(stamp)
    except ValueError:
        from cdbsh.readers.common.dates import in_another_spelling  # no agent writes these

        try:
            parsed = in_another_spelling(stamp)
        except (OverflowError, ValueError):
            return None
    return (parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)).timestamp()


def _since_epoch(number: float) -> float | None:
    for in_a_second in (1, 1e3, 1e6, 1e9):
        if 0 < number < _LAST_SECOND * in_a_second:
            return number / in_a_second
    return None


def _number(value: Any) -> float | None:
    """A trip through a data frame makes 1 into 1.0 or "1"."""
    if isinstance(value, str):
        return float(value) if re.fullmatch(r"-?[0-9]+(?:\.[0-9]*)?(?:[eE][-+]?[0-9]+)?", value) else None
    return value if type(value) in (int, float) else None


def count(value: Any) -> int:
    """A number of tokens or lines, or 0 for anything else."""
    if type(value) is int:
        return value if 0 < value < _MAX_COUNT else 0
    number = _number(value) if value else None
    return int(number) if number and 0 < number < _MAX_COUNT else 0


def dollars(value: Any) -> float | None:
    """A recorded cost, or None for anything else."""
    number = _number(value)
    return float(number) if number is not None and 0 <= number < _MAX_COUNT else None


def exit_status(value: Any) -> int | None:
    """A recorded exit code, or None for anything else."""
    number = _number(value)
    return int(number) if number is not None and abs(number) < _MAX_COUNT and number % 1 == 0 else None


def text_and_pictures(content: Any) -> tuple[str, tuple[str, ...]]:
    """The text of all the blocks, a line between them, and each picture in base64."""
    if isinstance(content, str):
        return content, ()
    if not isinstance(content, list):
        return readable(content), ()
    texts, pictures = [], []
    for block in content:
        match block:
            case {"text": str(text)}:
                texts.append(text)
            case (
                {"type": "image", "source": {"data": str(data)}}
                | {"type": "image", "data": str(data)}
                | {"inlineData": {"data": str(data)}}
            ):
                pictures.append(data)
            case {"image_url": str(url) | {"url": str(url)}} if url.startswith("data:"):
                pictures.append(url.partition(",")[2])
            case {"type": "document", "source": {"type": "base64", "media_type": str(media)}}:
                texts.append(f"[a document of type {media}; `cdbsh restore` gives it back]")
            case _:
                texts.append(readable(block))
    return "\n".join(texts), tuple(pictures)
