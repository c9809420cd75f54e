"""The parts that many formats share: times, and content that is a string or a list of blocks."""

from datetime import UTC, datetime
from typing import Any

from cdbsh.readers._calls import readable


def moment(stamp: Any) -> float | None:
    """An ISO 8601 time as seconds since the epoch. One with no zone is taken as UTC."""
    try:
        parsed = datetime.fromisoformat(stamp)
    except (TypeError, ValueError):
        return None
    return (parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)).timestamp()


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
            case {"type": "image", "source": {"data": str(data)}}:
                pictures.append(data)
            case {"type": "document", "source": {"type": "base64", "media_type": str(media)}}:
                texts.append(f"[a document of type {media}; `cdbsh restore` gives it back]")
            case _:
                texts.append(readable(block))
    return "\n".join(texts), tuple(pictures)
