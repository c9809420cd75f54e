"""JSON as a tree that remembers where each part lies in the original bytes."""

import json
import re
from collections.abc import Iterator
from typing import Literal

from cdbsh.text.encoding import decode, encode

Form = Literal["object", "array", "string", "name", "number", "fragment", "damaged", "text"]

_TOKEN = re.compile(rb'"((?:[^"\\]++|\\.)*+)"(\s*+:)?|[{}\[\]]|-?\d[\d.eE+-]*+', re.DOTALL)
_BETWEEN_QUOTES = re.compile(rb'(?:[^"\\\r\n]++|\\[^\r\n]?)++')
_ESCAPES = re.compile(rb'(?:\\u[0-9a-fA-F]{4}|\\["\\/bfnrt])++')
_SHORTEST_NUMBER = 6  # that could be a secret
_DECODER = json.JSONDecoder(strict=False)


class Node:
    """A container, with `children`, or a leaf, with its `text` unescaped. `key` is the name that it stands under."""

    __slots__ = ("children", "end", "form", "key", "parent", "start", "text")

    def __init__(
        self, form: Form, start: int, end: int, text: bytes = b"", key: bytes = b"", parent: "Node | None" = None
    ) -> None:
        self.form = form
        self.start = start
        self.end = end
        self.text = text
        self.key = key
        self.parent = parent
        self.children: list[Node] = []

    def member(self, key: bytes) -> "Node | None":
        return next((child for child in self.children if child.key == key), None)

    def beside(self, key: bytes) -> bytes:
        """The text of another member of the same object."""
        sibling = self.parent.member(key) if self.parent else None
        return sibling.text if sibling else b""

    def lineage(self) -> Iterator["Node"]:
        """This node, then each that encloses it."""
        node: Node | None = self
        while node:
            yield node
            node = node.parent

    def descendants(self) -> Iterator["Node"]:
        """This node and all the values in it, in the order of the text."""
        waiting = [self]
        while waiting:
            yield (node := waiting.pop())
            waiting += reversed(node.children)


def parse(data: bytes, outer: Node | None = None) -> tuple[list[Node], list[Node]]:
    """The top values of sound JSON, and its leaves: strings, names and long numbers. `outer` is a string holding it."""
    top = container = Node("array", 0, len(data), parent=outer)
    leaves, key = [], b""
    for token in _TOKEN.finditer(data):
        (start, end), (body, colon) = token.span(), token.groups()
        if colon:
            key = _unescaped(body)
            leaves.append(Node("name", start, end - len(colon), key, b"", container))
            continue
        if body is not None:
            leaves.append(node := Node("string", start, end, _unescaped(body), key, container))
            container.children.append(node)
        elif (mark := token[0]) in b"{[":
            container.children.append(
                node := Node("object" if mark == b"{" else "array", start, end, b"", key, container)
            )
            container = node
        elif mark in b"}]":
            container.end, container = end, container.parent or top
        elif end - start >= _SHORTEST_NUMBER:
            leaves.append(Node("number", start, end, mark, key, container))
        key = b""
    return top.children, leaves


def fragments(damaged: Node) -> list[Node]:
    """Every run between two quotes. In a torn record nobody can tell which of them are strings."""
    runs: list[Node] = []
    for run in _BETWEEN_QUOTES.finditer(damaged.text):
        text = _ESCAPES.sub(lambda escapes: _unescaped(escapes[0]), run[0])
        key = runs[-2].text if len(runs) > 1 and runs[-1].text.strip() == b":" else b""
        runs.append(Node("fragment", *run.span(), text, key, damaged))
    return runs


def spelled(leaf: Node, text: bytes, original: bytes) -> bytes:
    """`text` as it must be written in the place of a leaf that was written as `original`."""
    try:
        literal = json.dumps(decode(text), ensure_ascii=original.isascii())
    except UnicodeDecodeError:
        literal = json.dumps(text.decode(errors="replace"))
    written = literal.encode(errors="backslashreplace")  # which spells a lone surrogate as JSON does
    return written[1:-1] if leaf.form == "fragment" else written


def _unescaped(body: bytes) -> bytes:
    return encode(_DECODER.raw_decode(f'"{body.decode()}"')[0]) if b"\\" in body else body
