"""What may be said of sealed pages: where their content went, and a masked look for a person."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

from cdbsh.core.pages import Page
from cdbsh.core.verdict import Carrier, Finding, Reason, Sighting
from cdbsh.gates import masking
from cdbsh.gates.tracing.trail import indicators
from cdbsh.image.journal import Decision
from cdbsh.image.raw import RawImage, text_of_facts
from cdbsh.text.encoding import decode

_HOW = {"credential": "holds the credential", "injection": "quotes the injection"}


def sightings(image: RawImage) -> Iterator[Sighting]:
    rules_on = cache(image.rules_on)
    for number, seals in image.withheld.items():
        rules = {seal.rule for seal in seals if seal.origin == number}
        if not rules:
            continue
        body, findings = image.unscreened(image.pages[number])
        for preview in masking.previews(body, (found for found in findings if found.rule in rules)):
            found = preview.finding
            yield Sighting(
                page=number,
                reason=found.reason,
                rule=found.rule,
                preview="" if rules_on(preview.masked, "note") else str(preview),  # its name might be another secret
                advice=masking.advice(found.reason, found.rule),
            )


def carriers(image: RawImage, numbers: Iterable[int]) -> dict[int, list[Carrier]]:
    holders: defaultdict[tuple[int, str], list[int]] = defaultdict(list)
    for number, seals in image.withheld.items():
        for seal in seals:
            holders[seal.origin, seal.reason].append(number)

    @cache
    def users(origin: int) -> list[int]:
        names = indicators(image.gate, *image.unscreened(image.pages[origin]))
        if not names:
            return []
        calls = (page for page in image.pages[origin:] if page.kind == "call")
        return [call.number for call in calls if any(map(image.swap.get(call.digest).__contains__, names))]

    def after(number: int) -> list[Carrier]:
        how: dict[int, str] = {}
        for seal in image.withheld.get(number, ()):
            if seal.reason == "injection":
                how = dict.fromkeys(users(seal.origin), "uses a name or address from it") | how
            if seal.reason in _HOW:
                how |= dict.fromkeys(holders[seal.origin, seal.reason], _HOW[seal.reason])
        return [Carrier(page, how[page]) for page in sorted(how) if page > number]

    return {number: after(number) for number in numbers}


def rules_firing(image: RawImage, page: Page) -> tuple[str, ...]:
    sealed_by = (seal.rule for seal in image.seals.get(page.number, ()))
    return tuple(sorted({*sealed_by, *image.rules_on(text_of_facts(image.unscreened_facts(page)), page.kind)}))


def peek(image: RawImage, page: Page) -> list[tuple[str, Reason | None]]:
    image.decide(Decision("peek", page.digest.hex()))
    body, findings = image.unscreened(page)
    trail = image.trail_of(sorted({seal.origin for seal in image.withheld.get(page.number, ())}))
    findings += [Finding(echo.reason, echo.rule, echo.start, echo.end) for echo in trail.find(body)]
    marks = bytearray(len(body))
    order: tuple[Reason | None, ...] = (None, "pollution", "injection", "credential")
    for finding in sorted(findings, key=lambda finding: order.index(finding.reason)):
        marks[finding.start : finding.end] = bytes([order.index(finding.reason)]) * (finding.end - finding.start)
    return [
        (masking.MASK.decode() if order[mark] == "credential" else decode(body[start:end]), order[mark])
        for mark, start, end in _runs(marks)
    ]


def _runs(marks: bytearray) -> Iterator[tuple[int, int, int]]:
    return ((run[0][0], *run.span()) for run in re.finditer(rb"\0+|\x01+|\x02+|\x03+", marks))
