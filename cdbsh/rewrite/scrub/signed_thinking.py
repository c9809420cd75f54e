"""An API refuses thinking that was changed under its signature, and the signature may hold the old text."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from cdbsh.image.records.nodes import Node
from cdbsh.image.records.splice import Edit, spliced
from cdbsh.image.records.trees import RecordTree, of_record

_SIGNATURES = (b"signature", b"thinkingSignature", b"reasoningOpaque")
_STAND_IN = json.dumps({"type": "text", "text": "[cdbsh: signed thinking left out]"}).encode()


class Signed(NamedTuple):
    block: Node
    text: Node
    signature: Node


def without_changed_thinking(before: RecordTree, after: bytes) -> tuple[bytes, int]:
    """The record `after`, less the signed thinking that it has changed, and how many blocks that was."""
    if after == before.data or not any(b'"%s"' % name in after for name in _SIGNATURES):
        return after, 0
    was = {signed.signature.text: signed.text.text for signed in _signed(before)}
    record = of_record(after)
    record.place_containers()
    edits = [_dropped(after, now) for now in _signed(record) if was.get(now.signature.text) != now.text.text]
    return spliced(after, sorted(edits)), len(edits)


def _signed(record: RecordTree) -> Iterator[Signed]:
    for block in record.containers:
        if text := _thinking_in(block):
            signatures = (node for node in block.descendants() if node.key in _SIGNATURES and node.text)
            if signature := next(signatures, None):
                yield Signed(block=block, text=text, signature=signature)


def _thinking_in(block: Node) -> Node | None:
    kind = block.member(b"type")
    key = {b"thinking": b"thinking", b"reasoning": b"text"}.get(kind.text if kind else b"", b"reasoningText")
    return block.member(key)


def _dropped(record: bytes, signed: Signed) -> Edit:
    """A block of a message becomes a line of text. A record of the agent's own must stay, and loses its signature."""
    if signed.text.key == b"thinking":
        return Edit(signed.block.start, signed.block.end, _STAND_IN)
    holder = signed.signature.parent or signed.block
    members = json.loads(record[holder.start : holder.end], strict=False)
    del members[signed.signature.key.decode()]
    return Edit(holder.start, holder.end, json.dumps(members).encode())
