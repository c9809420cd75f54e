"""What may be said of sealed pages: where their content went, and a masked look for a person."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from cdbsh.core.pages import Page
from cdbsh.core.text import decode
from cdbsh.core.verdict import Finding, Reason
from cdbsh.gates import masking
from cdbsh.gates.trail import indicators
from cdbsh.image.journal import Decision
from cdbsh.image.pager import Image

_HOW = {"credential": "holds the credential", "injection": "quotes the injection"}


class Carrier(NamedTuple):
    page: int
    how: str


class Sighting(NamedTuple):
    page: int
    reason: Reason
    rule: str
    preview: str
    advice: str


def sightings(image: Image) -> Iterator[Sighting]:
    """Each rule that fires on a withheld page itself."""
    passes = cache(image.passes)
    for number, seals in image.withheld.items():
        rules = {seal.rule for seal in seals if seal.origin == number}
        body, findings = image.unscreened(image.pages[number]) if rules else (b"", [])
        for found, preview in masking.previews(body, (found for found in findings if found.rule in rules)):
            shown = preview if passes(preview.partition(" (line")[0]) else ""  # its name might be another secret
            yield Sighting(number, found.reason, found.rule, shown, masking.advice(found.reason, found.rule))


def carriers(image: Image, numbers: Iterable[int]) -> dict[int, list[Carrier]]:
    """For each page, the later ones that repeat its sealed content, and the calls that use what an injection named."""
    holders: defaultdict[tuple[int, str], list[int]] = defaultdict(list)
    for number, seals in image.withheld.items():
        for seal in seals:
            holders[seal.origin, seal.reason].append(number)

    @cache
    def users(origin: int) -> list[int]:
        names = indicators(image.gate, *image.unscreened(image.pages[origin]))
        calls = (page for page in image.pages[origin:] if page.kind == "call") if names else ()
        return [call.number for call in calls if any(map(image.swap.get(call.digest).__contains__, names))]

    def after(number: int) -> list[Carrier]:
        how: dict[int, str] = {}
        for reason, _, origin, _ in image.withheld.get(number, ()):
            if reason == "injection":
                how = dict.fromkeys(users(origin), "uses a name or address from it") | how
            if reason in _HOW:
                how |= dict.fromkeys(holders[origin, reason], _HOW[reason])
        return [Carrier(page, how[page]) for page in sorted(how) if page > number]

    return {number: after(number) for number in numbers}


def rules_firing(image: Image, page: Page) -> tuple[str, ...]:
    """What a waiver would have to cover."""
    sealed_by = (seal.rule for seal in image.table.seals.get(page.number, ()))
    return tuple(sorted({*sealed_by, *image.rules_on(image.unscreened_facts(page), page.kind)}))


def peek(image: Image, page: Page) -> list[tuple[str, Reason | None]]:
    """A body in parts, each with why it is marked. Credentials are gone from it, and the look is journalled."""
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
