"""Work the gate: decisions, and their journal."""

from collections.abc import Iterator
from typing import Annotated, NamedTuple

from cdbsh.commands._declare import Param, command
from cdbsh.commands._params import GivenPage
from cdbsh.commands._session import Session
from cdbsh.core.errors import CdbshError, SealedError
from cdbsh.core.text import counted
from cdbsh.core.view import Block, Grid, Said, Span, cite, clock, dim
from cdbsh.image import cache, forensics
from cdbsh.image.journal import Decision
from cdbsh.image.pager import Image
from cdbsh.image.policy import comes_from
from cdbsh.image.screening import WITHHELD

Why = Annotated[str, Param("REASON", "why, for the journal", rest=True)]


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
