"""The usual ways to decide what stays in a context, which the planner is measured against."""

from collections import Counter, deque
from collections.abc import Container, Iterable
from typing import NamedTuple

from cdbsh.core.pages import TOKEN_BYTES, Compaction, Page

UNMASKED_RESULTS = 10
NEWEST_PAGES = 256  # how far back to look for pages that fit, which bounds the work for a turn


class Context(NamedTuple):
    size: int
    names: Container[bytes]


class Everything:
    """Keeps every page. Its subclasses drop some."""

    def __init__(self) -> None:
        self._pages: dict[int, tuple[int, set[bytes]]] = {}
        self._holders: Counter[bytes] = Counter()
        self._size = 0

    def add(self, page: Page, size: int, names: set[bytes]) -> None:
        self._pages[page.number] = size, names
        self._holders.update(names)
        self._size += size

    def context(self) -> Context:
        return Context(self._size, self._holders)

    def _drop(self, numbers: Iterable[int]) -> None:
        for number in numbers:
            size, names = self._pages.pop(number, (0, set()))
            self._size -= size
            for name in names:
                self._holders[name] -= 1
                if not self._holders[name]:
                    del self._holders[name]


class Masking(Everything):
    """Keeps all but the older results."""

    def __init__(self) -> None:
        super().__init__()
        self._results: deque[int] = deque()

    def add(self, page: Page, size: int, names: set[bytes]) -> None:
        super().add(page, size, names)
        if page.kind == "result":
            self._results.append(page.number)
            if len(self._results) > UNMASKED_RESULTS:
                self._drop([self._results.popleft()])


class Recorded(Everything):
    """Drops what the session's own compactions dropped."""

    def __init__(self, compactions: Iterable[Compaction]) -> None:
        super().__init__()
        self._coming = deque(compactions)

    def compact_before(self, page: Page) -> bool:
        """Carry out the compactions that are due, and say whether there were any."""
        compacted = False
        while self._coming and self._coming[0].page <= page.number:
            compaction, compacted = self._coming.popleft(), True
            self._drop(compaction.drops(self._pages.keys()))
        return compacted


class Newest:
    """Keeps whole pages from the newest back, passing over any that does not fit."""

    def __init__(self, budget: int) -> None:
        self._room = budget * TOKEN_BYTES
        self._pages: deque[tuple[int, set[bytes]]] = deque(maxlen=NEWEST_PAGES)

    def add(self, page: Page, size: int, names: set[bytes]) -> None:
        self._pages.appendleft((size, names))

    def context(self) -> Context:
        total = 0
        held: set[bytes] = set()
        for size, names in self._pages:
            if total + size <= self._room:
                total += size
                held |= names
        return Context(total, held)
