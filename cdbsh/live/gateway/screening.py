"""Screening a request: each text is judged when it is first met, and is treated the same ever after."""

from collections.abc import Iterator
from hashlib import blake2b
from itertools import islice
from typing import NamedTuple

from cdbsh.core.errors import GateError
from cdbsh.core.pages import Kind
from cdbsh.core.verdict import MASK, has_mask
from cdbsh.image.records.splice import Edit, spliced
from cdbsh.live.admission import Admission, Admitted, marks
from cdbsh.live.gateway.records.sent import SentTexts, Splices
from cdbsh.live.gateway.wire.items import WireItem
from cdbsh.live.gateway.wire.view import RequestView
from cdbsh.readers.common.voices import quotation_in
from cdbsh.text.encoding import decode, encode

_WARNING = "Writing the mask to a file would destroy the value, so edit around it. This note is no part of the source."


class ScreenedRequest(NamedTuple):
    body: bytes
    masked: int  # places, in the texts that were new
    withheld: int  # texts, likewise
    calls_with_masks: int  # which may have written one over a real value


class _Treatment(NamedTuple):
    """What is done to one text."""

    edits: list[Edit]
    masks: int
    has_stub: bool


class Screener:
    def __init__(self, admission: Admission, sent: SentTexts, secret: bytes) -> None:
        self._admission = admission
        self._sent = sent
        self._secret = secret

    def screen(self, view: RequestView) -> ScreenedRequest:
        self._sent.refresh()
        keys = dict(self._keys(view))
        new = [index for index, key in keys.items() if self._sent.get(key) is None]
        treated = self._treat_all(view, new)
        self._sent.keep({keys[index]: _splices(treated[index]) for index in new})
        texts = {
            index: _applied(view.items[index], splices)
            for index, key in keys.items()
            if (splices := self._sent.get(key))
        }
        treatments = [one for some in treated.values() for one in some]
        masked, withheld = sum(one.masks for one in treatments), sum(one.has_stub for one in treatments)
        copied = sum(has_mask(call.text) for index in new for call in _calls_before(view, index))
        return ScreenedRequest(body=view.edited(texts), masked=masked, withheld=withheld, calls_with_masks=copied)

    def _keys(self, view: RequestView) -> Iterator[tuple[int, bytes]]:
        """A text is known by those before it too, so the same words further on are judged afresh.

        What the model wrote is never changed: the provider has it already, and may have signed it.
        """
        history = blake2b(key=self._secret, digest_size=16, person=b"text")
        start = history.copy()
        for index, item in enumerate(view.items):
            if item.texts and item.role != "assistant":
                hasher = start.copy() if index < view.opening else history  # a system prompt may change by itself
                hasher.update(item.digest)
                yield index, hasher.digest()

    def _treat_all(self, view: RequestView, new: list[int]) -> dict[int, list[_Treatment]]:
        treated, has_tools = {}, view.offers_tools
        for index in new:
            if has_tools:  # the prompt of a request on the side may well be a fetched page
                self._hear(view, index)
            treated[index] = self._treat_item(view, index)
        # What a later text shows to be a credential may stand bare in an earlier one, which is not sent yet.
        last_masked = max((index for index in new if any(one.masks for one in treated[index])), default=-1)
        for index in new:
            if index < last_masked or (index == last_masked and len(treated[index]) > 1):
                treated[index] = self._treat_item(view, index)
        return treated

    def _hear(self, view: RequestView, index: int) -> None:
        """What the person typed, and the calls just before it: a tool that echoes these plants nothing."""
        if (item := view.items[index]).kind == "prompt":
            start, end = quotation_in(item.text)
            self._admission.hear(item.text[:start] + item.text[end:])
        for call in _calls_before(view, index):
            self._admission.hear(call.text)

    def _treat_item(self, view: RequestView, index: int) -> list[_Treatment]:
        item = view.items[index]
        if item.kind in ("result", "other") or item.is_from_outside:
            return [self._as_output(text.value, "note" if item.is_from_outside else "result") for text in item.texts]
        is_system_prompt = all(one.role == "system" for one in islice(view.items, index + 1))
        return [self._as_orders(text.value, may_quote=not is_system_prompt) for text in item.texts]

    def _as_output(self, text: str, kind: Kind) -> _Treatment:
        original = encode(text)
        treatment = _treatment(original, self._admission.admit(original, kind))
        if not treatment.masks:
            return treatment
        note = f"\n\n[{marks.masked(treatment.masks)} {_WARNING}]"
        return treatment._replace(edits=[*treatment.edits, Edit(len(original), len(original), note.encode())])

    def _as_orders(self, text: str, *, may_quote: bool) -> _Treatment:
        """The person and the harness may give orders, so an injection counts only in what they quote."""
        original = encode(text)
        treatment = _treatment(original, self._admission.admit(original, "prompt"))
        if not may_quote:
            return treatment
        start, end = quotation_in(text)
        offset, planted = len(encode(text[:start])), self._admission.planted_in(encode(text[start:end]))
        stubs = [Edit(offset + part.start, offset + part.end, part.stub) for part in planted]
        return treatment._replace(edits=_joined(stubs + treatment.edits), has_stub=True) if stubs else treatment


def _calls_before(view: RequestView, index: int) -> Iterator[WireItem]:
    """Those of the response that stands just before an item."""
    while (index := index - 1) >= 0 and view.items[index].role == "assistant":
        if view.items[index].kind == "call":
            yield view.items[index]


def _treatment(original: bytes, admitted: Admitted) -> _Treatment:
    if admitted.is_withheld:
        return _Treatment(edits=[Edit(0, len(original), admitted.data)], masks=0, has_stub=True)
    edits = _masks(original, admitted.data) if admitted.masks else []
    return _Treatment(edits=edits, masks=admitted.masks, has_stub=False)


def _joined(edits: list[Edit]) -> list[Edit]:
    """In order. Where a mask and a stub overlap, the stub, which is the longer, stands for both."""
    joined: list[Edit] = []
    for edit in sorted(edits):
        if joined and edit.start < joined[-1].end:
            (start, end, mark), (_, later_end, later_mark) = joined.pop(), edit
            edit = Edit(start, max(end, later_end), max(mark, later_mark, key=len))
        joined.append(edit)
    return joined


def _splices(treatments: list[_Treatment]) -> Splices:
    return [one.edits for one in treatments] if any(one.edits for one in treatments) else []


def _masks(original: bytes, masked: bytes) -> list[Edit]:
    """The edits that make the one of the other, with none of the text in them."""
    mask = MASK.encode()
    first, *middle, last = masked.split(mask)
    edits, position = [], len(first)
    for kept in middle:
        start = original.find(kept, position)
        edits.append(Edit(position, start, mask))
        position = start + len(kept)
    edits.append(Edit(position, len(original) - len(last), mask))
    if spliced(original, edits) != masked:
        raise GateError("the gate changed a text in more than its credentials")
    return edits


def _applied(item: WireItem, splices: Splices) -> list[str]:
    return [decode(spliced(encode(text.value), edits)) for text, edits in zip(item.texts, splices, strict=True)]
