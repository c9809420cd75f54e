"""A page table in the making, and how it is finished once all its events have come."""

import heapq
from bisect import bisect_left
from collections import defaultdict
from functools import cached_property
from math import inf
from operator import attrgetter

import msgspec

from cdbsh.core.events import About, Compacted, Rewind
from cdbsh.core.pages import Compaction, Page, Thread, Turn


class TableDraft(msgspec.Struct, kw_only=True):
    """Plain data, which a bookmark saves. Pages are numbered as they came, and the rest is placed by that count."""

    pages: list[Page] = []
    turns: list[Turn] = []
    compactions: list[tuple[int, Compacted]] = []
    rewinds: list[tuple[int, Rewind]] = []
    entry_ids: list[str] = []  # one for each page
    calls: dict[str, int] = {}  # the latest with each id
    early_results: dict[str, list[int]] = {}  # by the id of a call that has not come
    turn_places: dict[str, dict[str, int]] = {}  # in `turns`, by thread and response
    spawns: dict[str, str] = {}  # the id of the call that started each thread
    apart: dict[str, int] = {}  # from which page on a thread comes from a file of its own
    skipped: dict[str, int] = {}
    about: About = About()


class Timeline:
    """A draft's rows in their final order. The draft stays as it is, and so does each row that needs no change."""

    def __init__(self, draft: TableDraft) -> None:
        self._draft = draft
        self._order = self._merged_by_time()  # the draft's numbers
        self._final = dict(zip(self._order, range(len(self._order)), strict=True))  # by the draft's number

    def pages(self) -> list[Page]:
        pages = list(self._draft.pages)
        for number in self._rewound():
            pages[number] = pages[number]._replace(rewound=True)
        return [self._renumbered(pages[number]) for number in self._order] if self._draft.apart else pages

    def turns(self) -> list[Turn]:
        turns = [_moved(turn, self._next_page(turn.page, turn.thread)) for turn in self._draft.turns]
        turns.sort(key=attrgetter("page"))
        last = len(self._order) - 1
        return [_moved(turn, last) if turn.page > last else turn for turn in turns]

    def compactions(self) -> list[Compaction]:
        rows = [self._compaction(count, mark) for count, mark in self._draft.compactions]
        return sorted(rows, key=attrgetter("page"))

    def threads(self) -> list[Thread]:
        calls = self._draft.calls
        return [
            Thread(thread, self._final[calls[call_id]] if call_id in calls else None)
            for thread, call_id in self._draft.spawns.items()
            if thread in self._by_thread
        ]

    def _merged_by_time(self) -> list[int]:
        """Each file's pages keep their order."""
        pages, apart = self._draft.pages, self._draft.apart
        if not apart:
            return list(range(len(pages)))
        main: list[Page] = []
        others: dict[str, list[Page]] = {thread: [] for thread in apart}
        for page in pages:
            is_apart = page.thread in apart and page.number >= apart[page.thread]
            (others[page.thread] if is_apart else main).append(page)
        return [page.number for page in heapq.merge(main, *others.values(), key=lambda page: page.time or -inf)]

    def _renumbered(self, page: Page) -> Page:
        number, partner = self._final[page.number], None if page.partner is None else self._final[page.partner]
        is_same = number == page.number and partner == page.partner
        return page if is_same else page._replace(number=number, partner=partner)

    def _next_page(self, count: int, thread: str) -> int:
        """The thread's first page after so many had come, by its final number. Past the end if there is none."""
        pages = self._draft.pages
        if count < len(pages) and pages[count].thread == thread:
            return self._final[count]
        own = self._by_thread.get(thread, [])
        place = bisect_left(own, count)
        return self._final[own[place]] if place < len(own) else len(pages)

    def _rewound(self) -> set[int]:
        rewound: set[int] = set()
        for count, mark in self._draft.rewinds:
            if numbers := self._by_entry.get((mark.thread, mark.id)):
                own = self._by_thread[mark.thread]
                rewound.update(own[bisect_left(own, numbers[0]) : bisect_left(own, count)])
        return rewound

    def _compaction(self, count: int, mark: Compacted) -> Compaction:
        pages, calls, trimmed = self._draft.pages, self._draft.calls, None
        if mark.trimmed is not None:
            results = (pages[calls[call_id]].partner for call_id in mark.trimmed if call_id in calls)
            trimmed = tuple(self._final[result] for result in results if result is not None)
        kept = (number for entry_id in mark.kept for number in self._by_entry.get((mark.thread, entry_id), ()))
        return Compaction(
            page=min(self._next_page(count, mark.thread), len(pages) - 1),
            thread=mark.thread,
            trigger=mark.trigger,
            tokens_before=mark.tokens_before,
            trimmed=trimmed,
            kept=tuple(self._final[number] for number in kept),
        )

    @cached_property
    def _by_thread(self) -> dict[str, list[int]]:
        numbers = defaultdict(list)
        for page in self._draft.pages:
            numbers[page.thread].append(page.number)
        return numbers

    @cached_property
    def _by_entry(self) -> dict[tuple[str, str], list[int]]:
        numbers = defaultdict(list)
        for page, entry_id in zip(self._draft.pages, self._draft.entry_ids, strict=True):
            numbers[page.thread, entry_id].append(page.number)
        return numbers


def _moved(turn: Turn, page: int) -> Turn:
    return turn if turn.page == page else turn._replace(page=page)
