"""Making any text safe and short enough for a screen."""

import re

LABEL_LENGTH = 200
NAME_LENGTH = 60  # of a thing that is named within a sentence
_LONGEST_WORD = 16  # that is left out whole; a longer one, such as a path, is cut

ANSI_CODE = r"\x1b\[[0-9;?]{0,32}[A-Za-z]"
_TERMINAL_LINK = r"\x1b\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)"  # and any other command to the terminal itself
# Controls but tab and newline, line separators, bidirectional overrides, tag characters and lone surrogates.
_UNSAFE = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\U000e0000-\U000e007f]"


def strip_ansi(text: str) -> str:
    return re.sub(f"{ANSI_CODE}|{_TERMINAL_LINK}", "", text) if "\x1b" in text else text


def without_colors(text: str) -> str:
    """Without the codes that colour a program's output or redraw its spinner. Any other stays, to be escaped."""
    return re.sub(r"\x1b\[[0-9;]{0,32}[mGK]", "", text)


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


def abridged(text: str, length: int = NAME_LENGTH) -> str:
    """On one line of at most `length` characters. If it is longer, it is cut after a word and ends in an ellipsis."""
    line = " ".join(strip_ansi(text[: 4 * length]).split())
    is_whole = len(line) <= length and not text[4 * length :].strip()
    return line if is_whole else cut_at_a_word(line[: length - 1], following=line[length - 1 : length])


def cut_at_a_word(start: str, following: str = "") -> str:
    """The start of a text with an ellipsis, and without a last word that may be half of one."""
    words, space, last = start.rpartition(" ")
    is_dropped = space and following != " " and len(last) <= _LONGEST_WORD
    return (words if is_dropped else start).rstrip() + "…"
