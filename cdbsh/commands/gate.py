"""Work the gate: findings and decisions."""

import re
from collections.abc import Iterator
from typing import Annotated, NamedTuple

from cdbsh.commands._declare import Param, command
from cdbsh.commands._params import CurrentPage, GivenPage
from cdbsh.commands._rows import Row, row
from cdbsh.commands._session import Session
from cdbsh.core.errors import CdbshError, SealedError
from cdbsh.core.text import counted
from cdbsh.core.verdict import Reason
from cdbsh.core.view import Block, Grid, Said, Span, Style, cite, clock, dim
from cdbsh.image import cache, forensics
from cdbsh.image.journal import Decision
from cdbsh.image.pager import Image
from cdbsh.image.policy import comes_from
from cdbsh.image.screening import WITHHELD

Why = Annotated[str, Param("REASON", "why, for the journal", rest=True)]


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
    return Audit(findings, [row(image, image.pages[number]) for number in image.withheld])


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


@command("clear --waive 10 a throwaway database")
def clear(
    session: Session,
    page: GivenPage,
    reason: Why,
    *,
    waive: Annotated[bool, Param("", "also waive the rules that fire now, for this content alone")] = False,
) -> Said:
    """Record that you have looked at a withheld page and accept it.

    A clearance is necessary, never sufficient: the page is screened again, and stays refused while a rule fires.
    A waiver also frees the pages that were sealed for repeating this one, and covers the file that the page
    recorded. Both count for you alone.
    """
    image, chosen = session.image, session.page(page)
    before, rules = len(image.withheld), forensics.rules_firing(image, chosen)
    if chosen.number not in image.withheld and not rules:
        raise CdbshError(f"page {chosen.number} is not withheld; `audit` lists those that are")
    image.decide(Decision("waive" if waive else "clear", chosen.digest.hex(), reason, rules if waive else ()))
    if ground := image.why_withheld(chosen):
        raise SealedError(
            f"the clearance is recorded, but page {chosen.number} stays sealed: {ground}. "
            f"If that is wrong, use `clear --waive {chosen.number} REASON`"
        )
    return Said(f"Page {chosen.number} is open; {counted(before - len(image.withheld), 'page')} released in all.")


@command("tombstone 7 out of date")
def tombstone(session: Session, page: GivenPage, reason: Why) -> Said:
    """Withhold a page from everything, for everyone, keeping its bytes.

    Pages with the same content go with it. Your own later `clear` lifts it for you.
    """
    return _tighten(session.image, Decision("tombstone", session.page(page).digest.hex(), reason))


@command("revoke wiki.example.com served a poisoned page")
def revoke(
    session: Session,
    what: Annotated[str, Param("PAGE|TOOL|HOST", "a cleared page, a tool's name, or a host", completes="tool")],
    reason: Why = "",
) -> Said:
    """Withdraw a page's clearance, or your trust in all that a tool or a host gave."""
    image = session.image
    if what.isdecimal():
        chosen = session.page(int(what[:15]))
        if not image.policy.is_cleared(chosen):
            raise CdbshError(f"page {chosen.number} has no clearance; `tombstone` withholds a page")
        return _tighten(image, Decision("revoke", chosen.digest.hex(), reason))
    if not any(comes_from(what.lower(), page, image.table.pages) for page in image.pages):
        raise CdbshError(f"no result came from a tool or host named '{what}'; `bt` shows the names")
    return _tighten(image, Decision("distrust", what.lower(), reason))


def _tighten(image: Image, decision: Decision) -> Said:
    before = len(image.withheld)
    image.decide(decision)
    cache.discard_paged_out(image.pages[number] for number in image.withheld)
    return Said(f"Recorded; {counted(len(image.withheld) - before, 'more page')} withheld.")


class Entry(NamedTuple):
    time: float
    action: str
    subject: str
    pages: list[int]
    rules: list[str]
    reason: str
    ours: bool
    hash: str


class Journal(NamedTuple):
    entries: list[Entry]

    def show(self) -> Iterator[Block]:
        if not self.entries:
            yield "No decision has been made on this image."
            return
        rows = [
            (
                dim(clock(entry.time, "%Y-%m-%d %H:%M")),
                entry.action,
                cite(entry.pages[0]) if entry.pages else entry.subject[:24],
                "you" if entry.ours else Span("another", "warning"),
                entry.reason,
            )
            for entry in self.entries
        ]
        yield Grid(("time", "decision", "on", "by", "+reason"), rows)
        yield dim(f"The chain is whole, and ends in {self.entries[-1].hash[:16]}.")


@command("journal")
def journal(session: Session) -> Journal:
    """List the decisions made on this image. Another user's clearances are listed, but count for nothing."""
    image = session.image
    pages: dict[str, list[int]] = {}
    for page in image.pages:
        pages.setdefault(page.digest.hex(), []).append(page.number)

    def shown(text: str) -> str:
        return text if image.passes(text) else WITHHELD

    return Journal(
        [
            Entry(time, action, shown(subject), pages.get(subject, []), [*map(shown, rules)], shown(reason), ours, hash)
            for (action, subject, reason, rules, time), hash, ours in image.links
        ]
    )
