"""RE2 patterns over bytes that cost nothing until they are used."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import re2

Match = Any  # re2 ships no types

MATCH_LIMIT = 50_000
LOOK_BACK = 80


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

    def before(self, text: bytes, end: int) -> Match | None:
        """A search of the little text that leads up to `end`, which is where `$` matches."""
        return self._compiled.search(text[max(0, end - LOOK_BACK) : end])

    def matches(self, text: bytes, start: int = 0, end: int | None = None) -> Iterator[Match]:
        for count, match in enumerate(self._compiled.finditer(text, start, end)):
            if count == MATCH_LIMIT:
                raise FloodError
            yield match
