"""The ways to decide what stays in a context, as a replay runs them: the usual ones, and the planner's."""

from collections import OrderedDict, deque
from collections.abc import Collection, Sequence
from itertools import takewhile

from cdbsh.analysis.context.planner.cuts import Resident
from cdbsh.analysis.context.planner.items import ContextItem
from cdbsh.core.pages import Compaction

UNMASKED_RESULTS = 10


class Everything:
    """Keeps every page. Its subclasses drop some. Sizes are in bytes."""

    def __init__(self) -> None:
        self.size = 0
        self.cached = 0  # how much of the context's start is as the last request had it
        self._sizes: OrderedDict[int, int] = OrderedDict()

    def add(self, item: ContextItem) -> None:
        self._sizes[item.number] = len(item.body)
        self.size += len(item.body)

    def holds(self, page: int, part: bytes) -> bool:
        """Whether it has this name or line of a page."""
        return page in self._sizes

    def holds_any(self, pages: Sequence[int], part: bytes) -> bool:
        """The pages are in order."""
        for page in reversed(pages):
            if self.holds(page, part):
                return True
            if page < self._oldest:
                break
        return False

    @property
    def _oldest(self) -> int:
        return next(iter(self._sizes), 0)

    def compact(self, compaction: Compaction) -> None:
        """The session's own, which most policies would have made needless."""

    def prepare(self) -> None:
        """A request is about to be sent."""

    def _drop(self, numbers: Collection[int]) -> None:
        if not numbers:
            return
        first = min(numbers)
        if first == self._oldest:
            self.cached = 0
        else:
            from_first = takewhile(lambda number: number >= first, reversed(self._sizes))
            self.cached = min(self.cached, self.size - sum(self._sizes[number] for number in from_first))
        for number in numbers:
            self.size -= self._sizes.pop(number)


class Masking(Everything):
    """Keeps all but the older results."""

    def __init__(self) -> None:
        super().__init__()
        self._results: deque[int] = deque()

    def add(self, item: ContextItem) -> None:
        super().add(item)
        if item.kind == "result":
            self._results.append(item.number)
            if len(self._results) > UNMASKED_RESULTS:
                self._drop([self._results.popleft()])


class Recorded(Everything):
    """Drops what the session's own compactions dropped."""

    def compact(self, compaction: Compaction) -> None:
        self._drop(compaction.drops(self._sizes.keys()))


class Newest(Everything):
    """Whenever it passes the budget, drops the oldest pages until at most `kept` is left."""

    def __init__(self, budget: int, kept: int) -> None:
        super().__init__()
        self._budget, self._kept = budget, kept

    def prepare(self) -> None:
        if self.size > self._budget:
            self.cached = 0
            while self.size > self._kept:
                self.size -= self._sizes.popitem(last=False)[1]


class Planned(Everything):
    """Makes the gateway's cuts. As under the hook, the agent compacts only when they no longer hold the budget."""

    def __init__(self, budget: int) -> None:
        super().__init__()
        self._budget = budget
        self._resident = Resident()
        self._is_summary_needless = False
        self._shortened: dict[int, set[bytes]] = {}  # the names and lines that are left of each such page
        self.cuts = 0

    def add(self, item: ContextItem) -> None:
        if item.kind == "thinking":
            self._resident.add_signed_thinking(len(item.body))
        elif item.kind == "summary" and self._is_summary_needless:
            return
        else:
            self._resident.add(item)
        self._sizes[item.number] = item.size
        self.size = self._resident.size

    def holds(self, page: int, part: bytes) -> bool:
        return part in self._shortened[page] if page in self._shortened else page in self._sizes

    def compact(self, compaction: Compaction) -> None:
        self._is_summary_needless = self.cuts > 0 and self._resident.can_fit(self._budget)
        if not self._is_summary_needless:
            self._resident.drop(compaction.drops(self._sizes.keys()))
            self._take_stock()

    def prepare(self) -> None:
        if self._resident.needs_cut(self._budget):
            self._resident.cut(self._budget)
            self.cuts += 1
            self._take_stock()

    def _take_stock(self) -> None:
        self._sizes = OrderedDict((item.number, item.size) for item in self._resident)
        self._shortened = {item.number: item.contents for item in self._resident if item.spans is not None}
        self.size, self.cached = self._resident.size, 0
