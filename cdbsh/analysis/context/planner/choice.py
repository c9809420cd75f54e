"""Spending a budget on a history's chunks."""

from collections.abc import Collection, Iterable
from heapq import heapify, heappop, heappush

from cdbsh.analysis.context.planner.history import CHUNK_BYTES, CHUNK_OVERHEAD, History
from cdbsh.core.pages import TOKEN_BYTES


class Choice:
    """The chunks to hold, chosen in this order:

    1. The prompt in force and the pinned pages, whole. If they overflow the budget, they are cut to half of it.
    2. The newest turn, in up to half of what is left.
    3. The text that leads up to it, until the two fill a quarter of what was left.
    4. The passages that bring in the most heat for their size.
    5. More of the text that leads up, in any room that remains.
    """

    def __init__(self, history: History, budget: int, pins: Collection[int] = ()) -> None:
        self._history = history
        self._room = budget * TOKEN_BYTES
        self.chunks: set[int] = set()
        self.names: set[bytes] = set()
        self.size = 0
        self.required = sorted(page for page in {history.prompt, *pins} if page is not None and page in history.spans)
        self.overflow = max(sum(map(history.size_of, self.required)) - self._room, 0)

        self._share(self.required, self._room // 2 if self.overflow else self._room)
        fixed, free = self.size, self._room - self.size
        self._share([page for page in history.turn if page not in self.required], fixed + free // 2)
        self._take_newest(fixed + free // 4)
        self._take_hottest()
        self._take_newest(self._room)

    def _take(self, index: int, limit: int) -> bool:
        """Hold a chunk, unless that would bring the size over `limit`."""
        if index in self.chunks:
            return True
        chunk = self._history.chunks[index]
        if self.size + chunk.size > limit:
            return False
        self.chunks.add(index)
        self.names.update(chunk.names)
        self.size += chunk.size
        return True

    def _take_run(self, indices: Iterable[int], limit: int) -> None:
        for index in indices:
            if not self._take(index, limit):
                return

    def _share(self, pages: list[int], limit: int) -> None:
        """Small pages stay whole. The large ones divide the rest evenly, and each keeps its two ends."""
        for done, page in enumerate(sorted(pages, key=self._history.size_of)):
            span = self._history.spans.get(page, range(0))
            start, share = self.size, (limit - self.size) // (len(pages) - done)
            self._take_run(span, start + share * 2 // 3)
            self._take_run(span[:1], start + share)
            self._take_run(reversed(span), start + share)

    def _take_newest(self, limit: int) -> None:
        self._take_run(reversed(range(len(self._history.chunks))), limit)

    def _take_hottest(self) -> None:
        """Greedy weighted cover. A chunk's worth only falls as others are held, so it is checked when it comes up."""
        history = self._history
        heat = history.heat()
        wanted = heat.keys() - self.names
        heat.update(dict.fromkeys(self.names, 0.0))

        def worth(index: int) -> float:
            chunk = history.chunks[index]
            return sum([heat.get(name, 0.0) for name in chunk.names]) / (chunk.size + CHUNK_OVERHEAD)

        usages = [history.usage[name] for name in wanted]
        candidates = {usage.newest for usage in usages} | {usage.densest for usage in usages}
        queue = [(-worth(index), index) for index in candidates]
        heapify(queue)
        while queue and self._room - self.size >= CHUNK_BYTES // 2:
            promised, index = heappop(queue)
            if 0 < (actual := worth(index)) < -promised:
                heappush(queue, (-actual, index))
            elif actual:
                heat.update(dict.fromkeys(self._take_passage(index), 0.0))

    def _take_passage(self, index: int) -> list[bytes]:
        """Hold a chunk with the opening of the call that it answers, or neither. Gives the names in them."""
        chunks = self._history.chunks
        parts = [part for part in (chunks[index].call, index) if part is not None and part not in self.chunks]
        if self.size + sum(chunks[part].size for part in parts) > self._room:
            return []
        self._take_run(parts, self._room)
        return [name for part in parts for name in chunks[part].names]
