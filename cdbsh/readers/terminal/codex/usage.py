"""A thread's usage, which Codex records after each response, and up to three times."""

from collections.abc import Iterable, Iterator, Set
from typing import Any

from cdbsh.core.events import Compacted, Entry, Event, Rewind, Usage
from cdbsh.readers.common.content import count
from cdbsh.readers.common.entries import EntryMaker
from cdbsh.readers.common.records import sound_records
from cdbsh.sources.source import Record, Source
from cdbsh.text.members import member

_TOKENS = ("input_tokens", "output_tokens", "cached_input_tokens", "cache_write_input_tokens")


def tokens_of(used: Any) -> list[int]:
    """In the order that `EntryMaker.usage` takes. The input includes what was cached."""
    return [count(member(used, name)) for name in _TOKENS]


def marks_in(rollout: Source) -> set[str]:
    records = sound_records(rollout.lines())
    return {_mark(info) for record in records if (info := member(record, "payload", "info"))}


def _mark(info: Any) -> str:
    """A `token_count` event names no response, but a fork's copy of it has the same running total."""
    total, last = tokens_of(member(info, "total_token_usage")), tokens_of(member(info, "last_token_usage"))
    return "/".join(map(str, total[:2] + last[:2]))


class Meter:
    """`replayed` are the marks of responses that another session paid for."""

    def __init__(self, maker: EntryMaker, lineage: str, replayed: Set[str]) -> None:
        self._replayed = replayed
        self._maker = maker
        self._responses = 0
        self._running_total: Any = None
        self._tokens: list[int] = []  # of the last response
        self._response_id = ""
        self.lineage = lineage  # the id of the thread in which the running total began
        self.model = ""

    @property
    def window(self) -> int | None:
        return sum(self._tokens[:2]) or None

    def recorded(self, record: Record) -> Iterator[Usage]:
        """From a `token_usage_record`."""
        self.model = record.get("model") or self.model
        tokens, response_id = tokens_of(record.get("usage")), record.get("response_id") or ""
        is_another = bool(response_id and self._response_id) and response_id != self._response_id
        self._response_id = response_id
        if is_another or self._is_new(tokens):
            yield from self._turn(tokens, response_id)

    def counted(self, info: Record) -> Iterator[Usage]:
        """From a `token_count` event."""
        total, tokens = info.get("total_token_usage"), tokens_of(info.get("last_token_usage"))
        if (total is None or total != self._running_total) and self._is_new(tokens):
            mark = _mark(info)
            turn = list(self._turn(tokens, f"{self.lineage}/{mark}" if self.lineage and total else ""))
            if mark not in self._replayed:
                yield from turn
        self._running_total = total

    def _is_new(self, tokens: list[int]) -> bool:
        return tokens[:3] != self._tokens[:3]

    def _turn(self, tokens: list[int], response_id: str) -> Iterator[Usage]:
        if any(tokens):
            self._tokens, self._responses = tokens, self._responses + 1
            turn_id = str(self._responses)
            yield from self._maker.usage(turn_id, self.model, *tokens, with_cached=True, response_id=response_id)


def usage_first(events: Iterable[Event]) -> Iterator[Event]:
    """Hold each response back until its usage has come."""
    held: list[Event] = []
    for event in events:
        kind = event.kind if isinstance(event, Entry) else None
        if isinstance(event, Usage):
            held.insert(0, event)
        else:
            held.append(event)
            is_response = kind in ("thinking", "reply", "call")
            if is_response or (len(held) > 1 and kind != "prompt" and not isinstance(event, Compacted | Rewind)):
                continue
        yield from held
        held.clear()
    yield from held
