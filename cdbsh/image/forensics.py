"""What may be said of sealed pages: where their content went, and a masked look for a person."""

from collections.abc import Iterator
from typing import NamedTuple

from cdbsh.core.pages import Page
from cdbsh.core.text import decode
from cdbsh.core.verdict import Finding, Reason
from cdbsh.gates import masking
from cdbsh.gates.trail import indicators
from cdbsh.image.journal import Decision
from cdbsh.image.pager import Image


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
    for number, seals in image.withheld.items():
        rules = {seal.rule for seal in seals if seal.origin == number}
        body, findings = image.unscreened(image.pages[number]) if rules else (b"", [])
        found = (
            Sighting(number, f.reason, f.rule, masking.preview(body, f), masking.advice(f.reason, f.rule))
            for f in findings
            if f.rule in rules
        )
        for sighting in dict.fromkeys(found):
            yield sighting if image.passes(sighting.preview) else sighting._replace(preview="")


def carriers(image: Image, page: Page) -> list[Carrier]:
    """The later pages that repeat this page's sealed content, and the calls that use what an injection named."""
    origins = sorted({seal.origin for seal in image.withheld.get(page.number, ())})
    trail = image.trail_of(origins)
    names = [name for origin in origins for name in indicators(image.gate, *image.unscreened(image.pages[origin]))]
    later = image.pages[page.number + 1 :]
    found = []
    for candidate in later:
        if candidate.number in image.withheld and (echoes := trail.find(image.swap.get(candidate.digest))):
            how = "holds the credential" if echoes[0].reason == "credential" else "quotes the injection"
            found.append(Carrier(candidate.number, how))
        elif names and candidate.kind == "call" and any(map(image.swap.get(candidate.digest).__contains__, names)):
            found.append(Carrier(candidate.number, "uses an address or name from the injection"))
    return found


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
        ("[REDACTED]" if order[mark] == "credential" else decode(body[start:end]), order[mark])
        for mark, start, end in _runs(marks)
    ]


def _runs(marks: bytearray) -> Iterator[tuple[int, int, int]]:
    import re

    return ((run[0][0], *run.span()) for run in re.finditer(rb"\0+|\x01+|\x02+|\x03+", marks))
