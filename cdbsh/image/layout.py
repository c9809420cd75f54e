"""Turning a reader's events into the rows of a page table."""

import heapq
from binascii import a2b_base64
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from math import inf

import msgpack

from cdbsh.core.events import About, Compacted, Entry, Event, Rewind, Skipped, Spawn, Usage
from cdbsh.core.pages import Compaction, Kind, Page, Thread, Turn
from cdbsh.core.pictures import picture_type
from cdbsh.core.text import encode, one_line
from cdbsh.image.swap import SwapWriter

Step = tuple[Page, str] | Usage | Compacted | Rewind  # a page goes with its entry's id


class Layout:
    """Stores bodies as they stream past, and keeps only their rows. `finish` puts the rows in order."""

    def __init__(self, swap: SwapWriter, screen: Callable[[bytes, Kind, bytes], None]) -> None:
        self._put = swap.put
        self._screen = screen
        self._steps: list[Step] = []
        self._apart: dict[str, list[Step]] = {}
        self._usage: dict[tuple[str, str], Usage] = {}
        self._spawns: dict[str, str] = {}
        self.about = About()
        self.skipped: Counter[str] = Counter()

    def add_all(self, events: Iterable[Event]) -> None:
        for event in events:
            if isinstance(event, Entry):
                self._apart.get(event.thread, self._steps).append((self._page(event), event.id))
            elif isinstance(event, Usage):
                if (event.thread, event.id) not in self._usage:
                    self._apart.get(event.thread, self._steps).append(event)
                self._usage[event.thread, event.id] = event
            elif isinstance(event, Spawn):
                self._spawns[event.thread] = event.call_id or self._spawns.get(event.thread, "")
                if event.apart:
                    self._apart.setdefault(event.thread, [])
            elif isinstance(event, About):
                known = About(*(first or later for first, later in zip(self.about, event, strict=True)))
                self.about = known._replace(title=event.title or known.title)
            elif isinstance(event, Skipped):
                self.skipped[one_line(event.type, 60)] += 1
            else:
                self._apart.get(event.thread, self._steps).append(event)

    def _page(self, entry: Entry) -> Page:
        kind, text, thread, time, _, tool, call_id, label, action, paths, facts, pictures, error, unseen, preamble = (
            entry
        )
        text, digests = self._store_pictures(text, pictures) if pictures else (text, ())
        body = encode(text)
        digest = self._put(body)
        self._screen(digest, kind, body)
        label = "" if kind == "result" else one_line(label or text)
        stored_facts = self._put(msgpack.packb(facts, unicode_errors="surrogatepass"), True) if facts else None
        return Page(
            *(0, kind, thread, time, digest, len(body), label, tool, call_id, None, action, paths),
            *(error, unseen, False, preamble, digests, stored_facts),
        )

    def _store_pictures(self, text: str, pictures: Iterable[str]) -> tuple[str, tuple[bytes, ...]]:
        """What only claims to be a picture joins the text, where the gate sees it."""
        texts, digests = [text] if text else [], []
        for picture in pictures:
            try:
                data = a2b_base64(picture)
            except ValueError:
                data = b""
            if picture_type(data):
                digests.append(self._put(data, True))
            else:
                texts.append(picture)
        return "\n".join(texts), tuple(digests)

    def finish(self) -> tuple[list[Page], list[Turn], list[Compaction], list[Thread]]:
        steps = heapq.merge(self._steps, *self._apart.values(), key=_time) if self._apart else self._steps
        pages, ids, marks = _number(steps)
        _pair(pages)
        by_id: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
        for page, entry_id in zip(pages, ids, strict=True) if any(not isinstance(m, Usage) for _, m in marks) else ():
            by_id[page.thread, entry_id].append(page.number)
        calls = {page.call_id: page for page in pages if page.kind == "call" and page.call_id}
        turns, compactions, last = [], [], len(pages) - 1
        for number, mark in marks:
            if isinstance(mark, Usage):
                turns.append(Turn(min(number, last), *self._usage[mark.thread, mark.id][1:]))
            elif isinstance(mark, Compacted):
                kept = tuple(page for entry_id in mark.kept for page in by_id[mark.thread, entry_id])
                results = (calls[call_id].partner for call_id in mark.trimmed or () if call_id in calls)
                trimmed = None if mark.trimmed is None else tuple(page for page in results if page is not None)
                compactions.append(Compaction(min(number, last), *mark[:3], trimmed, kept))
            else:
                _abandon(pages, min(by_id[mark.thread, mark.id], default=number), number, mark.thread)
        present = {page.thread for page in pages}
        threads = [
            Thread(thread, calls[call_id].number if call_id in calls else None)
            for thread, call_id in self._spawns.items()
            if thread in present
        ]
        return pages, turns, compactions, threads


def _time(step: Step) -> float:
    if isinstance(step, Compacted | Rewind):
        return -inf
    return (step.time if isinstance(step, Usage) else step[0].time) or -inf


def _number(steps: Iterable[Step]) -> tuple[list[Page], list[str], list[tuple[int, Usage | Compacted | Rewind]]]:
    """The pages, their entries' ids, and each mark with the next page of its thread."""
    pages: list[Page] = []
    ids: list[str] = []
    marks: list[tuple[int, Usage | Compacted | Rewind]] = []
    waiting: dict[str, list[Usage | Compacted | Rewind]] = {}
    for step in steps:
        if isinstance(step, (Usage, Compacted, Rewind)):
            waiting.setdefault(step.thread, []).append(step)
            continue
        page, entry_id = step
        if page.thread in waiting:
            marks += [(len(pages), mark) for mark in waiting.pop(page.thread)]
        pages.append(Page(len(pages), *page[1:]))
        ids.append(entry_id)
    return pages, ids, marks + [(len(pages), mark) for rest in waiting.values() for mark in rest]


def _pair(pages: list[Page]) -> None:
    """Tie each result to the latest call with its id, or failing that to the first that follows."""
    tied = [page for page in pages if page.call_id and page.kind in ("call", "result")]
    calls = {page.call_id: page for page in reversed(tied) if page.kind == "call"}
    for page in tied:
        if page.kind == "call":
            calls[page.call_id] = page
        elif call := calls.get(page.call_id):
            pages[page.number] = page._replace(partner=call.number, tool=call.tool, action=call.action)
            if pages[call.number].partner is None:
                pages[call.number] = call._replace(partner=page.number)


def _abandon(pages: list[Page], start: int, end: int, thread: str) -> None:
    for page in pages[start:end]:
        if page.thread == thread and not page.rewound:
            pages[page.number] = page._replace(rewound=True)
