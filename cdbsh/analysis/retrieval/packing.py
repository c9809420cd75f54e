"""Filling a budget with a few full slices, grown from the best chunks."""

import re

from cdbsh.core.ranking import Chunk
from cdbsh.text.words import spaced

SLICE_BYTES = 400  # a budget has room for one slice for each so many bytes
FEWEST_SLICES = 4  # however small it is
GAP_BYTES = 160  # chunks this close are joined, with what lies between them
FIRST_SCREEN_BYTES, FULL_BYTES = 1000, 300  # once that screen is filled, a slice on it that is this full stops growing

_LINE_NUMBER = re.compile(rb"\n *(\d+)(?:\t|\xe2\x86\x92|[:-])")


class Excerpt:
    """A slice while it grows."""

    def __init__(self, chunk: Chunk, on_first_screen: bool) -> None:
        self.session, self.page, self.start, self.end = chunk.session, chunk.page, chunk.start, chunk.end
        self.on_first_screen = on_first_screen

    @property
    def size(self) -> int:
        return self.end - self.start

    def overlaps(self, start: int, end: int) -> bool:
        return self.start < end and start < self.end


class Packing:
    """Is offered chunks, best first. Its excerpts are in the order of their best chunks."""

    def __init__(self, size: int, repeats: "Repeats") -> None:
        self.room = size
        self.excerpts: list[Excerpt] = []
        self._size = size
        self._repeats = repeats
        self._most = max(size // SLICE_BYTES, FEWEST_SLICES)
        self._by_page: dict[tuple[int, int], list[Excerpt]] = {}

    def offer(self, chunk: Chunk) -> bool:
        """Whether that is the end of it, since it is now shown or is a repeat."""
        on_page = self._by_page.setdefault((chunk.session, chunk.page.number), [])
        start, end = chunk.start, chunk.end
        near = [one for one in on_page if one.overlaps(start - GAP_BYTES, end + GAP_BYTES)]
        if near and (any(one.overlaps(start, end) for one in near) or self._join(chunk, near, on_page)):
            return True
        if len(self.excerpts) == self._most or len(chunk.body) > self.room:
            return False
        if self._repeats.is_new(chunk.body):
            on_page.append(Excerpt(chunk, on_first_screen=self._first_screen_has_room))
            self.excerpts.append(on_page[-1])
            self.room -= len(chunk.body)
        return True

    @property
    def _first_screen_has_room(self) -> bool:
        return self._size - self.room < FIRST_SCREEN_BYTES

    def _may_grow(self, excerpt: Excerpt) -> bool:
        """A weak neighbour of the best slice must not push the second best off the screen."""
        return self._first_screen_has_room or not excerpt.on_first_screen or excerpt.size < FULL_BYTES

    def _join(self, chunk: Chunk, near: list[Excerpt], on_page: list[Excerpt]) -> bool:
        """Make one excerpt of the chunk and those near it that may grow, if there is room."""
        near = list(filter(self._may_grow, near))
        if not near:
            return False
        start, end = min(chunk.start, *(one.start for one in near)), max(chunk.end, *(one.end for one in near))
        growth = end - start - sum(one.size for one in near)
        if growth > self.room:
            return False
        self._repeats.add(chunk.body)
        self.room -= growth
        best, *others = near
        best.start, best.end = start, end
        for other in others:
            on_page.remove(other)
            self.excerpts.remove(other)
        return True


class Repeats:
    """A file read twice comes with other line numbers, so a chunk is a repeat if a shown one has all its words."""

    def __init__(self) -> None:
        self._shown: list[set[bytes]] = []
        self._words_shown: set[bytes] = set()

    def is_new(self, text: bytes) -> bool:
        words = _words(text)
        if words <= self._words_shown and any(map(words.issubset, self._shown)):
            return False
        self.add(text)
        return True

    def add(self, text: bytes) -> None:
        self._shown.append(_words(text))
        self._words_shown |= self._shown[-1]


def _words(text: bytes) -> set[bytes]:
    return set(spaced(text).split()).difference(_LINE_NUMBER.findall(b"\n" + text))
