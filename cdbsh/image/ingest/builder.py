"""Turning a reader's events into the rows of a page table."""

from binascii import a2b_base64
from collections.abc import Callable, Iterable

import msgpack

from cdbsh.core.events import About, Compacted, Entry, Event, Rewind, Skipped, Spawn, Usage
from cdbsh.core.pages import Kind, Page, Turn
from cdbsh.image.format.swap import SwapWriter
from cdbsh.image.ingest.draft import TableDraft
from cdbsh.text.display import one_line
from cdbsh.text.encoding import encode
from cdbsh.text.pictures import picture_type

PREVIEW_LENGTH = 110  # of a label that is only the start of a text
BATCH_BYTES = 512 << 10  # the reader and the builder are quicker in turns, since each then stays in the CPU's cache
ROW_BYTES = 200  # about, for any event


class TableBuilder:
    """Stores bodies as they stream past, and keeps only their rows. Its state is its draft."""

    def __init__(self, swap: SwapWriter, screen: Callable[[bytes, Kind, bytes], None]) -> None:
        self.draft = TableDraft()
        self._waiting: list[Event] = []
        self._swap = swap
        self._screen = screen
        self._pack = msgpack.Packer(unicode_errors="surrogatepass").pack

    def add_all(self, events: Iterable[Event]) -> None:
        size = 0
        for event in events:
            self._waiting.append(event)
            size += _size_of(event) if isinstance(event, Entry) else ROW_BYTES
            if size >= BATCH_BYTES:
                self.catch_up()
                size = 0
        self.catch_up()

    def catch_up(self) -> None:
        """Have the draft hold all the events so far."""
        draft, events, self._waiting = self.draft, self._waiting, []
        for event in events:
            if isinstance(event, Entry):
                self._add_page(event)
            elif isinstance(event, Usage):
                self._add_turn(event)
            elif isinstance(event, Spawn):
                draft.spawns[event.thread] = event.call_id or draft.spawns.get(event.thread, "")
                if event.apart:
                    draft.apart.setdefault(event.thread, len(draft.pages))
            elif isinstance(event, About):
                known = About(*(first or later for first, later in zip(draft.about, event, strict=True)))
                draft.about = known._replace(title=event.title or known.title)
            elif isinstance(event, Skipped):
                name = one_line(event.type, 60)
                draft.skipped[name] = draft.skipped.get(name, 0) + 1
            elif isinstance(event, Compacted):
                draft.compactions.append((len(draft.pages), event))
            elif isinstance(event, Rewind):
                draft.rewinds.append((len(draft.pages), event))

    def _add_page(self, entry: Entry) -> None:
        text, pictures = self._store_pictures(entry.text, entry.pictures) if entry.pictures else (entry.text, ())
        body = encode(text)
        digest = self._swap.put(body)
        self._screen(digest, entry.kind, body)
        number = len(self.draft.pages)
        partner = self._pair(entry, number) if entry.call_id else None
        call = self.draft.pages[partner] if partner is not None and entry.kind == "result" else entry
        page = Page(
            number=number,
            kind=entry.kind,
            thread=entry.thread,
            time=entry.time,
            digest=digest,
            size=len(body),
            label=_label(entry, text),
            tool=call.tool,
            call_id=entry.call_id,
            partner=partner,
            action=call.action,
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
            folder=entry.folder,
            command=self._swap.put(encode(entry.command)) if entry.command else None,
        )
        self.draft.pages.append(page)
        self.draft.entry_ids.append(entry.id)

    def _pair(self, entry: Entry, number: int) -> int | None:
        """Tie each result to the latest call with its id, or else to the first that follows. Gives the partner."""
        draft, pages = self.draft, self.draft.pages
        if entry.kind == "call":
            draft.calls[entry.call_id] = number
            results = draft.early_results.pop(entry.call_id, [])
            for result in results:
                pages[result] = pages[result]._replace(partner=number, tool=entry.tool, action=entry.action)
            return results[0] if results else None
        if entry.kind != "result":
            return None
        call = draft.calls.get(entry.call_id)
        if call is None:
            draft.early_results.setdefault(entry.call_id, []).append(number)
        elif pages[call].partner is None:
            pages[call] = pages[call]._replace(partner=number)
        return call

    def _add_turn(self, usage: Usage) -> None:
        """The first usage of a response places its turn, and the last gives the figures."""
        turns = self.draft.turns
        place = self.draft.turn_places.setdefault(usage.thread, {}).setdefault(usage.id, len(turns))
        if place == len(turns):
            turns.append(_turn(len(self.draft.pages), usage))
        else:
            turns[place] = _turn(turns[place].page, usage)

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


def _size_of(entry: Entry) -> int:
    size = ROW_BYTES + len(entry.text)
    for picture in entry.pictures:
        size += len(picture)
    for fact in entry.facts:
        size += len(fact.text)
    return size


def _label(entry: Entry, text: str) -> str:
    if entry.kind == "result":
        return ""
    if entry.label:
        return one_line(entry.label)
    start = one_line(text, PREVIEW_LENGTH + 1)
    return start if len(start) <= PREVIEW_LENGTH else f"{start[:PREVIEW_LENGTH].rstrip()}…"


def _turn(page: int, usage: Usage) -> Turn:
    return Turn(
        page=page,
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
