"""The parts that many formats share: times, counts, and content that is a string or a list of blocks."""

import re
from datetime import UTC, datetime
from typing import Any

from cdbsh.text.members import readable

_LAST_SECOND = 1e11  # in the year 5138, so a larger number is in milliseconds
_MAX_COUNT = 1 << 40


def moment(stamp: Any) -> float | None:
    """An ISO 8601 or epoch time as seconds since the epoch. One with no zone is taken as UTC."""
    try:
        parsed = datetime.fromisoformat(stamp)
    except TypeError:
        if isinstance(stamp, int | float) and 0 < stamp < 1000 * _LAST_SECOND:
            return stamp / (1 if stamp < _LAST_SECOND else 1000)
        return None
    except ValueError:
        return None
    return (parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)).timestamp()


def count(value: Any) -> int:
    """A number of tokens or lines, or 0 for anything else."""
    try:
        number = int(value or 0)
    except (OverflowError, TypeError, ValueError):
        return 0
    return number if 0 < number < _MAX_COUNT else 0


def dollars(value: Any) -> float | None:
    """A recorded cost, or None for anything else."""
    return float(value) if type(value) in (int, float) and 0 <= value < _MAX_COUNT else None


def exit_status(value: Any) -> int | None:
    """A recorded exit code, or None for anything else. A trip through a data frame makes 1 into 1.0 or "1"."""
    if isinstance(value, str) and re.fullmatch(r"-?[0-9]{1,10}", value):
        return int(value)
    return int(value) if type(value) in (int, float) and abs(value) < _MAX_COUNT and value % 1 == 0 else None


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
