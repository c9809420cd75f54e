"""Which page a string of a transcript is a copy of, in any agent's format.

Every format ties a result to its call by an id, and keeps its duplicates of that result near the id.
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from hashlib import sha256

from cdbsh.core.pages import Page
from cdbsh.image.records.leaves import is_id
from cdbsh.image.records.nodes import Node
from cdbsh.text.encoding import encode

SHARED_WORDS = 0.7
ID_DEPTH = 4  # how far below a record its call's id may lie

_INPUT_KEYS = frozenset({b"input", b"args", b"arguments", b"action", b"operation"})


class PageFinder:
    """Finds the copies of the pages in `wanted`, which gives the text of each."""

    def __init__(self, pages: Sequence[Page], wanted: Mapping[int, bytes]) -> None:
        self._wanted = wanted
        self._by_call: defaultdict[bytes, list[Page]] = defaultdict(list)
        self._by_digest: defaultdict[bytes, list[Page]] = defaultdict(list)
        for page in pages:
            self._by_digest[page.digest].append(page)
            if page.call_id:
                self._by_call[encode(page.call_id)].append(page)
        self._record: Node | None = None
        self._id_in = cache(self._find_id_in)  # for that record
        self._words_of = lru_cache(maxsize=16)(lambda number: _words(wanted[number]))

    def page_of(self, leaf: Node) -> Page | None:
        same = self._by_digest.get(sha256(leaf.text).digest(), [])
        tie, is_input = self._tie(leaf)
        # A record that only names its parent call may hold a page of that call's subagent.
        if tie is None or (same and tie.key.startswith(b"parent")):
            return same[0] if same and all(page.number in self._wanted for page in same) else None
        tied = self._by_call[tie.text]
        if is_input:
            return next((page for page in tied if page.kind == "call" and page.number in self._wanted), None)
        if exact := [page for page in same if page.call_id == tied[0].call_id]:
            return exact[0] if all(page.number in self._wanted for page in exact) else None
        return next((page for page in tied if page.number in self._wanted and self._resembles(leaf.text, page)), None)

    def _tie(self, leaf: Node) -> tuple[Node | None, bool]:
        """The id of the call that a leaf goes with, and whether the leaf is in that call's input."""
        lineage, is_input = list(leaf.lineage()), False
        if lineage[-1] is not self._record:
            self._record = lineage[-1]
            self._id_in.cache_clear()
        for node in lineage:
            if found := self._id_in(node, ID_DEPTH) if node.children else None:
                # What merely shares a list with a result is another block of the message.
                return (found if node.form == "object" else None), is_input
            is_input |= node.key in _INPUT_KEYS
        return None, False

    def _find_id_in(self, container: Node, depth: int) -> Node | None:
        """The one call that a container is about: by an id of its own, or else by one in its content."""
        own = [child for child in container.children if child.text in self._by_call and is_id(child)]
        if own:
            return min(own, key=lambda child: child.key.startswith(b"parent"))
        inner = (child for child in container.children if child.form == "object" or child.key == b"content")
        found = {tie.text: tie for child in inner if depth and (tie := self._id_in(child, depth - 1))}
        return found.popitem()[1] if len(found) == 1 else None

    def _resembles(self, text: bytes, page: Page) -> bool:
        """A duplicate may lack the line numbers or the header, be one block of several, or be the uncut output."""
        words, its_words = _words(text), self._words_of(page.number)
        if not words or not its_words:
            return text in self._wanted[page.number]
        fewest = len(words) if page.kind == "call" else min(len(words), len(its_words))
        return len(words & its_words) >= SHARED_WORDS * fewest


def _words(text: bytes) -> frozenset[str]:
    distinct = b" ".join(set(text.split()))  # far less for the pattern to read
    return frozenset(re.findall(r"[^\W\d]+", distinct.decode(errors="replace")))
