"""What a thread has shown so far: its pages in chunks, and how much each name is in use."""

from collections import deque
from heapq import nlargest
from typing import NamedTuple

from cdbsh.analysis.context.planner.names import Names, names_in
from cdbsh.analysis.retrieval.chunks import line_chunks
from cdbsh.core.pages import Page

CHUNK_BYTES = 160
CHUNK_OVERHEAD = 20  # added to a chunk's size when it is valued, so that a scrap does not beat a passage
TRACKED_NAMES = 2000  # with the next, this bounds the work for a turn
TURN_PAGES = 24
WRITTEN_WEIGHT = 3  # a name that the person or the model wrote, against one that a tool printed
HALF_HEAT_CALLS = 3  # a name is half as hot this many calls after its last mention


class HistoryChunk(NamedTuple):
    page: int
    start: int  # in bytes
    size: int
    names: Names
    call: int | None  # in a result: the chunk that opens its call, and so says what this is part of

    @property
    def density(self) -> float:
        return len(self.names) / (self.size + CHUNK_OVERHEAD)


class NameUse(NamedTuple):
    """How one name has been used, and the two chunks that could show it."""

    weight: int
    last_call: int
    newest: int
    densest: int


class History:
    """Grows a page at a time, so nothing in it can depend on a later page. It keeps names, and no text."""

    def __init__(self) -> None:
        self.chunks: list[HistoryChunk] = []
        self.spans: dict[int, range] = {}  # each open page's chunks
        self.sealed: list[int] = []
        self.prompt: int | None = None  # the one in force
        self.turn: deque[int] = deque(maxlen=TURN_PAGES)  # the pages since the last answered calls, or the prompt
        self.usage: dict[bytes, NameUse] = {}
        self._calls = 0
        self._unanswered: list[int] = []

    def add(self, page: Page, body: bytes | None) -> None:
        """Take in the thread's next page. A sealed one has no body."""
        self._follow_turn(page)
        if body is None:
            self.sealed.append(page.number)
            return
        call = self.spans.get(page.partner) if page.kind == "result" and page.partner is not None else None
        first, start = len(self.chunks), 0
        for text in line_chunks(body, CHUNK_BYTES):
            self.chunks.append(
                HistoryChunk(
                    page=page.number, start=start, size=len(text), names=names_in(text), call=call[0] if call else None
                )
            )
            start += len(text)
        self.spans[page.number] = range(first, len(self.chunks))
        self._count_mentions(page)

    def size_of(self, page: int) -> int:
        span = self.spans.get(page)
        return self.chunks[span[-1]].start + self.chunks[span[-1]].size if span else 0

    def heat(self) -> dict[bytes, float]:
        """How likely each name is to be wanted next: more for each page that mentions it, less as it goes unused."""
        now = self._calls + HALF_HEAT_CALLS
        return {name: usage.weight / (now - usage.last_call) for name, usage in self.usage.items()}

    def _follow_turn(self, page: Page) -> None:
        if page.kind == "call":
            self._calls += 1
            self._unanswered.append(page.number)
        elif page.kind == "prompt":
            self.prompt = page.number
            self.turn.clear()
            self._unanswered.clear()
        elif page.kind == "result" and self._unanswered:
            self.turn = deque(self._unanswered, TURN_PAGES)
            self._unanswered.clear()
        self.turn.append(page.number)

    def _count_mentions(self, page: Page) -> None:
        weight = 1 if page.kind in ("result", "note") else WRITTEN_WEIGHT
        span = self.spans[page.number]
        for index in span:
            density = self.chunks[index].density
            for name in self.chunks[index].names:
                known = self.usage.get(name)
                if known is None:
                    self.usage[name] = NameUse(weight=weight, last_call=self._calls, newest=index, densest=index)
                    continue
                total = known.weight if known.newest in span else known.weight + weight
                densest = index if density >= self.chunks[known.densest].density else known.densest
                self.usage[name] = NameUse(weight=total, last_call=self._calls, newest=index, densest=densest)
        if len(self.usage) > 2 * TRACKED_NAMES:
            heat = self.heat()
            self.usage = {name: self.usage[name] for name in nlargest(TRACKED_NAMES, heat, key=heat.__getitem__)}
