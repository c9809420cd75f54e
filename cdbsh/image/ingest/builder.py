"""Turning a reader's events into the rows of a page table."""

import heapq
from binascii import a2b_base64
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from math import inf

import msgpack

from cdbsh.core.events import About, Compacted, Entry, Event, Rewind, Skipped, Spawn, Usage
from cdbsh.core.pages import Compaction, Kind, Page, Thread, Turn
from cdbsh.image.format.swap import SwapWriter
from cdbsh.text.display import one_line
from cdbsh.text.encoding import encode
from cdbsh.text.pictures import picture_type

PREVIEW_LENGTH = 110  # of a label that is only the start of a text


@dataclass(slots=True)
class PageDraft:
    """A page whose body is stored, with the fields that can be known only once all the pages are."""

    page: Page
    entry_id: str
    number: int = 0
    partner: "PageDraft | None" = None
    rewound: bool = False

    def finished(self) -> Page:
        call = self.partner.page if self.partner and self.page.kind == "result" else self.page
        partner = self.partner.number if self.partner else None
        return self.page._replace(
            number=self.number, partner=partner, tool=call.tool, action=call.action, rewound=self.rewound
        )


Mark = Usage | Compacted | Rewind  # what happens between two pages


@dataclass(frozen=True, kw_only=True)
class Rows:
    pages: list[Page]
    turns: list[Turn]
    compactions: list[Compaction]
    threads: list[Thread]


class TableBuilder:
    """Stores bodies as they stream past, and keeps only their rows. `finish` puts the rows in order."""

    def __init__(self, swap: SwapWriter, screen: Callable[[bytes, Kind, bytes], None]) -> None:
        self._swap = swap
        self._screen = screen
        self._pack = msgpack.Packer(unicode_errors="surrogatepass").pack
        self._steps: list[PageDraft | Mark] = []
        self._apart: dict[str, list[PageDraft | Mark]] = {}  # the steps of each thread that has a file of its own
        self._usage: dict[tuple[str, str], Usage] = {}  # the last, by thread and response
        self._spawns: dict[str, str] = {}  # the id of the call that started each thread
        self.about = About()
        self.skipped: Counter[str] = Counter()

    def add_all(self, events: Iterable[Event]) -> None:
        for event in events:
            if isinstance(event, Entry):
                self._steps_of(event.thread).append(self._draft(event))
            elif isinstance(event, Usage):
                if (event.thread, event.id) not in self._usage:
                    self._steps_of(event.thread).append(event)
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
                self._steps_of(event.thread).append(event)

    def finish(self) -> Rows:
        timeline = _Timeline(heapq.merge(self._steps, *self._apart.values(), key=_time))
        turns, compactions = [], []
        for number, mark in timeline.marks:
            if isinstance(mark, Usage):
                turns.append(timeline.turn(number, self._usage[mark.thread, mark.id]))
            elif isinstance(mark, Compacted):
                compactions.append(timeline.compaction(number, mark))
            else:
                timeline.rewind(number, mark)
        return Rows(
            pages=[draft.finished() for draft in timeline.drafts],
            turns=turns,
            compactions=compactions,
            threads=timeline.threads(self._spawns),
        )

    def _steps_of(self, thread: str) -> list[PageDraft | Mark]:
        return self._apart.get(thread, self._steps)

    def _draft(self, entry: Entry) -> PageDraft:
        text, pictures = self._store_pictures(entry.text, entry.pictures) if entry.pictures else (entry.text, ())
        body = encode(text)
        digest = self._swap.put(body)
        self._screen(digest, entry.kind, body)
        page = Page(
            number=0,
            kind=entry.kind,
            thread=entry.thread,
            time=entry.time,
            digest=digest,
            size=len(body),
            label=_label(entry, text),
            tool=entry.tool,
            call_id=entry.call_id,
            partner=None,
            action=entry.action,
            paths=entry.paths,
            error=entry.error,
            unseen=entry.unseen,
            rewound=False,
            preamble=entry.preamble,
            pictures=pictures,
            facts=self._swap.put(self._pack(entry.facts), cold=True) if entry.facts else None,
            description=one_line(entry.description) if entry.description else "",
            exit_code=entry.exit_code,
            flag=entry.flag,
            command=self._swap.put(encode(entry.command)) if entry.command else None,
        )
        return PageDraft(page, entry.id)

    def _store_pictures(self, text: str, pictures: Iterable[str]) -> tuple[str, tuple[bytes, ...]]:
        """What only claims to be a picture joins the text, where the gate sees it."""
        texts, digests = [text] if text else [], []
        for picture in pictures:
            try:
                data = a2b_base64(picture)
            except ValueError:
                data = b""
            if picture_type(data):
                digests.append(self._swap.put(data, cold=True))
            else:
                texts.append(picture)
        return "\n".join(texts), tuple(digests)


def _label(entry: Entry, text: str) -> str:
    if entry.kind == "result":
        return ""
    return one_line(entry.label) if entry.label else one_line(text, PREVIEW_LENGTH)


def _time(step: PageDraft | Mark) -> float:
    timed = step.page if isinstance(step, PageDraft) else step
    return getattr(timed, "time", None) or -inf


class _Timeline:
    """The pages in their final order, numbered and paired, so that what names them by id can be resolved."""

    def __init__(self, steps: Iterable[PageDraft | Mark]) -> None:
        self.drafts: list[PageDraft] = []
        self.marks: list[tuple[int, Mark]] = []  # each after the number of the next page of its thread
        self._number(steps)
        self._calls = self._pair()

    def _number(self, steps: Iterable[PageDraft | Mark]) -> None:
        waiting: dict[str, list[Mark]] = {}
        for step in steps:
            if isinstance(step, PageDraft):
                step.number = len(self.drafts)
                self.drafts.append(step)
                for mark in waiting.pop(step.page.thread, ()):
                    self.marks.append((step.number, mark))
            else:
                waiting.setdefault(step.thread, []).append(step)
        self.marks += [(len(self.drafts), mark) for rest in waiting.values() for mark in rest]

    def _pair(self) -> dict[str, PageDraft]:
        """Tie each result to the latest call with its id, or else to the first that follows. Gives the calls."""
        tied = [draft for draft in self.drafts if draft.page.call_id]
        calls = {draft.page.call_id: draft for draft in reversed(tied) if draft.page.kind == "call"}
        for draft in tied:
            if draft.page.kind == "call":
                calls[draft.page.call_id] = draft
            elif draft.page.kind == "result" and (call := calls.get(draft.page.call_id)):
                draft.partner = call
                call.partner = call.partner or draft
        return calls

    @cached_property
    def _by_entry(self) -> dict[tuple[str, str], list[int]]:
        numbers = defaultdict(list)
        for draft in self.drafts:
            numbers[draft.page.thread, draft.entry_id].append(draft.number)
        return numbers

    def turn(self, number: int, usage: Usage) -> Turn:
        return Turn(
            page=min(number, len(self.drafts) - 1),
            thread=usage.thread,
            time=usage.time,
            model=usage.model,
            input=usage.input,
            output=usage.output,
            cache_read=usage.cache_read,
            cache_write=usage.cache_write,
            hour_cache_write=usage.hour_cache_write,
            cache_seconds=usage.cache_seconds,
            usd=usage.usd,
            response_id=usage.response_id,
            aside=usage.aside,
        )

    def compaction(self, number: int, mark: Compacted) -> Compaction:
        trimmed = None
        if mark.trimmed is not None:
            calls = (self._calls[call_id] for call_id in mark.trimmed if call_id in self._calls)
            trimmed = tuple(call.partner.number for call in calls if call.partner)
        return Compaction(
            page=min(number, len(self.drafts) - 1),
            thread=mark.thread,
            trigger=mark.trigger,
            tokens_before=mark.tokens_before,
            trimmed=trimmed,
            kept=tuple(page for entry_id in mark.kept for page in self._by_entry.get((mark.thread, entry_id), ())),
        )

    def rewind(self, number: int, mark: Rewind) -> None:
        first = self._by_entry.get((mark.thread, mark.id), [number])[0]
        for draft in self.drafts[first:number]:
            draft.rewound |= draft.page.thread == mark.thread

    def threads(self, spawns: dict[str, str]) -> list[Thread]:
        present = {draft.page.thread for draft in self.drafts}
        return [
            Thread(thread, self._calls[call_id].number if call_id in self._calls else None)
            for thread, call_id in spawns.items()
            if thread in present
        ]
