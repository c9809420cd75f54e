"""Putting the strings of a record before the gate: each alone, and each beside the name that it stands under."""

from collections.abc import Iterable, Iterator

from cdbsh.core.pages import Kind
from cdbsh.core.protocols import Gate
from cdbsh.core.verdict import Finding
from cdbsh.image.records.leaves import is_opaque
from cdbsh.image.records.nodes import Node
from cdbsh.image.records.trees import inside

SHORTEST_SECRET = 4

_ANY_TEXT: Kind = "prompt"  # screened for credentials alone: the person and the agent may give orders
_LONGEST_NAMED = 4096


def name_of(leaf: Node) -> bytes:
    """What a value is called: its key, or the name beside it in a list of headers or variables."""
    return leaf.beside(b"name") or leaf.beside(b"key") if leaf.key == b"value" else leaf.key


def nested(leaves: Iterable[Node]) -> Iterator[Node]:
    """These, and the leaves of the JSON that they hold."""
    for leaf in leaves:
        yield leaf
        if inner := inside(leaf):
            yield from nested(inner.leaves)


def fresh(leaves: Iterable[Node], seen: set[int]) -> Iterator[tuple[bytes, bytes]]:
    """The name and text of each that was not seen before. `seen` keeps their hashes."""
    for leaf in leaves:
        named = name_of(leaf), leaf.text
        if len(leaf.text) >= SHORTEST_SECRET and hash(named) not in seen and not is_opaque(leaf):
            seen.add(hash(named))
            yield named
            if inner := inside(leaf):
                yield from fresh(inner.leaves, seen)


def screened(gate: Gate, strings: Iterable[tuple[bytes, bytes]]) -> Iterator[tuple[bytes, bytes, list[Finding]]]:
    """Each with its findings. It takes one call of the gate unless something is there."""
    named = list(strings)
    if gate.screen(b"\n\n".join(probe for name, text in named for probe, _ in _probes(name, text)), _ANY_TEXT):
        yield from ((name, text, findings(gate, name, text)) for name, text in named)


def findings(gate: Gate, name: bytes, text: bytes) -> list[Finding]:
    placed = (
        found._replace(start=max(0, found.start - offset), end=min(len(text), found.end - offset))
        for probe, offset in _probes(name, text)
        for found in gate.screen(probe, _ANY_TEXT)
    )
    return [found for found in placed if found.start < found.end]


def _probes(name: bytes, text: bytes) -> Iterator[tuple[bytes, int]]:
    """Each with the place at which the text starts."""
    yield text, 0
    if name and len(text) <= _LONGEST_NAMED and b"\n" not in text:
        opening = b'"%s": "' % name
        yield opening + text + b'"', len(opening)
