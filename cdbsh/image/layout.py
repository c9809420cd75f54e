"""Turning a reader's events into the rows of a page table."""

import heapq
from binascii import a2b_base64
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from math import inf
from typing import Any

import msgpack

from cdbsh.core.events import About, Compacted, Entry, Event, Rewind, Skipped, Spawn, Usage
from cdbsh.core.pages import Compaction, Kind, Page, Thread, Turn
from cdbsh.core.pictures import picture_type
from cdbsh.core.text import encode, one_line
from cdbsh.image.swap import SwapWriter

PREVIEW_LENGTH = 110  # of a label that is only the start of a text

# A Page's fields in a list, so that they can still change. Until it is numbered, its entry's id stands first.
Draft = list[Any]
NUMBER, KIND, THREAD, TIME, TOOL, CALL_ID, PARTNER, ACTION, REWOUND = map(
    Page._fields.index, ("number", "kind", "thread", "time", "tool", "call_id", "partner", "action", "rewound")
)
Mark = Usage | Compacted | Rewind


class Layout:
    """Stores bodies as they stream past, and keeps only their rows. `finish` puts the rows in order."""

    def __init__(self, swap: SwapWriter, screen: Callable[[bytes, Kind, bytes], None]) -> None:
        self._put = swap.put
        self._screen = screen
        self._pack = msgpack.Packer(unicode_errors="surrogatepass").pack
        self._steps: list[Draft | Mark] = []
        self._apart: dict[str, list[Draft | Mark]] = {}
        self._usage: dict[tuple[str, str], Usage] = {}
        self._spawns: dict[str, str] = {}
        self.about = About()
        self.skipped: Counter[str] = Counter()

    def add_all(self, events: Iterable[Event]) -> None:
        for event in events:
            if isinstance(event, Entry):
                self._apart.get(event.thread, self._steps).append(self._draft(event))
            elif isinstance(event, Usage):
                if (turn := (event.thread, event.id)) not in self._usage:
                    self._apart.get(event.thread, self._steps).append(event)
                self._usage[turn] = event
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

    def _draft(self, entry: Entry) -> Draft:
        kind, text, thread, time, id, tool, call_id, label, action, paths, facts, pictures, error, unseen, lead = entry
        text, digests = self._store_pictures(text, pictures) if pictures else (text, ())
        body = encode(text)
        digest = self._put(body)
        self._screen(digest, kind, body)
        label = "" if kind == "result" else one_line(label) if label else one_line(text, PREVIEW_LENGTH)
        packed_facts = self._put(self._pack(facts), cold=True) if facts else None
        return [
            id, kind, thread, time, digest, len(body), label, tool, call_id, None, action, paths,
            error, unseen, False, lead, digests, packed_facts,
        ]  # fmt: skip

    def _store_pictures(self, text: str, pictures: Iterable[str]) -> tuple[str, tuple[bytes, ...]]:
        """What only claims to be a picture joins the text, where the gate sees it."""
        texts, digests = [text] if text else [], []
        for picture in pictures:
            try:
                data = a2b_base64(picture)
            except ValueError:
                data = b""
            if picture_type(data):
                digests.append(self._put(data, cold=True))
            else:
                texts.append(picture)
        return "\n".join(texts), tuple(digests)

    def finish(self) -> tuple[list[Page], list[Turn], list[Compaction], list[Thread]]:
        steps = heapq.merge(self._steps, *self._apart.values(), key=_time) if self._apart else self._steps
        drafts, ids, marks = _number(steps)
        calls, last = _pair(drafts), len(drafts) - 1
        turns = [
            Turn._make((min(number, last), *self._usage[mark.thread, mark.id][1:]))
            for number, mark in marks
            if isinstance(mark, Usage)
        ]
        by_id = _by_entry(drafts, ids) if len(turns) < len(marks) else {}
        compactions = []
        for number, mark in marks:
            if isinstance(mark, Compacted):
                kept = tuple(page for entry_id in mark.kept for page in by_id.get((mark.thread, entry_id), ()))
                results = (calls[call_id][PARTNER] for call_id in mark.trimmed or () if call_id in calls)
                trimmed = None if mark.trimmed is None else tuple(page for page in results if page is not None)
                compactions.append(Compaction(min(number, last), *mark[:3], trimmed, kept))
            elif isinstance(mark, Rewind):
                for draft in drafts[by_id.get((mark.thread, mark.id), [number])[0] : number]:
                    draft[REWOUND] |= draft[THREAD] == mark.thread
        present = {draft[THREAD] for draft in drafts} if self._spawns else set()
        threads = [
            Thread(thread, calls[call_id][NUMBER] if call_id in calls else None)
            for thread, call_id in self._spawns.items()
            if thread in present
        ]
        return list(map(Page._make, drafts)), turns, compactions, threads


def _time(step: Draft | Mark) -> float:
    return (step[TIME] if isinstance(step, list) else step.time if isinstance(step, Usage) else None) or -inf


def _number(steps: Iterable[Draft | Mark]) -> tuple[list[Draft], list[str], list[tuple[int, Mark]]]:
    """The pages, their entries' ids, and each mark with the next page of its thread."""
    drafts: list[Draft] = []
    ids: list[str] = []
    marks: list[tuple[int, Mark]] = []
    waiting: dict[str, list[Mark]] = {}
    for step in steps:
        if isinstance(step, list):
            ids.append(step[NUMBER])
            step[NUMBER] = number = len(drafts)
            drafts.append(step)
            for mark in waiting.pop(step[THREAD], ()):
                marks.append((number, mark))
        else:
            waiting.setdefault(step.thread, []).append(step)
    return drafts, ids, marks + [(len(drafts), mark) for rest in waiting.values() for mark in rest]


def _pair(drafts: list[Draft]) -> dict[str, Draft]:
    """Tie each result to the latest call with its id, or failing that to the first that follows. Gives the calls."""
    tied = [draft for draft in drafts if draft[CALL_ID]]
    calls = {draft[CALL_ID]: draft for draft in reversed(tied) if draft[KIND] == "call"}
    for draft in tied:
        if draft[KIND] == "call":
            calls[draft[CALL_ID]] = draft
        elif draft[KIND] == "result" and (call := calls.get(draft[CALL_ID])):
            draft[PARTNER], draft[TOOL], draft[ACTION] = call[NUMBER], call[TOOL], call[ACTION]
            if call[PARTNER] is None:
                call[PARTNER] = draft[NUMBER]
    return calls


def _by_entry(drafts: list[Draft], ids: list[str]) -> dict[tuple[str, str], list[int]]:
    numbers = defaultdict(list)
    for draft, entry_id in zip(drafts, ids, strict=True):
        numbers[draft[THREAD], entry_id].append(draft[NUMBER])
    return numbers
