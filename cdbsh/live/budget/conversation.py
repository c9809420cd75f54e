"""A request as the planner takes it: its items, what each takes, and which of them must stay."""

import json
from collections.abc import Iterator
from hashlib import sha256
from itertools import accumulate

from cdbsh.analysis.context.planner.items import ContextItem, Keeping
from cdbsh.core.pages import TOKEN_BYTES, Kind
from cdbsh.live.gateway.wire.dialects import ANTHROPIC
from cdbsh.live.gateway.wire.items import WireItem
from cdbsh.live.gateway.wire.view import RequestView
from cdbsh.readers.common import voices
from cdbsh.text.encoding import encode

PICTURE_BYTES = 1600 * TOKEN_BYTES  # about the most that a picture costs, however long its encoding


class DoubtError(Exception):
    """A reason to send a request uncut. It is one word, for the metrics."""


class WireConversation:
    """The items are numbered without the thinking, which agents take out of their own history at will."""

    def __init__(self, view: RequestView) -> None:
        self.view = view
        self.is_thinking_signed = view.dialect is ANTHROPIC  # over all that comes before it
        self.places: list[int] = []  # for each number, the index in the view
        self.thinking: dict[int, list[int]] = {}  # by the number of the item that follows it
        for index in range(view.opening, len(view.items)):
            if view.items[index].kind == "thinking":
                self.thinking.setdefault(len(self.places), []).append(index)
            else:
                self.places.append(index)
        self._reminders = set(self._find_reminders())
        self.apart = len(view.member("tools")) + sum(item.size for item in view.items[: view.opening])

    def _find_reminders(self) -> Iterator[int]:
        """System messages between a result and a response, which only repeat an earlier one."""
        met: set[bytes] = set()
        for number in range(1, len(self) - 1):
            if (wire := self.wire_item(number)).kind == "system":
                before, after = self.wire_item(number - 1), self.wire_item(number + 1)
                if before.kind == "result" and after.role == "assistant" and wire.digest in met:
                    yield number
                met.add(wire.digest)

    def __len__(self) -> int:
        return len(self.places)

    def wire_item(self, number: int) -> WireItem:
        return self.view.items[self.places[number]]

    def prefix_digests(self) -> list[bytes]:
        """Of no item, of the first, of the first two, and so on."""
        digests = (self.view.items[index].digest for index in self.places)
        return list(accumulate(digests, lambda before, digest: sha256(before + digest).digest(), initial=b""))

    def thinking_size(self, number: int) -> int:
        return sum(self.view.items[index].size for index in self.thinking.get(number, ()))

    def items(self) -> Iterator[ContextItem]:
        """Raises DoubtError if a result answers no call."""
        unanswered: dict[str, list[ContextItem]] = {}
        has_response = False
        for number in range(len(self)):
            wire = self.wire_item(number)
            key = wire.call_id or wire.tool  # Gemini may pair them by name and order alone
            if wire.kind == "result" and not unanswered.get(key):
                raise DoubtError("unpaired")
            call = unanswered[key].pop(0) if wire.kind == "result" else None
            has_response |= wire.role == "assistant"
            body = encode(main_text(wire))
            thinking = 0 if self.is_thinking_signed else self.thinking_size(number)
            item = ContextItem(
                number=number,
                kind="reply" if number in self._reminders else _kind(wire),  # so that it goes with its response
                body=body,
                overhead=max(wire.size - encoding_excess(wire) - len(body), 0) + thinking,
                keeping=self._keeping(number, call) if has_response else "whole",
                call=call,
                tool=wire.tool,
            )
            if wire.kind == "call":
                unanswered.setdefault(key, []).append(item)
            yield item

    def _keeping(self, number: int, call: ContextItem | None) -> Keeping:
        wire = self.wire_item(number)
        before = self.wire_item(number - 1) if number else None
        if number in self._reminders or (number - 1 in self._reminders and wire.kind != "other"):
            return "free"
        if wire.role == "system" or wire.kind == "other" or _kind(wire) == "prompt":
            return "whole"
        if wire.role != "assistant" and voices.holds_words_of_the_person(wire.text):
            return "whole"
        if call and voices.brings_orders(call.tool):
            return "whole"
        # The APIs have rules on what may follow a system message, and on two responses in a row.
        if before and (before.role == "system" or (_kind(wire) == "note" and before.kind == "reply")):
            return "present"
        return "free"


def _kind(wire: WireItem) -> Kind:
    if wire.kind == "system":
        return "note"
    if wire.kind == "other":
        return "reply" if wire.role == "assistant" else "note"
    if wire.kind in ("prompt", "note"):
        return "note" if voices.is_all_harness(wire.text) else "prompt"
    return wire.kind


def main_place(wire: WireItem) -> int:
    """Which of an item's texts a cut may shorten: the longest."""
    return max(range(len(wire.texts)), key=lambda place: len(wire.texts[place].value))


def main_text(wire: WireItem) -> str:
    """For a call, which is never edited, all of its arguments, with each line of them on a line."""
    if wire.kind == "call":
        return wire.text if "\n" in wire.text else wire.text.replace("\\n", "\n")
    return wire.texts[main_place(wire)].value if wire.texts else ""


def encoding_excess(wire: WireItem) -> int:
    """The bytes of an item's pictures that cost no tokens."""
    if wire.kind not in ("result", "other") or wire.size - len(wire.text) <= PICTURE_BYTES:
        return 0
    if wire.kind == "other" and wire.role != "user":
        return 0
    spelled = len(encode(json.dumps(wire.text, ensure_ascii=False)))
    return max(wire.size - spelled - PICTURE_BYTES, 0)


def weight_of(view: RequestView) -> int:
    """The bytes of a request that count against a budget."""
    return len(view.body) - sum(encoding_excess(item) for item in view.items if item.size > PICTURE_BYTES)
