"""Screening a request: each text is judged when it is first met, and is treated the same ever after."""

from collections.abc import Iterator
from hashlib import blake2b
from typing import NamedTuple

from cdbsh.core.errors import GateError
from cdbsh.core.pages import Kind
from cdbsh.core.verdict import MASK, has_mask
from cdbsh.image.records.splice import Edit, spliced
from cdbsh.live.admission import Admission, Admitted, marks
from cdbsh.live.gateway.records.sent import SentTexts, Splices
from cdbsh.live.gateway.wire.items import WireItem
from cdbsh.live.gateway.wire.view import RequestView
from cdbsh.text.encoding import decode, encode

_WARNING = "Writing the mask to a file would destroy the value, so edit around it. This note is no part of the source."


class ScreenedRequest(NamedTuple):
    body: bytes
    masked: int  # places, in the texts that were new
    withheld: int  # texts, likewise
    calls_with_masks: int  # which may have written one over a real value


class Screener:
    def __init__(self, admission: Admission, sent: SentTexts, secret: bytes) -> None:
        self._admission = admission
        self._sent = sent
        self._secret = secret

    def screen(self, view: RequestView) -> ScreenedRequest:
        self._sent.refresh()
        keys = dict(self._keys(view))
        new = [index for index, key in keys.items() if self._sent.get(key) is None]
        admitted = self._admit(view, new)
        self._sent.keep({keys[index]: _splices(view.items[index], admitted[index]) for index in new})
        texts = {
            index: _applied(view.items[index], splices)
            for index, key in keys.items()
            if (splices := self._sent.get(key))
        }
        sealed = [one for some in admitted.values() for one in some if one.verdict == "seal"]
        masked, withheld = sum(one.masks for one in sealed), sum(not one.masks for one in sealed)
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

    def _admit(self, view: RequestView, new: list[int]) -> dict[int, list[Admitted]]:
        admitted, has_tools = {}, view.offers_tools
        for index in new:
            if has_tools:  # the prompt of a request on the side may well be a fetched page
                self._hear(view, index)
            admitted[index] = self._admit_item(view.items[index])
        # What a later text shows to be a credential may stand bare in an earlier one, which is not sent yet.
        last_masked = max((index for index in new if any(one.masks for one in admitted[index])), default=-1)
        for index in new:
            if index < last_masked or (index == last_masked and len(admitted[index]) > 1):
                admitted[index] = self._admit_item(view.items[index])
        return admitted

    def _hear(self, view: RequestView, index: int) -> None:
        """The item if it is a prompt, and the calls just before it: a tool that echoes these plants nothing."""
        if view.items[index].kind == "prompt":
            self._admission.hear(view.items[index].text)
        for call in _calls_before(view, index):
            self._admission.hear(call.text)

    def _admit_item(self, item: WireItem) -> list[Admitted]:
        return [self._admission.admit(text.value, _screened_as(item)) for text in item.texts]


def _calls_before(view: RequestView, index: int) -> Iterator[WireItem]:
    """Those of the response that stands just before an item."""
    while (index := index - 1) >= 0 and view.items[index].role == "assistant":
        if view.items[index].kind == "call":
            yield view.items[index]


def _screened_as(item: WireItem) -> Kind:
    """The person and the harness may give orders, so in their own words only credentials count."""
    if item.kind in ("result", "other"):
        return "result"
    return "note" if item.is_from_outside else "prompt"


def _splices(item: WireItem, admitted: list[Admitted]) -> Splices:
    if all(one.verdict == "allow" for one in admitted):
        return []
    splices = []
    for text, one in zip(item.texts, admitted, strict=True):
        original = encode(text.value)
        edits = _masks(original, one.data) if one.masks else []
        if one.masks and (item.kind == "result" or item.is_from_outside):
            note = f"\n\n[{marks.masked(one.masks)} {_WARNING}]"
            edits.append(Edit(len(original), len(original), note.encode()))
        elif one.verdict == "seal" and not one.masks:
            edits.append(Edit(0, len(original), one.data))
        splices.append(edits)
    return splices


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
