"""Replacing parts of a transcript in its original bytes, and copying all else verbatim."""

import json
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from cdbsh.image.records.nodes import Node
from cdbsh.image.records.trees import RecordTree
from cdbsh.sources import jsonl
from cdbsh.text.encoding import decode

LeafChange = Callable[[Node], bytes]  # gives a leaf's new text, or its own


class Edit(NamedTuple):
    start: int
    end: int
    data: bytes


def spliced(data: bytes, edits: Iterable[Edit]) -> bytes:
    """The edits must be in order, and not overlap."""
    pieces, position = [], 0
    for start, end, replacement in edits:
        pieces += [data[position:start], replacement]
        position = end
    return b"".join([*pieces, data[position:]])


def records(lines: Iterable[bytes]) -> Iterator[bytes]:
    """A file cut where its readers cut it, with nothing left out: a BOM and blank lines go with the next record."""
    taken: list[bytes] = []

    def taking() -> Iterator[bytes]:
        for line in lines:
            taken.append(line)
            yield line

    for _ in jsonl.frames(taking()):
        if taken:
            yield b"".join(taken)
            taken.clear()
    if taken:
        yield b"".join(taken)


def changed(tree: RecordTree, change: LeafChange) -> bytes:
    """A tree's bytes, with a change made to each of its leaves."""
    changes = [(leaf, text) for leaf in tree.leaves if (text := change(leaf)) != leaf.text]
    if not changes:
        return tree.data
    tree.place_leaves()
    data = tree.data
    return spliced(data, (Edit(leaf.start, leaf.end, _spelled(leaf, text, data)) for leaf, text in changes))


def _spelled(leaf: Node, text: bytes, data: bytes) -> bytes:
    """`text` as it must be written in the place of a leaf of `data`."""
    if leaf.form in ("damaged", "text"):
        return text
    try:
        literal = json.dumps(decode(text), ensure_ascii=data[leaf.start : leaf.end].isascii())
    except UnicodeDecodeError:
        literal = json.dumps(text.decode(errors="replace"))
    written = literal.encode(errors="backslashreplace")  # which spells a lone surrogate as JSON does
    return written[1:-1] if leaf.form == "fragment" else written
