"""Everything in a session that must be masked, whether or not a page holds it."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from cdbsh.core.pages import Kind, Page
from cdbsh.core.verdict import MASK, REASONS, Finding, Reason
from cdbsh.gates.masking import mask
from cdbsh.gates.tracing.exact_values import ExactValues, encodings
from cdbsh.gates.tracing.trail import Trail
from cdbsh.image.raw import RawImage
from cdbsh.rewrite.json.leaves import is_content, is_opaque
from cdbsh.rewrite.json.nodes import Node
from cdbsh.rewrite.json.splice import inner_leaves
from cdbsh.text.encoding import encode
from cdbsh.text.spans import Span

_ANY_TEXT: Kind = "prompt"  # screened for credentials alone: the person and the agent may give orders
_SHORTEST_SECRET = 4
_SHORTEST_FOLLOWED = 8
_LONGEST_NAMED = 4096
_LONGEST_CACHED = 200


class Secrets:
    """Starts from what the image has sealed. `survey` adds what lies outside the pages."""

    def __init__(self, image: RawImage) -> None:
        self._gate = image.gate
        self._trail = Trail(image.gate)
        self._values: set[bytes] = set()
        self._waived: dict[Reason, set[bytes]] = {reason: set() for reason in REASONS}
        self._places: dict[bytes, list[Span]] = {}  # by the whole text that the gate saw
        self._with_findings: set[bytes] = set()  # texts with a finding, perhaps only beside a certain name
        self._surveyed: set[int] = set()
        self._short_echoes = lru_cache(maxsize=4096)(self._echoes)
        standing = []
        for page in image.pages:
            for text, findings in _screened(image, page):
                waived = [found for found in findings if image.policy.waives(page, found.rule)]
                for reason, _, start, end, _ in waived:
                    self._waived[reason].add(text[start:end])
                if len(waived) < len(findings):
                    standing.append((text, [found for found in findings if found not in waived]))
        for text, findings in standing:
            self._places[text] = [(found.start, found.end) for found in findings]
            self._follow(text, [found for found in findings if not self.is_waived(text, found)])

    def __bool__(self) -> bool:
        return bool(self._values or self._places)

    def survey(self, leaves: Iterable[Node]) -> None:
        """Screen one record. It takes one call of the gate unless something is there."""
        fresh = list(self._fresh(leaves))
        if self._gate.screen(
            b"\n\n".join(probe for name, text in fresh for probe, _ in _probes(name, text)), _ANY_TEXT
        ):
            for name, text in fresh:
                if findings := self._findings(name, text):
                    self._with_findings.add(text)
                    self._follow(text, findings)

    def masked(self, leaf: Node, text: bytes) -> bytes:
        """`text`, which is the leaf's own or what has become of it, without its secrets."""
        if len(text) < _SHORTEST_SECRET:
            return text
        if text in self._values and is_content(leaf):  # even one too ordinary to be followed inside other text
            return MASK.encode()
        echoes = self._short_echoes(text) if len(text) <= _LONGEST_CACHED else self._echoes(text)
        findings = self._findings(_name_of(leaf), text) if leaf.text in self._with_findings else []
        spans = [*echoes, *self._places.get(text, ()), *((found.start, found.end) for found in findings)]
        return mask(text, spans) if spans else text

    def is_waived(self, text: bytes, finding: Finding) -> bool:
        value = text[finding.start : finding.end]
        if finding.reason == "injection":  # where a passage starts and ends depends on the text around it
            return any(value in waived or waived in value for waived in self._waived["injection"])
        return value in self._waived[finding.reason]

    def occur_in(self, raw: Iterable[bytes]) -> bool:
        """Whether these bytes hold a sealed value in any usual spelling. One too ordinary to follow does not count."""
        spellings: ExactValues[None] = ExactValues()
        for value in self._values:
            if len(value) >= _SHORTEST_FOLLOWED and self._trail.find(value):
                for spelling in encodings(value):
                    spellings.add(spelling, None)
        return bool(spellings) and any(any(spellings.find(data)) for data in raw)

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

    def _follow(self, text: bytes, findings: list[Finding]) -> None:
        self._trail.add(0, text, findings)
        self._values.update(text[found.start : found.end] for found in findings)


def _screened(image: RawImage, page: Page) -> Iterator[tuple[bytes, list[Finding]]]:
    """A page's body if it is sealed, and the files that it recorded."""
    if page.number in image.seals:
        yield image.unscreened(page)
    if page.kind == "result":
        for fact in image.unscreened_facts(page):
            yield (text := encode(fact.text)), list(image.gate.screen(text, page.kind))


def _name_of(leaf: Node) -> bytes:
    """What a value is called: its key, or the name beside it in a list of headers or variables."""
    return leaf.beside(b"name") or leaf.beside(b"key") if leaf.key == b"value" else leaf.key


def _probes(name: bytes, text: bytes) -> Iterator[tuple[bytes, int]]:
    """A text alone and beside its name, each with the place at which the text starts."""
    yield text, 0
    if name and len(text) <= _LONGEST_NAMED and b"\n" not in text:
        opening = b'"%s": "' % name
        yield opening + text + b'"', len(opening)
