"""Finding any number of exact values in a text in one pass."""

import binascii
import json
from collections.abc import Iterator
from itertools import compress, count
from typing import Generic, TypeVar
from urllib.parse import quote_from_bytes

Label = TypeVar("Label")

_WORD = 4
_HEAD = 2 * _WORD


class Needles(Generic[Label]):
    """The text is read four bytes at a time: wherever a needle lies, one of those words falls in its head."""

    def __init__(self) -> None:
        self._labels: dict[bytes, Label] = {}
        self._lengths: dict[bytes, set[int]] = {}  # by head
        self._words: set[int] = set()

    def __bool__(self) -> bool:
        return bool(self._labels)

    def add(self, needle: bytes, label: Label) -> None:
        """`needle` must have eight bytes or more. It keeps its first label."""
        self._labels.setdefault(needle, label)
        self._lengths.setdefault(needle[:_HEAD], set()).add(len(needle))
        self._words.update(_words(needle[offset:_HEAD])[0] for offset in range(_WORD))

    def find(self, text: bytes) -> Iterator[tuple[Label, int, int]]:
        """The longest needle at each place, unless it lies within the one before."""
        if not self:
            return
        reached = 0
        for word in compress(count(0, _WORD), map(self._words.__contains__, _words(text))):
            for start in range(max(0, word - _WORD + 1), word + 1):
                for length in sorted(self._lengths.get(text[start : start + _HEAD], ()), reverse=True):
                    if (
                        reached < start + length <= len(text)
                        and (needle := text[start : start + length]) in self._labels
                    ):
                        reached = start + length
                        yield self._labels[needle], start, reached


def _words(data: bytes) -> memoryview:
    return memoryview(data)[: len(data) - len(data) % _WORD].cast("I")


def encodings(value: bytes) -> set[bytes]:
    """`value` as it is, and as it stands in a URL, in a JSON string and within base64."""
    text = value.decode(errors="replace")
    in_json = json.dumps(text)[1:-1].encode()
    forms = {value, quote_from_bytes(value, safe="").encode(), in_json, in_json.replace(b"/", b"\\/")}
    for shift in range(3):
        encoded = binascii.b2a_base64(bytes(shift) + value, newline=False)
        # The characters at each end depend on the value's neighbours too.
        core = encoded[(shift * 4 + 2) // 3 : (shift + len(value)) * 4 // 3]
        forms |= {core, core.replace(b"+", b"-").replace(b"/", b"_")}
    return forms
