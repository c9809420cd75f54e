"""Text as pages hold it and as people see it."""

import re
from collections.abc import Sequence

LABEL_LENGTH = 200

ANSI_CODE = r"\x1b\[[0-9;?]{0,32}[A-Za-z]"
# Controls but tab and newline, line separators, bidirectional overrides, tag characters and lone surrogates.
_UNSAFE = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\U000e0000-\U000e007f]"


def encode(text: str) -> bytes:
    """JSON can hold half of a surrogate pair, and a page gives it back as it was."""
    return text.encode("utf-8", "surrogatepass")


def decode(data: bytes) -> str:
    return data.decode("utf-8", "surrogatepass")


def shortened(data: bytes, size: int) -> bytes:
    """At most `size` bytes, ending between characters."""
    while 0 < size < len(data) and data[size] & 0xC0 == 0x80:
        size -= 1
    return data[:size]


def strip_ansi(text: str) -> str:
    return re.sub(ANSI_CODE, "", text) if "\x1b" in text else text


def one_line(text: str, length: int = LABEL_LENGTH) -> str:
    """The start of `text`, with its white space folded."""
    return " ".join(strip_ansi(text[: length + 40]).split())[:length]


def printable(text: str) -> str:
    """Show every character that a terminal would act on as an escape."""
    if text.isprintable() or text.replace("\n", "").replace("\t", "").isprintable():
        return text
    return re.sub(_UNSAFE, _escape, text.replace("\r\n", "\n"))


def _escape(match: re.Match[str]) -> str:
    return "\ufffd" if "\ud800" <= match[0] <= "\udfff" else match[0].encode("unicode_escape").decode()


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
