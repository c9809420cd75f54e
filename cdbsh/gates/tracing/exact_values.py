"""Finding any number of exact values in a text in one pass, in whichever way each is spelled."""

import binascii
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Generic, TypeVar
from urllib.parse import quote_from_bytes

if TYPE_CHECKING:
    from ahocorasick_rs import BytesAhoCorasick

Label = TypeVar("Label")


class ExactValues(Generic[Label]):
    def __init__(self) -> None:
        self._labels: dict[bytes, Label] = {}
        self._automaton: BytesAhoCorasick | None = None  # built at the first search after a change

    def __bool__(self) -> bool:
        return bool(self._labels)

    def __iter__(self) -> Iterator[bytes]:
        return iter(self._labels)

    def add(self, value: bytes, label: Label) -> None:
        """A value keeps its first label."""
        if value not in self._labels:
            self._labels[value] = label
            self._automaton = None

    def find(self, text: bytes) -> Iterator[tuple[Label, int, int]]:
        """Each place that holds a value, unless it lies within another such place."""
        reached = 0
        for _, start, end in sorted(self._places(text), key=lambda place: (place[1], -place[2])):
            if end > reached:
                reached = end
                yield self._labels[text[start:end]], start, end

    def present_in(self, text: bytes) -> set[bytes]:
        """The values that a text holds, those within others too."""
        return {text[start:end] for _, start, end in self._places(text)}

    def _places(self, text: bytes) -> list[tuple[int, int, int]]:
        if not self:
            return []
        if self._automaton is None:
            from ahocorasick_rs import BytesAhoCorasick, Implementation  # most commands seek no value

            self._automaton = BytesAhoCorasick(self._labels, implementation=Implementation.ContiguousNFA)
        return self._automaton.find_matches_as_indexes(text, overlapping=True)


def search_for(values: Iterable[bytes]) -> ExactValues[None]:
    """For values that need no labels."""
    search: ExactValues[None] = ExactValues()
    for value in values:
        search.add(value, None)
    return search


def encodings(value: bytes) -> set[bytes]:
    """`value` as it is, and as it stands in a URL, in a JSON string and within base64."""
    import json  # slow to import

    text = value.decode(errors="replace")
    in_json = json.dumps(text)[1:-1].encode()
    forms = {value, quote_from_bytes(value, safe="").encode(), in_json, in_json.replace(b"/", b"\\/")}
    for shift in range(3):
        encoded = binascii.b2a_base64(bytes(shift) + value, newline=False)
        # The characters at each end depend on the value's neighbours too.
        core = encoded[(shift * 4 + 2) // 3 : (shift + len(value)) * 4 // 3]
        forms |= {core, core.replace(b"+", b"-").replace(b"/", b"_")}
    return forms
