"""Reading a response's usage as it goes by."""

import json
from contextlib import suppress
from typing import Any

from cdbsh.readers.common.messages.token_counts import TokenCounts, token_counts
from cdbsh.text.members import listed, member

LONGEST_EVENT_BYTES = 16 << 20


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

    def finish(self) -> TokenCounts | None:
        """None if the response gave none."""
        self._take(self._pending)
        self._pending.clear()
        return token_counts(self._counts) if self._counts else None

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
