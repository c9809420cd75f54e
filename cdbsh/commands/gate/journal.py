"""`journal`: the decisions made on an image."""

from collections.abc import Iterator
from typing import NamedTuple

from cdbsh.core.verdict import WITHHELD
from cdbsh.framework.debugger import Debugger
from cdbsh.framework.declare import command
from cdbsh.image.journal import Decision, Link
from cdbsh.render.blocks import Block, Grid, Styled, cite, dim, left, wrapped
from cdbsh.text.wording import DAY_AND_MINUTE, clock


class JournalEntry(NamedTuple):
    time: float
    action: str
    subject: str
    pages: list[int]
    rules: list[str]
    reason: str
    ours: bool
    hash: str


class Journal(NamedTuple):
    entries: list[JournalEntry]

    def show(self) -> Iterator[Block]:
        if not self.entries:
            yield "No decision has been made on this image."
            return
        rows = [
            (
                dim(clock(entry.time, DAY_AND_MINUTE)),
                entry.action,
                cite(entry.pages[0]) if entry.pages else entry.subject[:24] or "(gone)",
                "you" if entry.ours else Styled("another", "warning"),
                entry.reason,
            )
            for entry in self.entries
        ]
        yield Grid((left("time"), left("decision"), left("on"), left("by"), wrapped("reason")), rows)
        yield dim(f"The chain is whole, and ends in {self.entries[-1].hash[:16]}.")


@command("journal")
def journal(debugger: Debugger) -> Journal:
    """List the decisions made on this image. Another user's clearances are listed, but count for nothing."""
    image = debugger.image
    pages: dict[str, list[int]] = {}
    for page in image.pages:
        pages.setdefault(page.digest.hex(), []).append(page.number)

    def shown(text: str) -> str:
        return WITHHELD if image.rules_on(text) else text

    def subject(decision: Decision, numbers: list[int]) -> str:
        if decision.action == "distrust":
            return shown(decision.subject)
        is_open = numbers and not any(number in image.sealed for number in numbers)
        return decision.subject if is_open else ""  # the digest of a sealed page would confirm a guess

    def entry(link: Link) -> JournalEntry:
        decision = link.decision
        numbers = pages.get(decision.subject, [])
        return JournalEntry(
            time=decision.time,
            action=decision.action,
            subject=subject(decision, numbers),
            pages=numbers,
            rules=[*map(shown, decision.rules)],
            reason=shown(decision.reason),
            ours=link.ours,
            hash=link.hash,
        )

    return Journal([entry(link) for link in image.journal])
