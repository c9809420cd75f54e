"""The parts of a record: containers, and the leaves that hold its text."""

from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct

Form = Literal["object", "array", "string", "name", "number", "fragment", "damaged", "text"]


class Node(Struct, eq=False):
    """A container, with `children`, or a leaf, with its `text` unescaped. `key` is the name that it stands under.

    It is a struct, since a long session has half a million of them.
    """

    form: Form
    text: bytes = b""
    key: bytes = b""
    parent: "Node | None" = None
    children: Sequence["Node"] = ()
    start: int = 0  # in the bytes of its tree, once that has placed it
    end: int = 0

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
