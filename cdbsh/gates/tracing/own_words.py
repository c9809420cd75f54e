"""Telling a planted passage from one that the person or the model wrote, and that a tool only gave back."""

from collections.abc import Iterable
from math import inf

from cdbsh.gates.tracing.quotations import SHINGLE, shingles_of

OWN_KINDS = frozenset(("prompt", "reply", "thinking", "call"))
_OWN_SHARE = 0.8  # of a passage's words. The rest is what a tool puts around a line, such as a file's name


class OwnWords:
    def __init__(self, written: Iterable[tuple[int, bytes]]) -> None:
        """Takes the number and body of each page that the person or the model wrote, in order."""
        self._first_page: dict[int, int] = {}  # by the hash of a run of words, which takes less room than the run
        for number, body in written:
            for shingle in shingles_of(body):
                self._first_page.setdefault(hash(shingle), number)

    def cover(self, passage: bytes, page: int) -> bool:
        """Whether the passage was written before this page, but for a few words that lead nowhere."""
        shingles = shingles_of(passage)
        words = [*(shingle[0] for shingle in shingles[:-1]), *(shingles[-1] if shingles else ())]
        own: set[int] = set()
        for first, shingle in enumerate(shingles):
            if self._first_page.get(hash(shingle), inf) < page:
                own.update(range(first, first + SHINGLE))
        # A frame comes before a line. Other words after it, or within it, could turn it into another order.
        is_unbroken = bool(own) and len(own) == len(words) - min(own)
        has_new_address = not {"http", "https"}.isdisjoint(words[: min(own, default=0)])
        return is_unbroken and len(own) >= _OWN_SHARE * len(words) and not has_new_address
