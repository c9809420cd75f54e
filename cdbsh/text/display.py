"""Making any text safe and short enough for a screen."""

import re

LABEL_LENGTH = 200

ANSI_CODE = r"\x1b\[[0-9;?]{0,32}[A-Za-z]"
_TERMINAL_LINK = r"\x1b\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)"  # and any other command to the terminal itself
# Controls but tab and newline, line separators, bidirectional overrides, tag characters and lone surrogates.
_UNSAFE = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\U000e0000-\U000e007f]"


def strip_ansi(text: str) -> str:
    return re.sub(f"{ANSI_CODE}|{_TERMINAL_LINK}", "", text) if "\x1b" in text else text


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
