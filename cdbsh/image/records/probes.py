"""Putting the strings of a record before the gate: each alone, and each beside the name that it stands under."""

from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256

from cdbsh.core.pages import Kind
from cdbsh.core.protocols import Gate
from cdbsh.core.verdict import Finding
from cdbsh.image.records.leaves import is_opaque, name_of
from cdbsh.image.records.nodes import Node
from cdbsh.image.records.trees import inside

SHORTEST_SECRET = 4

_ANY_TEXT: Kind = "prompt"  # screened for credentials alone: the person and the agent may give orders
_LONGEST_NAMED = 4096
_SHORTEST_LOOKED_UP = 200  # a shorter text is screened in less time than it is hashed

NamedText = tuple[bytes, bytes]  # what a string is called, and the string


class Prober:
    """A transcript holds most strings many times, and each is screened once."""

    def __init__(self, gate: Gate) -> None:
        self._gate = gate
        self._met: set[int] = set()  # the hash of each name with its text
        self.passed: set[bytes] = set()  # the SHA-256 of texts in which this gate has found nothing

    def fresh(self, leaves: Iterable[Node]) -> Iterator[NamedText]:
        """Those that were not met before, and those of the JSON that they hold."""
        for leaf in leaves:
            named = name_of(leaf), leaf.text
            if hash(named) not in self._met and len(leaf.text) >= SHORTEST_SECRET and not is_opaque(leaf):
                self._met.add(hash(named))
                yield named
                if inner := inside(leaf):
                    yield from self.fresh(inner.leaves)

    def screened(self, strings: Sequence[NamedText]) -> Iterator[tuple[bytes, bytes, list[Finding]]]:
        """Each with its findings. It takes one call of the gate unless something is there."""
        probes = (probe for name, text in strings for probe, _ in _probes(name, text))
        doubted = [one for one in probes if len(one) < _SHORTEST_LOOKED_UP or sha256(one).digest() not in self.passed]
        if self._gate.screen(b"\n\n".join(doubted), _ANY_TEXT):
            yield from ((name, text, self.findings(name, text)) for name, text in strings)

    def findings(self, name: bytes, text: bytes) -> list[Finding]:
        placed = (
            found._replace(start=max(0, found.start - offset), end=min(len(text), found.end - offset))
            for probe, offset in _probes(name, text)
            for found in self._gate.screen(probe, _ANY_TEXT)
        )
        return [found for found in placed if found.start < found.end]


def _probes(name: bytes, text: bytes) -> Iterator[tuple[bytes, int]]:
    """Each with the place at which the text starts."""
    yield text, 0
    if name and len(text) <= _LONGEST_NAMED and b"\n" not in text:
        opening = b'"%s": "' % name
        yield opening + text + b'"', len(opening)
