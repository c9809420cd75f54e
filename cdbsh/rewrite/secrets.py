"""Everything in a session that must be masked, whether or not a page holds it."""

import json
import re
from binascii import a2b_base64
from collections.abc import Iterable, Iterator
from functools import lru_cache

from cdbsh.core.pages import Kind, Page
from cdbsh.core.pictures import picture_type
from cdbsh.core.text import encode
from cdbsh.core.verdict import Finding
from cdbsh.gates.masking import mask
from cdbsh.gates.patterns import Span
from cdbsh.gates.trail import Trail
from cdbsh.image.pager import Image
from cdbsh.rewrite.nodes import Node
from cdbsh.rewrite.splice import inner_leaves

_ANY_TEXT: Kind = "prompt"  # screened for credentials alone: the person and the agent may give orders
_SHORTEST_SECRET = 4
_LONGEST_NAMED = 4096
_LONGEST_CACHED = 200
_SIGNATURE_KEYS = frozenset(
    b"signature thinkingSignature thoughtSignature thought_signature encrypted_content encryptedContent"
    b" reasoningEncryptedContent reasoningOpaque".split()
)
_BASE64 = re.compile(rb"(?:data:image/\w+;base64,)?([\w+/-]{40,}+=*)")
_SHORTEST_SIGNATURE = 100


def picture_in(leaf: Node) -> bytes | None:
    """The real picture that a leaf is: a file, base64, or a data URL."""
    encoded = _BASE64.fullmatch(leaf.text)
    try:
        data = a2b_base64(encoded[1]) if encoded else leaf.text
    except ValueError:
        return None
    return data if picture_type(data) else None


def is_opaque(leaf: Node) -> bool:
    """A picture, or a provider's seal on the model's thinking: no text, and any change would ruin it."""
    if len(leaf.text) >= _SHORTEST_SIGNATURE and (leaf.key in _SIGNATURE_KEYS or _is_redacted_thinking(leaf)):
        return _BASE64.fullmatch(leaf.text) is not None
    return len(leaf.text) > 32 and picture_in(leaf) is not None


def _is_redacted_thinking(leaf: Node) -> bool:
    return leaf.key == b"data" and _beside(leaf, b"type") == b"redacted_thinking"


def _beside(leaf: Node, key: bytes) -> bytes:
    sibling = leaf.parent.member(key) if leaf.parent else None
    return sibling.text if sibling else b""


class Secrets:
    """Starts from what the image has sealed. `survey` adds what lies outside the pages."""

    def __init__(self, image: Image) -> None:
        self._gate = image.gate
        self._trail = Trail(image.gate)
        self._values: set[bytes] = set()
        self._waived: set[bytes] = set()
        self._places: dict[bytes, list[Span]] = {}  # by the whole text that the gate saw
        self._suspects: set[bytes] = set()  # texts with a finding, perhaps only beside a certain name
        self._surveyed: set[int] = set()
        self._short_echoes = lru_cache(maxsize=4096)(self._echoes)
        for page in image.pages:
            for text, findings in _screened(image, page):
                waived = [found for found in findings if image.policy.waives(page, found.rule)]
                self._waived.update(text[found.start : found.end] for found in waived)
                if standing := [found for found in findings if found not in waived]:
                    self._places[text] = [(found.start, found.end) for found in standing]
                    self._learn(page.number, text, standing)

    def __bool__(self) -> bool:
        return bool(self._values)

    def survey(self, leaves: Iterable[Node]) -> None:
        """Screen one record. It takes one call of the gate unless something is there."""
        fresh = list(self._fresh(leaves))
        if self._gate.screen(
            b"\n\n".join(probe for name, text in fresh for probe, _ in _probes(name, text)), _ANY_TEXT
        ):
            for name, text in fresh:
                if findings := self._findings(name, text):
                    self._suspects.add(text)
                    self._learn(0, text, findings)

    def masked(self, leaf: Node, text: bytes) -> bytes:
        """`text`, which is the leaf's own or what has become of it, without its secrets."""
        if len(text) < _SHORTEST_SECRET:
            return text
        echoes = self._short_echoes(text) if len(text) <= _LONGEST_CACHED else self._echoes(text)
        findings = self._findings(_name_of(leaf), text) if leaf.text in self._suspects else []
        spans = [*echoes, *self._places.get(text, ()), *((found.start, found.end) for found in findings)]
        return mask(text, spans) if spans else text

    def is_waived(self, text: bytes, finding: Finding) -> bool:
        return text[finding.start : finding.end] in self._waived

    def spellings(self) -> set[bytes]:
        """The sealed values as a file might spell them, but for those too ordinary to be followed."""
        followed = [value for value in self._values if self._trail.find(value)]
        texts = [value.decode(errors="replace") for value in followed]
        escaped = (json.dumps(text, ensure_ascii=plain)[1:-1].encode() for text in texts for plain in (True, False))
        return {*followed, *escaped}

    def _echoes(self, text: bytes) -> list[Span]:
        return [(echo.start, echo.end) for echo in self._trail.find(text)]

    def _fresh(self, leaves: Iterable[Node]) -> Iterator[tuple[bytes, bytes]]:
        for leaf in leaves:
            named = _name_of(leaf), leaf.text
            if len(leaf.text) >= _SHORTEST_SECRET and hash(named) not in self._surveyed and not is_opaque(leaf):
                self._surveyed.add(hash(named))
                yield named
                yield from self._fresh(inner_leaves(leaf))

    def _findings(self, name: bytes, text: bytes) -> list[Finding]:
        placed = (
            found._replace(start=max(0, found.start - offset), end=min(len(text), found.end - offset))
            for probe, offset in _probes(name, text)
            for found in self._gate.screen(probe, _ANY_TEXT)
        )
        return [found for found in placed if found.start < found.end and not self.is_waived(text, found)]

    def _learn(self, origin: int, text: bytes, findings: list[Finding]) -> None:
        self._trail.add(origin, text, findings)
        self._values.update(text[found.start : found.end] for found in findings)


def _screened(image: Image, page: Page) -> Iterator[tuple[bytes, list[Finding]]]:
    """A page's body if it is sealed, and the files that it recorded."""
    if page.number in image.table.seals:
        yield image.unscreened(page)
    for fact in image.unscreened_facts(page) if page.kind == "result" else ():
        yield (text := encode(fact.text)), list(image.gate.screen(text, page.kind))


def _name_of(leaf: Node) -> bytes:
    """What a value is called: its key, or the name beside it in a list of headers or variables."""
    return _beside(leaf, b"name") or _beside(leaf, b"key") if leaf.key == b"value" else leaf.key


def _probes(name: bytes, text: bytes) -> Iterator[tuple[bytes, int]]:
    """A text alone and beside its name, each with the place at which the text starts."""
    yield text, 0
    if name and len(text) <= _LONGEST_NAMED and b"\n" not in text:
        opening = b'"%s": "' % name
        yield opening + text + b'"', len(opening)
