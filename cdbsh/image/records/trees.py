"""Reading bytes as a tree of nodes. Where each node lies is worked out only when something is to be changed."""

import json
import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, repeat
from typing import Any, NamedTuple

from cdbsh.image.records.nodes import Node
from cdbsh.text.encoding import encode

MAX_DEPTH = 200  # of containers and strings around a string that is still looked into

_SHORTEST_NUMBER = 6  # that could be a secret
# An object comes as a tuple of its members, so that a repeated name hides nothing, and a number as its own bytes.
_DECODER = json.JSONDecoder(strict=False, object_pairs_hook=tuple, parse_int=str.encode, parse_float=str.encode)
_NOT_SPACE = re.compile(r"\S")
_OPENING = re.compile(rb"\s{0,63}[{\[]")
_LEAF = re.compile(rb'"[^"]*+"|[-\d][\d.eE+-]{%d,}+' % (_SHORTEST_NUMBER - 1))
_THROUGH_BRACKET = re.compile(rb'(?:"[^"]*+"|[^"{}\[\]]++)*+(?:([{\[])|([}\]])|\Z)')
_BETWEEN_QUOTES = re.compile(rb'(?:[^"\\\r\n]++|\\[^\r\n]?)++')
_ESCAPES = re.compile(rb'(?:\\u[0-9a-fA-F]{4}|\\["\\/bfnrt])++')


class RecordTree(NamedTuple):
    """Some bytes, with their nodes in the order of the text."""

    data: bytes
    leaves: list[Node]  # strings, names and long numbers
    containers: Sequence[Node] = ()  # of JSON alone. The first stands for all of the data

    @property
    def tops(self) -> Sequence[Node]:
        return self.containers[0].children if self.containers else ()

    def place_leaves(self) -> None:
        """Give each its start and end. Those that are not JSON have them already."""
        if self.containers:
            for leaf, token in zip(self.leaves, _LEAF.finditer(self._blanked()), strict=True):
                leaf.start, leaf.end = token.span()

    def place_containers(self) -> None:
        if not self.containers:
            return
        waiting, unclosed = iter(self.containers[1:]), []
        for bracket in _THROUGH_BRACKET.finditer(self._blanked()):
            opens, closes = bracket.groups()
            if opens:
                unclosed.append(next(waiting))
                unclosed[-1].start = bracket.end() - 1
            elif closes:
                unclosed.pop().end = bracket.end()

    def _blanked(self) -> bytes:
        """Without these two escapes, every quote opens or closes a string."""
        return self.data.replace(b"\\\\", b"__").replace(b'\\"', b"__")

    def dismantle(self) -> None:
        """Parents and children hold each other, and the garbage collector takes as long over them as parsing does."""
        for container in self.containers:
            container.children = ()


def of_record(record: bytes) -> RecordTree:
    """One that is damaged is a single leaf."""
    if tree := _of_json(record):
        return tree
    text = record.rstrip(b"\r\n")
    return RecordTree(record, leaves=[Node("damaged", text, end=len(text))])


def of_text(text: bytes) -> RecordTree:
    return RecordTree(text, leaves=[Node("text", text, end=len(text))])


def inside(leaf: Node) -> RecordTree | None:
    """The JSON that a string or a text holds, or the fragments of a damaged record. None if that has no leaf."""
    if leaf.form == "damaged":
        return RecordTree(leaf.text, leaves=_fragments(leaf))
    if not _OPENING.match(leaf.text) or next(islice(leaf.lineage(), MAX_DEPTH, None), None):
        return None
    tree = _of_json(leaf.text, outer=leaf)
    return tree if tree and tree.leaves else None


def nested(leaves: Iterable[Node]) -> Iterator[Node]:
    """These, and the leaves inside them."""
    for leaf in leaves:
        yield leaf
        if inner := inside(leaf):
            yield from nested(inner.leaves)


def _of_json(data: bytes, outer: Node | None = None) -> RecordTree | None:
    """None unless it is nothing but whole JSON values."""
    top = Node("array", parent=outer)
    leaves: list[Node] = []
    containers: list[Node] = []
    try:
        _fill(top, zip(repeat(None), _values(data)), leaves, containers)
    except (ValueError, RecursionError):
        return None
    return RecordTree(data, leaves, containers)


def _values(data: bytes) -> Iterator[Any]:
    text, end = data.removeprefix(BOM_UTF8).decode(), 0
    while start := _NOT_SPACE.search(text, end):
        value, end = _DECODER.raw_decode(text, start.start())
        if isinstance(value, bytes) and text[end : end + 1].strip():
            raise ValueError("a date, say, and no number")
        yield value


def _fill(
    container: Node, members: Iterable[tuple[str | None, Any]], leaves: list[Node], containers: list[Node]
) -> None:
    """The members of an array have no names. Every string of a session passes here, so nodes are built by position."""
    containers.append(container)
    container.children = children = []
    for name, value in members:
        key = b""
        if name is not None:
            key = encode(name)
            leaves.append(Node("name", key, b"", container))
        kind = type(value)
        if kind is str:
            children.append(child := Node("string", encode(value), key, container))
            leaves.append(child)
        elif kind is tuple:
            children.append(child := Node("object", b"", key, container))
            _fill(child, value, leaves, containers)
        elif kind is list:
            children.append(child := Node("array", b"", key, container))
            _fill(child, zip(repeat(None), value), leaves, containers)
        elif kind is bytes and len(value) >= _SHORTEST_NUMBER:
            leaves.append(Node("number", value, key, container))


def _fragments(damaged: Node) -> list[Node]:
    """Every run between two quotes. In a torn record nobody can tell which of them are strings."""
    runs: list[Node] = []
    for run in _BETWEEN_QUOTES.finditer(damaged.text):
        text = _ESCAPES.sub(lambda escapes: encode(json.loads(b'"%s"' % escapes[0])), run[0])
        key = runs[-2].text if len(runs) > 1 and runs[-1].text.strip() == b":" else b""
        runs.append(Node("fragment", text, key, parent=damaged, start=run.start(), end=run.end()))
    return runs
