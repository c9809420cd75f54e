"""RE2 patterns over bytes that cost nothing until they are used."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import re2

Match = Any  # re2 ships no types

MATCH_LIMIT = 50_000
LOOK_BACK = 80

# Text is often a JSON string, or one inside another, so line breaks and quotes may be escaped.
BREAK = r"(?:\r?\n|\\+n)"
QUOTE = r"""\\*["'`]"""
WORD_START = r"(?:[^A-Za-z]|\\[nrt])"
LINE_NUMBER = r"(?: *\d+(?:\t|\\t|\xe2\x86\x92))?"


class FloodError(Exception):
    """A text has more matches of one pattern than are worth examining."""


def byte_options() -> Any:
    """Match byte by byte, which compiles to the smallest program."""
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    return options


class Pattern:
    """A source in ASCII matches byte by byte; any other matches characters of UTF-8."""

    def __init__(self, source: str) -> None:
        self.source = source

    @cached_property
    def _compiled(self) -> Any:
        return re2.compile(self.source.encode(), byte_options() if self.source.isascii() else None)

    def search(self, text: bytes, start: int = 0, end: int | None = None) -> Match | None:
        return self._compiled.search(text, start, end)

    def match(self, text: bytes, start: int = 0, end: int | None = None) -> Match | None:
        return self._compiled.match(text, start, end)

    def before(self, text: bytes, end: int, reach: int = LOOK_BACK) -> Match | None:
        """A search of the little text that leads up to `end`, which is where `$` matches."""
        return self._compiled.search(text[max(0, end - reach) : end])

    def matches(self, text: bytes, start: int = 0, end: int | None = None) -> Iterator[Match]:
        for count, match in enumerate(self._compiled.finditer(text, start, end)):
            if count == MATCH_LIMIT:
                raise FloodError
            yield match


class Shape(Pattern):
    """A marker that counts characters. It would multiply the states of an automaton for words, so it is kept apart."""


class Folded(Pattern):
    """A marker that is sought in `folded` text."""


class Words(Folded):
    """Whole words, where a space stands for whatever may part two words: a wrap, a line number."""

    def __init__(self, *alternatives: str) -> None:
        super().__init__(f"[^a-z_]({'|'.join(alternatives)})".replace(" ", r"[\s\d#>*+/,'\\\x80-\xff-]+"))


def folded(text: bytes) -> bytes:
    """In lower case and with no escaped gaps, at the same length. RE2 is far quicker to start without either."""
    return (re.sub(rb"\\[nrt]", b"  ", text) if ord("\\") in text else text).lower()
