"""The values and messages of a file, as places in its bytes."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cdbsh.image.records.nodes import Node
from cdbsh.image.records.splice import records
from cdbsh.image.records.trees import RecordTree, of_record

_HISTORY_KEYS = (b"messages", b"input", b"items", b"steps")


class Value(NamedTuple):
    """A node, with the record that it was parsed from and where that record starts in the file."""

    node: Node
    record: RecordTree
    offset: int

    @property
    def start(self) -> int:
        return self.offset + self.node.start

    @property
    def end(self) -> int:
        return self.offset + self.node.end

    @property
    def data(self) -> bytes:
        return self.record.data[self.node.start : self.node.end]

    def at(self, node: Node) -> "Value":
        return self._replace(node=node)


def values(lines: Iterable[bytes]) -> Iterator[Value]:
    """The values at the top of a file, with their containers placed. Damaged records are passed over."""
    offset = 0
    for record in map(of_record, records(lines)):
        record.place_containers()
        yield from (Value(node=node, record=record, offset=offset) for node in record.tops)
        offset += len(record.data)


def history_in(node: Node) -> Node | None:
    """The list of messages that a document is, holds, or holds in the request that it wraps."""
    if node.form == "array":
        return node
    for key in _HISTORY_KEYS:
        if (listed := node.member(key)) and listed.form == "array":
            return listed
    wrapped = node.member(b"request") or node.member(b"body")
    return history_in(wrapped) if wrapped else None
