"""What may be said of sealed pages: where their content went, and a masked look for a person."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from functools import cache

from cdbsh.core.pages import Page
from cdbsh.core.verdict import MASK, OUTSIDE, Carrier, Finding, Reason, Sighting
from cdbsh.gates import known, masking
from cdbsh.gates.tracing.exact_values import search_for
from cdbsh.image.journal import Decision
from cdbsh.image.raw import RawImage, text_of_facts
from cdbsh.text.encoding import decode

_USES = "uses a name or address from it"
_HOW = {"credential": "holds the credential", "injection": "quotes the injection"}


def sightings(image: RawImage) -> Iterator[Sighting]:
    rules_on = cache(image.rules_on)
    for number, seals in image.sealed.items():
        rules = {seal.rule for seal in seals if seal.origin == number}
        if not rules:
            continue
        body, findings = image.unscreened(image.pages[number])
        findings = [*(found for found in findings if found.rule in rules), *_known_in(image, number)]
        for preview in masking.previews(body, findings):
            found = preview.finding
            yield Sighting(
                page=number,
                reason=found.reason,
                rule=found.rule,
                preview="" if rules_on(preview.masked, "note") else str(preview),  # its name might be another secret
                advice=masking.advice(found.reason, found.rule),
            )


def _known_in(image: RawImage, number: int) -> list[Finding]:
    seals = (seal for seal in image.sealed.get(number, ()) if seal.rule in (known.LEARNT, known.NAMED))
    return [Finding("credential", seal.rule, *span) for seal in seals for span in seal.spans]


def carriers(image: RawImage, numbers: Iterable[int]) -> dict[int, list[Carrier]]:
    marks_of = _Marks(image)
    marks = {number: marks_of.page(number) for number in sorted(numbers)}
    holders = marks_of.holders({mark for some in marks.values() for mark in some})
    told: set[Hashable] = set()
    found = {}
    for number, some in marks.items():
        how: dict[int, str] = {}
        for mark, manner in some.items():
            pages = holders[mark]
            first = bisect_right(pages, number)
            for page in pages[first : first + 1 if mark in told else None]:
                if manner != _USES or page not in how:
                    how[page] = manner
            told.add(mark)
        found[number] = [Carrier(page, how[page]) for page in sorted(how)]
    return found


class _Marks:
    """What tells that a page carries sealed content: the origin of a seal, a known value, or a name in an injection."""

    def __init__(self, image: RawImage) -> None:
        from cdbsh.gates.tracing.trail import indicators  # most commands trace nothing

        self._image = image
        self._names = cache(lambda origin: indicators(image.gate, *image.standing(image.pages[origin])))

    def page(self, number: int) -> dict[Hashable, str]:
        """Each with what it means for a page to have it."""
        injections = (seal for seal in self._image.sealed.get(number, ()) if seal.reason == "injection")
        return {name: _USES for seal in injections for name in self._names(seal.origin)} | self._sealed(number)

    def holders(self, marks: set[Hashable]) -> defaultdict[Hashable, list[int]]:
        """The pages that have each, in order."""
        image = self._image
        holders: defaultdict[Hashable, list[int]] = defaultdict(list)
        for number in image.sealed:
            for mark in self._sealed(number):
                holders[mark].append(number)
        names = search_for(mark for mark in marks if isinstance(mark, bytes))
        for call in (page for page in image.pages if names and page.kind == "call"):
            for name in names.present_in(image.swap.get(call.digest)):
                holders[name].append(call.number)
        return holders

    def _sealed(self, number: int) -> dict[Hashable, str]:
        image = self._image
        seals = (seal for seal in image.sealed.get(number, ()) if seal.reason in _HOW)
        marks: dict[Hashable, str] = {(seal.origin, seal.reason): _HOW[seal.reason] for seal in seals}
        if findings := _known_in(image, number):
            body = image.swap.get(image.pages[number].digest)
            marks |= {(body[found.start : found.end], found.rule): _HOW["credential"] for found in findings}
        return marks


def rules_firing(image: RawImage, page: Page, strays: Iterable[Sighting]) -> tuple[str, ...]:
    """Never the person's own masks: a waiver of those would also cover the values that are masked later."""
    sealed_by = (seal.rule for seal in image.seals.get(page.number, ()) if not seal.excused)
    rules = {*sealed_by, *image.rules_on(text_of_facts(image.unscreened_facts(page)), page.kind)}
    rules |= {OUTSIDE + found.rule for found in strays if found.page == page.number}
    return tuple(sorted(rules - {known.NAMED, OUTSIDE + known.NAMED}))


def peek(image: RawImage, page: Page) -> list[tuple[str, Reason | None]]:
    image.decide(Decision("peek", page.digest.hex()))
    body, findings = image.unscreened(page)
    trail = image.trail_of(sorted({seal.origin for seal in image.sealed.get(page.number, ())}))
    findings += [*(echo.finding for echo in trail.find(body)), *known.findings(known.search(), body)]
    marks = bytearray(len(body))
    order: tuple[Reason | None, ...] = (None, "pollution", "injection", "credential")
    for finding in sorted(findings, key=lambda finding: order.index(finding.reason)):
        marks[finding.start : finding.end] = bytes([order.index(finding.reason)]) * (finding.end - finding.start)
    return [
        (MASK if order[mark] == "credential" else decode(body[start:end]), order[mark])
        for mark, start, end in _runs(marks)
    ]


def _runs(marks: bytearray) -> Iterator[tuple[int, int, int]]:
    return ((run[0][0], *run.span()) for run in re.finditer(rb"\0+|\x01+|\x02+|\x03+", marks))
