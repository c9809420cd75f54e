"""Reading a response's usage as it goes by."""

import json
from contextlib import suppress
from typing import Any, NamedTuple

from cdbsh.text.members import listed, member

LONGEST_EVENT_BYTES = 16 << 20


class WireUsage(NamedTuple):
    """The fields are as in `Turn`."""

    input: int
    output: int
    cache_read: int
    cache_write: int
    hour_cache_write: int


class UsageWatcher:
    """Takes a response of any of the four APIs in pieces: a stream of events, or one JSON value."""

    def __init__(self) -> None:
        self.model = ""
        self.response_id = ""
        self._counts: dict[str, Any] = {}
        self._pending = bytearray()

    def feed(self, piece: bytes) -> None:
        self._pending += piece
        is_one_value = self._pending[:64].lstrip().startswith((b"{", b"["))
        if b"\n" in piece and not is_one_value:
            *lines, self._pending = self._pending.split(b"\n")
            for line in lines:
                self._take(line)
        if len(self._pending) > LONGEST_EVENT_BYTES:
            self._pending.clear()

    def finish(self) -> WireUsage | None:
        """None if the response gave none."""
        self._take(self._pending)
        self._pending.clear()
        return _usage(self._counts) if self._counts else None

    def _take(self, event: bytearray) -> None:
        if b'"usage' in event:
            with suppress(RecursionError, ValueError):
                value = json.loads(event.removeprefix(b"data:"))
                for one in listed(value):
                    self._note(member(one, "message") or member(one, "response") or one)

    def _note(self, response: Any) -> None:
        """Later counts replace earlier ones, as all of them are running totals."""
        counts = member(response, "usage") or member(response, "usageMetadata")
        if isinstance(counts, dict):
            self._counts |= {name: count for name, count in counts.items() if count}
        self.model = str(member(response, "model") or member(response, "modelVersion") or self.model)
        self.response_id = str(member(response, "id") or member(response, "responseId") or self.response_id)


def _usage(counts: dict[str, Any]) -> WireUsage:
    """Anthropic counts the cached tokens beside the input, and the others within it."""
    details = counts.get("input_tokens_details") or counts.get("prompt_tokens_details")
    read_within = _count(details, "cached_tokens") or _count(counts, "cachedContentTokenCount")
    written_within = _count(details, "cache_write_tokens")
    sent = _count(counts, "input_tokens", "prompt_tokens", "promptTokenCount")
    answered = _count(counts, "output_tokens", "completion_tokens", "candidatesTokenCount")
    return WireUsage(
        input=max(0, sent - read_within - written_within),
        output=answered + _count(counts, "thoughtsTokenCount"),
        cache_read=read_within or _count(counts, "cache_read_input_tokens"),
        cache_write=written_within or _count(counts, "cache_creation_input_tokens"),
        hour_cache_write=_count(counts.get("cache_creation"), "ephemeral_1h_input_tokens"),
    )


def _count(holder: Any, *names: str) -> int:
    counts = (member(holder, name) for name in names)
    return next((count for count in counts if isinstance(count, int) and 0 < count < 1 << 40), 0)
