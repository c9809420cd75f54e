"""Everything in a session that must be masked, whether or not a page holds it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from hashlib import sha256

from cdbsh.core.pages import Page
from cdbsh.core.verdict import MASK, OUTSIDE, REASONS, Finding, Reason
from cdbsh.gates import known
from cdbsh.gates.masking import mask
from cdbsh.gates.tracing.exact_values import ExactValues, encodings, search_for
from cdbsh.gates.tracing.trail import Trail, followed_values
from cdbsh.image.raw import RawImage
from cdbsh.image.records.guesses import Guesses, RecordGuesses
from cdbsh.image.records.leaves import is_content, name_of
from cdbsh.image.records.nodes import Node
from cdbsh.image.records.probes import SHORTEST_SECRET, NamedText, Prober
from cdbsh.text.encoding import encode
from cdbsh.text.spans import Span

_TELLING_START = 10  # bytes of a value that do not end a string by chance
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
        self.guesses = Guesses()
        self._found: dict[NamedText, list[Finding]] = {}
        self._short_echoes = lru_cache(maxsize=4096)(self._echoes)
        self._prober = Prober(image.gate)
        screened = list(self._suspects_in_pages())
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

    def fresh(self, leaves: Iterable[Node]) -> list[NamedText]:
        """The strings of one record that no earlier one held."""
        return list(self._prober.fresh(leaves))

    def survey(self, strings: Sequence[NamedText], near: Page) -> Iterator[tuple[bytes, Finding]]:
        """Each finding in these, with its text. The page `near` may hold a waiver."""
        for name, text, findings in self._prober.screened(strings):
            self._waive(text, (found for found in findings if self._image.policy.waives(near, OUTSIDE + found.rule)))
            if standing := [found for found in findings if not self.is_waived(text, found)]:
                self._found[name, text] = standing
                self._follow(text, standing)
                yield from ((text, found) for found in standing)

    def masked(self, leaf: Node, text: bytes, guesses: RecordGuesses) -> bytes:
        """`text`, which is the leaf's own or what has become of it, without its secrets."""
        if len(text) < SHORTEST_SECRET:
            return text
        # Even a value that is too ordinary to be followed goes where it is all of a string.
        if (text in self._whole or text in guesses.values) and is_content(leaf):
            return MASK.encode()
        name = name_of(leaf)
        findings = self._found.get((name, leaf.text), [])
        if findings and text != leaf.text:
            findings = [one for one in self._prober.findings(name, text) if not self.is_waived(text, one)]
        echoes = self._short_echoes(text) if len(text) <= _LONGEST_CACHED else self._echoes(text)
        spans = [*echoes, *self._places.get(text, ()), *((found.start, found.end) for found in findings)]
        if guesses.values and is_content(leaf):
            spans += guesses.places_in(text)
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
        spellings = search_for(spelling for value in self.followed for spelling in encodings(value))
        return bool(spellings) and any(any(spellings.find(data)) for data in raw)

    def _suspects_in_pages(self) -> Iterator[tuple[Page, bytes, list[Finding]]]:
        """The bodies and recorded files that have findings. The others need not be screened again in the source."""
        image = self._image
        for page in image.pages:
            if page.number not in image.seals:
                self._prober.passed.add(page.digest)
            for text, findings in _screened(image, page):
                if findings:
                    yield page, text, findings
                else:
                    self._prober.passed.add(sha256(text).digest())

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
            if found.weak:
                self.guesses.add(text, found, call_id)
            else:
                self._whole.add(text[found.start : found.end])
            for followed in followed_values(self._image.gate, text, found):
                self.followed.add(followed)
                self._starts.add(followed[:_TELLING_START], followed)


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
