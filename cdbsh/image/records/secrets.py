"""Everything in a session that must be masked, whether or not a page holds it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache

from cdbsh.core.pages import Page
from cdbsh.core.verdict import MASK, OUTSIDE, REASONS, Finding, Reason
from cdbsh.gates import known
from cdbsh.gates.masking import mask
from cdbsh.gates.tracing.exact_values import ExactValues, encodings
from cdbsh.gates.tracing.trail import Trail, followed_values
from cdbsh.image.raw import RawImage
from cdbsh.image.records import probes
from cdbsh.image.records.leaves import is_content, is_id
from cdbsh.image.records.nodes import Node
from cdbsh.text.encoding import encode
from cdbsh.text.spans import Span

_SHORTEST_GUESS = 6  # that is looked for within the other strings of its record
_TELLING_START = 10  # bytes of a value that do not end a string by chance
_LEAD_IN = 24
_LONGEST_CACHED = 200


class Secrets:
    """Starts from what the pages hold. `survey` adds the rest, and must see every record before any is masked."""

    def __init__(self, image: RawImage) -> None:
        self._image = image
        self._known = known.search()
        self._trail = Trail(image.gate)
        self.followed: set[bytes] = set()
        self._starts: ExactValues[bytes] = ExactValues()  # of those, each labelled with the whole
        self._whole: set[bytes] = set()  # every value but the guesses
        self._waived: dict[Reason, set[bytes]] = {reason: set() for reason in REASONS}
        self._places: defaultdict[bytes, list[Span]] = defaultdict(list)  # by the whole text that the gate saw
        self._guesses: defaultdict[bytes, set[bytes]] = defaultdict(set)  # by that text, and by its call's id
        self._guess_lines: ExactValues[bytes] = ExactValues()  # for a text that has no call's id, and several blocks
        self._found: dict[tuple[bytes, bytes], list[Finding]] = {}  # by a leaf's name and text
        self._surveyed: set[int] = set()
        self._short_echoes = lru_cache(maxsize=4096)(self._echoes)
        screened = [(page, *one) for page in image.pages for one in _screened(image, page) if one[1]]
        for page, text, findings in screened:
            self._waive(text, (found for found in findings if image.policy.waives(page, found.rule)))
        self.in_pages = [
            (page, text, [found for found in findings if not image.policy.waives(page, found.rule)])
            for page, text, findings in screened
        ]
        for page, text, findings in self.in_pages:
            self._places[text] += [(found.start, found.end) for found in findings]
            self._follow(text, [found for found in findings if not self.is_waived(text, found)], page.call_id)

    def __bool__(self) -> bool:
        return bool(self._places or self._found or self._known)

    def survey(self, leaves: Iterable[Node], near: Page) -> Iterator[tuple[bytes, list[Finding]]]:
        """The strings of one record that have findings, unless they were met before. `near` may hold a waiver."""
        for name, text, findings in probes.screened(self._image.gate, probes.fresh(leaves, self._surveyed)):
            self._waive(text, (found for found in findings if self._image.policy.waives(near, OUTSIDE + found.rule)))
            if standing := [found for found in findings if not self.is_waived(text, found)]:
                self._found[name, text] = standing
                self._follow(text, standing)
                yield text, standing

    def guesses_in(self, leaves: Iterable[Node]) -> frozenset[bytes]:
        """The weak findings of a record's step. They are not followed, but a record holds its text many times."""
        if not self._guesses:
            return frozenset()
        texts = [leaf.text for leaf in probes.nested(leaves) if is_id(leaf) or is_content(leaf)]
        in_lines = (value for text in texts for value, _, _ in self._guess_lines.find(text))
        return frozenset(value for text in texts for value in self._guesses.get(text, ())).union(in_lines)

    def masked(self, leaf: Node, text: bytes, guesses: frozenset[bytes]) -> bytes:
        """`text`, which is the leaf's own or what has become of it, without its secrets."""
        if len(text) < probes.SHORTEST_SECRET:
            return text
        if (text in self._whole or text in guesses) and is_content(leaf):  # even one too ordinary to be followed
            return MASK.encode()
        name = probes.name_of(leaf)
        findings = self._found.get((name, leaf.text), [])
        if findings and text != leaf.text:
            findings = [one for one in probes.findings(self._image.gate, name, text) if not self.is_waived(text, one)]
        spans = [
            *(self._short_echoes(text) if len(text) <= _LONGEST_CACHED else self._echoes(text)),
            *self._places.get(text, ()),
            *((found.start, found.end) for found in findings),
            *(_places_of(guesses, text) if guesses and is_content(leaf) else ()),
        ]
        return mask(text, spans) if spans else text

    def is_waived(self, text: bytes, finding: Finding) -> bool:
        value = text[finding.start : finding.end]
        if finding.reason == "injection":  # where a passage starts and ends depends on the text around it
            return any(value in waived or waived in value for waived in self._waived["injection"])
        return finding.rule != known.NAMED and value in self._waived[finding.reason]

    def known_in(self, text: bytes) -> list[Finding]:
        return [found for found in known.findings(self._known, text) if not self.is_waived(text, found)]

    def occur_in(self, raw: Iterable[bytes]) -> bool:
        """Whether these bytes hold a followed value, in any usual spelling."""
        spellings: ExactValues[None] = ExactValues()
        for value in self.followed:
            for spelling in encodings(value):
                spellings.add(spelling, None)
        return bool(spellings) and any(any(spellings.find(data)) for data in raw)

    def _echoes(self, text: bytes) -> list[Span]:
        findings = [*(echo.finding for echo in self._trail.find(text)), *self.known_in(text)]
        spans = [(found.start, found.end) for found in findings]
        # Bookkeeping keeps the starts of prompts and commands, which may stop inside a value.
        end = len(text.removesuffix("…".encode()).removesuffix(b"..."))
        starts = self._starts.find(text)
        return spans + [
            (at, end) for value, at, _ in starts if end - at < len(value) and value.startswith(text[at:end])
        ]

    def _waive(self, text: bytes, findings: Iterable[Finding]) -> None:
        for found in findings:
            self._waived[found.reason].add(text[found.start : found.end])

    def _follow(self, text: bytes, findings: list[Finding], call_id: str = "") -> None:
        self._trail.add(0, text, findings)
        for found in findings:
            value = text[found.start : found.end]
            if found.weak:
                self._guesses[text].add(value)
                if call_id:
                    self._guesses[encode(call_id)].add(value)
                else:
                    self._guess_lines.add(_line_round(text, found), value)
            else:
                self._whole.add(value)
            for followed in followed_values(self._image.gate, text, found):
                self.followed.add(followed)
                self._starts.add(followed[:_TELLING_START], followed)


def _line_round(text: bytes, found: Finding) -> bytes:
    """A finding with a little of its own line before it, which tells it from the same word elsewhere."""
    earliest = max(found.start - _LEAD_IN, 0)
    return text[max(text.rfind(b"\n", earliest, found.start) + 1, earliest) : found.end]


def _screened(image: RawImage, page: Page) -> Iterator[tuple[bytes, list[Finding]]]:
    """A page's body if it is sealed, and the files that it recorded."""
    if page.number in image.table.seals:
        body = image.swap.get(page.digest)
        stale = (seal for seal in image.sealed.get(page.number, ()) if seal.stale)
        earlier = [Finding("credential", seal.rule, *span, weak=True) for seal in stale for span in seal.spans]
        yield body, image.screen(body, page.kind, before=page.number) + earlier
    if page.kind == "result":
        for fact in image.unscreened_facts(page):
            yield (text := encode(fact.text)), image.screen(text, page.kind, before=page.number)


def _places_of(values: frozenset[bytes], text: bytes) -> list[Span]:
    return [(start, end) for _, start, end in _search_for(values).find(text)]


@lru_cache(maxsize=1)
def _search_for(values: frozenset[bytes]) -> ExactValues[None]:
    search: ExactValues[None] = ExactValues()
    for value in values:
        if len(value) >= _SHORTEST_GUESS:
            search.add(value, None)
    return search
