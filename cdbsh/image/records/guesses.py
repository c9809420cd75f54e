"""Weak findings. They are not followed through a session, but the records of their own step hold them many times."""

from collections import defaultdict
from collections.abc import Iterable

from cdbsh.core.verdict import Finding
from cdbsh.gates.tracing.exact_values import ExactValues, search_for
from cdbsh.image.records.leaves import is_content, is_id
from cdbsh.image.records.nodes import Node
from cdbsh.image.records.trees import nested
from cdbsh.text.encoding import encode
from cdbsh.text.spans import Span

_SHORTEST_SOUGHT = 6  # that is looked for within the other strings of its record
_LEAD_IN = 24


class RecordGuesses:
    """The values that are to be masked in one record."""

    def __init__(self, values: Iterable[bytes] = ()) -> None:
        self.values = frozenset(values)
        self._search = search_for(value for value in self.values if len(value) >= _SHORTEST_SOUGHT)

    def places_in(self, text: bytes) -> list[Span]:
        return [(start, end) for _, start, end in self._search.find(text)]


class Guesses:
    def __init__(self) -> None:
        self._values: defaultdict[bytes, set[bytes]] = defaultdict(set)  # by their whole text, and by its call's id
        self._lines: ExactValues[bytes] = ExactValues()  # for a text that has no call's id, and several blocks

    def add(self, text: bytes, found: Finding, call_id: str) -> None:
        value = text[found.start : found.end]
        self._values[text].add(value)
        if call_id:
            self._values[encode(call_id)].add(value)
        else:
            self._lines.add(_line_round(text, found), value)

    def in_record(self, leaves: Iterable[Node]) -> RecordGuesses:
        if not self._values:
            return RecordGuesses()
        texts = [leaf.text for leaf in nested(leaves) if is_id(leaf) or is_content(leaf)]
        of_step = [value for text in texts for value in self._values.get(text, ())]
        in_lines = [value for text in texts for value, _, _ in self._lines.find(text)]
        return RecordGuesses(of_step + in_lines)


def _line_round(text: bytes, found: Finding) -> bytes:
    """A finding with a little of its own line before it, which tells it from the same word elsewhere."""
    earliest = max(found.start - _LEAD_IN, 0)
    return text[max(text.rfind(b"\n", earliest, found.start) + 1, earliest) : found.end]
