"""What every rule of the built-in gate has."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence

from cdbsh.core.verdict import Finding
from cdbsh.gates.patterns import Pattern


class Rule(ABC):
    """A rule looks only where its `marker` matches, so the marker serves as its cue and the two cannot disagree.

    `fires` and `passes` are examples, each of them a test. `docs/gate.md` explains their marks.
    """

    def __init__(self, name: str, marker: Pattern, fires: Sequence[str], passes: Sequence[str]) -> None:
        self.name = name
        self.marker = marker
        self.fires = fires
        self.passes = passes

    @abstractmethod
    def find(self, text: bytes) -> Iterator[Finding]:
        """`text` starts with a line break, so that every word has something before it."""
