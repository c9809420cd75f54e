"""Finding values in the bytes of a JSON document, and changing some while all other bytes stay."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

import msgspec

from cdbsh.image.records.splice import Edit, spliced

Step = str | int
Route = tuple[Step, ...]  # the names and indices that lead to a value
Changes = Mapping[Route, str | None]  # a string's new text, or None to take a value out

_MEMBERS = msgspec.json.Decoder(dict[str, msgspec.Raw])
_ELEMENTS = msgspec.json.Decoder(list[msgspec.Raw])
_BEFORE_MEMBER = re.compile(rb'\s*[{,]\s*()"(?:[^"\\]++|\\.)*+"\s*:\s*')
_BEFORE_ELEMENT = re.compile(rb"\s*[\[,]\s*()")
_CLOSING = re.compile(rb"\s*[\]}]\s*")


class Place:
    """A value, at `start:end` of the document. A member's name begins at `head`."""

    __slots__ = ("_children", "document", "end", "head", "start")

    def __init__(self, document: bytes, head: int, start: int, end: int) -> None:
        self.document = document
        self.head = head
        self.start = start
        self.end = end
        self._children: dict[Step, Place] | None = None

    @classmethod
    def whole(cls, document: bytes) -> "Place":
        start = len(document) - len(document.lstrip())
        return cls(document, start, start, len(document))

    @property
    def data(self) -> bytes:
        return self.document[self.start : self.end]

    @property
    def is_array(self) -> bool:
        return self.document.startswith(b"[", self.start)

    @property
    def children(self) -> dict[Step, "Place"]:
        """Raises ValueError unless this is a sound array, or a sound object with no name twice."""
        if self._children is None:
            self._children = dict(self._find_children())
        return self._children

    def _find_children(self) -> Iterator[tuple[Step, "Place"]]:
        before = _BEFORE_ELEMENT if self.is_array else _BEFORE_MEMBER
        position = self.start
        for step, size in self._sizes():
            if (lead := before.match(self.document, position)) is None:
                break
            position = lead.end() + size
            yield step, Place(self.document, lead.start(1), lead.end(), position)
        if position > self.start and not _CLOSING.fullmatch(self.document, position, self.end):
            raise ValueError("an object has a name twice")

    def _sizes(self) -> list[tuple[Step, int]]:
        try:
            return _sizes(memoryview(self.document)[self.start : self.end], self.is_array)
        except msgspec.DecodeError:
            # msgspec refuses half of a surrogate pair, which an agent makes by cutting a text. Only sizes matter here.
            return _sizes(self.data.replace(b"\\ud", b"\\u0").replace(b"\\uD", b"\\u0"), self.is_array)


def _sizes(data: bytes | memoryview, is_array: bool) -> list[tuple[Step, int]]:
    if is_array:
        return list(enumerate(map(len, _ELEMENTS.decode(data))))
    return [(name, len(value)) for name, value in _MEMBERS.decode(data).items()]


def parsed(data: bytes) -> Any:
    """Raises ValueError for a name that is given twice: we might screen one value, and the provider read the other."""
    return _STRICT.decode(data.decode())


def _without_repeats(members: list[tuple[str, Any]]) -> dict[str, Any]:
    named = dict(members)
    if len(named) < len(members):
        raise ValueError("an object has a name twice")
    return named


_STRICT = json.JSONDecoder(object_pairs_hook=_without_repeats)


def changed(root: Place, changes: Changes) -> bytes:
    """The document with these changes. An array or object that loses all that it held goes too."""
    if not changes:
        return root.document
    edits = edits_in(root, changes)
    if edits is None:
        raise ValueError("nothing would be left")
    return spliced(root.document, sorted(edits))


def edits_in(place: Place, changes: Changes) -> list[Edit] | None:
    """None if the value itself is to go."""
    if () in changes:
        text = changes[()]
        return None if text is None else [Edit(place.start, place.end, _literal(text))]
    by_child: dict[Step, dict[Route, str | None]] = {}
    for route, text in changes.items():
        by_child.setdefault(route[0], {})[route[1:]] = text
    inner = {step: edits_in(place.children[step], some) for step, some in by_child.items()}
    gone = {step for step, edits in inner.items() if edits is None}
    if len(gone) == len(place.children):
        return None
    kept = [edit for edits in inner.values() if edits for edit in edits]
    return [*kept, *_removals(place, gone)] if gone else kept


def _removals(place: Place, gone: set[Step]) -> Iterator[Edit]:
    """Each goes with the comma before it. Those at the front have none, and take the one after them."""
    front = next(iter(place.children.values())).head
    previous_end, any_kept = front, False
    for step, child in place.children.items():
        if step in gone and any_kept:
            yield Edit(previous_end, child.end, b"")
        elif step not in gone and not any_kept:
            any_kept = True
            yield Edit(front, child.head, b"")
        previous_end = child.end


def _literal(text: str) -> bytes:
    return json.dumps(text, ensure_ascii=False).encode(errors="backslashreplace")  # which spells a lone surrogate
