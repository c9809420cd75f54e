"""An image with nothing hidden, for the pager and for the few modules that mask or restore."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import msgpack

from cdbsh.core.errors import DamageError
from cdbsh.core.pages import MAIN, FileFact, Kind, Page
from cdbsh.core.protocols import Gate
from cdbsh.core.verdict import Finding, Seal
from cdbsh.gates.tracing.trail import Trail
from cdbsh.image import journal
from cdbsh.image.format.swap import Swap
from cdbsh.image.format.table import Table
from cdbsh.image.policy import Policy
from cdbsh.system import files
from cdbsh.system.files import Stamp
from cdbsh.text.encoding import encode

_FACT_TYPES = (str, str, str, str, bool, int, int)


class RawImage:
    def __init__(self, folder: Path, table: Table, checksum: str, swap: Swap, gate: Gate) -> None:
        self.folder = folder
        self.table = table
        self.checksum = checksum
        self.swap = swap
        self.gate = gate
        self.seals = dict(table.seals)  # the table's, and those that the gate made on a page-in
        self.generation = 0
        self._journal_stamp: Stamp | None = None
        self._trail: Trail | None = None
        self.refresh()

    def refresh(self) -> None:
        """Take in the decisions made since, by this shell or another."""
        stamp = Stamp.of(self.folder, "journal")
        if stamp != self._journal_stamp:
            self.links = journal.read(self.folder / "journal")
            self.policy = Policy(self.links)
            self._journal_stamp = stamp
            self._apply_policy()

    def decide(self, decision: journal.Decision) -> None:
        journal.append(self.folder / "journal", decision)
        self.refresh()

    def seal(self, page: Page, seals: Iterable[Seal]) -> None:
        """Withhold a page that the table called open."""
        self.seals[page.number] = [*self.seals.get(page.number, ()), *seals]
        self._apply_policy()

    def _apply_policy(self) -> None:
        self.sealed = self.withheld = self.policy.withheld(self.table.pages, self.seals)
        self.pages = list(self.table.pages)
        for number in self.withheld:
            self.pages[number] = self.pages[number]._replace(label="", description="", paths=())
        self._trail = None
        self.generation += 1

    @property
    def title(self) -> str:
        # The agent made its title from the session, and may have used a page that has been buried since.
        if self.table.title and not any(seals[0].reason == "tombstone" for seals in self.withheld.values()):
            return self.table.title
        said = [page for page in self.pages if page.thread == MAIN and page.label]
        asked = (page for page in said if page.kind == "prompt")
        answered = (page for page in said if page.kind == "reply")
        first = next(asked, None) or next(answered, None)
        return first.label if first else ""

    @property
    def concealment(self) -> str:
        """A checksum of what is hidden. When it changes, whatever was derived from the pages must be made again."""
        return files.checksum(self.pages[number].digest for number in self.sealed)

    def indexable(self, page: Page) -> bytes | None:
        """What an index may see of a page, going by the table's seals. None if it is withheld."""
        return None if page.number in self.withheld else self.swap.get(page.digest)

    def unscreened(self, page: Page) -> tuple[bytes, list[Finding]]:
        """A body, with what today's gate finds in it."""
        body = self.swap.get(page.digest)
        return body, list(self.gate.screen(body, page.kind))

    def unscreened_facts(self, page: Page) -> list[FileFact]:
        if page.facts is None:
            return []
        with suppress(TypeError, ValueError):
            rows = msgpack.unpackb(self.swap.get(page.facts), unicode_errors="surrogatepass")
            facts = [FileFact(*row) for row in rows]
            if all(tuple(map(type, fact)) == _FACT_TYPES for fact in facts):
                return facts
        raise DamageError(f"the image is damaged at page {page.number}; ingest the transcript again")

    def rules_on(self, text: str, kind: Kind) -> list[str]:
        """The rules that fire on a text that is no page, or on sealed content that it repeats."""
        if self._trail is None:
            self._trail = self.trail_of(sorted({seal.origin for seals in self.withheld.values() for seal in seals}))
        body = encode(text)
        return [
            *(found.rule for found in self.gate.screen(body, kind)),
            *(echo.rule for echo in self._trail.find(body)),
        ]

    def trail_of(self, origins: Iterable[int]) -> Trail:
        """Follows the sealed content of these pages, but for what was waived."""
        trail = Trail(self.gate)
        for page in (self.pages[number] for number in origins):
            body, findings = self.unscreened(page)
            trail.add(page.number, body, [found for found in findings if not self.policy.waives(page, found.rule)])
        return trail


def text_of_facts(facts: Iterable[FileFact]) -> str:
    """All that they hold, for the gate to screen."""
    return "\n".join(text for fact in facts for text in (fact.path, fact.old, fact.text))
