"""Replacing parts of a transcript in its original bytes, and copying all else verbatim."""

from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from cdbsh.image.records.nodes import Node, fragments, parse, spelled
from cdbsh.sources import jsonl

MAX_DEPTH = 200  # of containers and strings around a string that is still looked into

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


def is_json(data: bytes) -> bool:
    """Whether this is nothing but whole JSON values."""
    try:
        return jsonl.salvage(data.removeprefix(BOM_UTF8))[1]
    except RecursionError:
        return False


def leaves(record: bytes) -> list[Node]:
    """A record's leaves. One that is damaged is a single leaf."""
    if is_json(record):
        return parse(record)[1]
    text = record.rstrip(b"\r\n")
    return [Node("damaged", 0, len(text), text)]


def inner_leaves(leaf: Node) -> list[Node]:
    """The leaves of the JSON that a string or a text holds, or the fragments of a damaged record."""
    if leaf.form == "damaged":
        return fragments(leaf)
    if not leaf.text[:64].lstrip().startswith((b"{", b"[")) or not is_json(leaf.text):
        return []
    return [] if next(islice(leaf.lineage(), MAX_DEPTH, None), None) else parse(leaf.text, leaf)[1]


def changed(data: bytes, found: Iterable[Node], change: LeafChange) -> bytes:
    """`data`, with a change made to each of the leaves that were found in it."""
    edits = []
    for leaf in found:
        if (text := change(leaf)) != leaf.text:
            written = text if leaf.form in ("damaged", "text") else spelled(leaf, text, data[leaf.start : leaf.end])
            edits.append(Edit(leaf.start, leaf.end, written))
    return spliced(data, edits)
