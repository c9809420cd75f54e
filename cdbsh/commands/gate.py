"""Work the gate: what it found."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cdbsh.commands._declare import command
from cdbsh.commands._params import CurrentPage
from cdbsh.commands._rows import Row, row, rows_of
from cdbsh.commands._session import Session
from cdbsh.core.errors import SealedError
from cdbsh.core.verdict import Reason
from cdbsh.core.view import Block, Grid, Span, Style, cite, dim
from cdbsh.image import forensics
from cdbsh.image.pager import Image


class Carried(NamedTuple):
    page: int
    how: str
    about: Row


class Finding(NamedTuple):
    page: int
    reason: Reason
    rule: str
    preview: str
    advice: str
    came_from: Row
    went_to: list[int]


class Audit(NamedTuple):
    findings: list[Finding]
    sealed: list[Row]

    def show(self) -> Iterator[Block]:
        for finding in self.findings:
            source = finding.came_from
            yield [Span(f"#{finding.page} ", "page"), Span(finding.reason, "sealed"), dim(f" ({finding.rule})")]
            went = ", ".join(map(str, finding.went_to))
            facts = {
                "found": finding.preview,
                "from": f"{source.tool} {source.kind}{': ' if source.label else ''}{source.label}".strip(),
                "went to": f"{went}; see `taint {finding.page}`" if went else "no later page",
                "to do": finding.advice,
            }
            yield Grid((">", "+"), [(dim(f"{name:>9}"), fact) for name, fact in facts.items() if fact])
        found = {finding.page for finding in self.findings}
        if others := [page for page in self.sealed if page.page not in found]:
            yield Span("Also withheld:" if found else "Withheld:", "heading")
            yield Grid((">", "", "*"), [(cite(page.page), page.what, page.seal) for page in others])
        if not self.sealed:
            yield "The gate found nothing, and no page is withheld."


@command("audit", mcp=True)
def audit(session: Session) -> Audit:
    """List every finding of the gate: where it came from, where it went, and what to do."""
    return session.learned(audit_of)


def audit_of(image: Image) -> Audit:
    sightings = list(forensics.sightings(image))
    went = forensics.carriers(image, sorted({sighting.page for sighting in sightings}))
    findings = [
        Finding(*sighting, row(image, image.pages[sighting.page]), [page for page, _ in went[sighting.page]])
        for sighting in sightings
    ]
    return Audit(findings, rows_of(image, image.withheld))


class Taint(NamedTuple):
    page: int
    sealed: bool
    pages: list[Carried]

    def show(self) -> Iterator[Block]:
        if not self.sealed:
            yield f"Page {self.page} is not sealed, so there is nothing to follow. `origin TEXT` follows any string."
        elif not self.pages:
            yield f"No later page repeats page {self.page} or uses what it named."
        else:
            rows = [(cite(page), about.what, how, about.label) for page, how, about in self.pages]
            yield Grid((">page", "what", "how", "*about"), rows)
            if any(about.kind == "summary" for _, _, about in self.pages):
                yield Span("It survived a compaction.", "warning")


@command("taint 22", mcp=True)
def taint(session: Session, page: CurrentPage = None) -> Taint:
    """List the later pages that carry a sealed page's content.

    That includes the calls that use an injection's URL, address or path: did the agent obey it?
    """
    image, number = session.image, session.page(page).number
    found = forensics.carriers(image, [number])[number]
    return Taint(number, number in image.withheld, [Carried(n, how, row(image, image.pages[n])) for n, how in found])


class Peeked(NamedTuple):
    about: Row
    parts: list[tuple[str, Reason | None]]

    def show(self) -> Iterator[Block]:
        yield self.about.header
        yield Span("For your eyes only: credentials are masked, and injected text is ⟦marked⟧.", "warning")
        styles: dict[Reason | None, Style] = {"credential": "sealed", "injection": "error", "pollution": "dim"}
        yield [
            Span(f"⟦{_visible(text)}⟧" if reason == "injection" else _visible(text), styles.get(reason, ""))
            for text, reason in self.parts
        ]


def _visible(text: str) -> str:
    def spelled(match: re.Match[str]) -> str:
        hidden = (
            not match[0].isprintable() or match[0] in "\u034f\u115f\u1160\u3164" or "\ufe00" <= match[0] <= "\ufe0f"
        )
        return f"<U+{ord(match[0]):04X}>" if hidden or match[0] >= "\U000e0000" else match[0]

    return re.sub(r"[^\0-\x7f]", spelled, text)


@command("peek 22")
def peek(session: Session, page: CurrentPage = None) -> Peeked:
    """See a sealed page, with credentials masked and injected text marked.

    It works only when you type it at a terminal, never in a script, a pipe or JSON, and it is journalled.
    """
    chosen = session.page(page)
    if not session.at_terminal:
        raise SealedError("`peek` is for a person's eyes; type it at the prompt of an interactive terminal")
    return Peeked(row(session.image, chosen), forensics.peek(session.image, chosen))
