"""An image with nothing hidden, for the pager and for the few modules that mask or restore."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import msgpack

from cdbsh.core.errors import DamageError
from cdbsh.core.pages import MAIN, UNKNOWN_FOLDER, FileFact, Kind, Page
from cdbsh.core.protocols import Gate
from cdbsh.core.verdict import Finding, Seal
from cdbsh.gates import known
from cdbsh.image import journal, words
from cdbsh.image.format.swap import Swap
from cdbsh.image.format.table import Table
from cdbsh.image.known_places import known_places
from cdbsh.image.masks import MaskedPage
from cdbsh.image.policy import Policy
from cdbsh.system import files
from cdbsh.system.files import Stamp
from cdbsh.system.home import is_shelved
from cdbsh.text.encoding import encode

if TYPE_CHECKING:  # most commands trace nothing, and so never import these
    from cdbsh.gates.tracing.own_words import OwnWords
    from cdbsh.gates.tracing.trail import Trail

_FACT_TYPES = (str, str, str, str, bool, int, int)


class RawImage:
    def __init__(self, folder: Path, table: Table, checksum: str, swap: Swap, gate: Gate) -> None:
        self.folder = folder
        self.table = table
        self.checksum = checksum
        self.swap = swap
        self.gate = gate
        self.shown = table  # with the known values masked in its words
        self.seals = dict(table.seals)  # the table's, those for known values, and those made on a page-in
        self.generation = 0
        self._journal_stamp: Stamp | None = None
        self._known_state = ""
        self._trail: Trail | None = None
        self.refresh()

    def refresh(self) -> None:
        """Take in the decisions made and the values learnt since, by this shell or another."""
        stamp = Stamp.of(self.folder, "journal")
        has_decisions = stamp != self._journal_stamp
        if has_decisions:
            self.links = journal.read(self.folder / "journal")
            self.policy = Policy(self.links)
            self._teach()
        state = known.state()
        if state != self._known_state:
            self._take_in_known_values(state)
        if has_decisions or state != self._known_state:
            self._apply_policy()
        self._journal_stamp, self._known_state = stamp, state

    def decide(self, decision: journal.Decision) -> None:
        journal.append(self.folder / "journal", decision)
        self.refresh()

    def seal(self, page: Page, seals: Iterable[Seal]) -> None:
        """Seal what the table called open."""
        self.seals[page.number] = [*self.seals.get(page.number, ()), *seals]
        self._apply_policy()

    def _teach(self) -> None:
        """Have this session's credentials masked in all the others, but for those that were waived."""
        if not is_shelved(self.folder):
            return
        origins = {
            (self.table.pages[number].digest, seal.rule): self.table.pages[number]
            for number, seals in self.table.seals.items()
            for seal in seals
            if seal.spans and seal.origin == number and not self.policy.waives(self.table.pages[number], seal.rule)
        }

        def values() -> Iterator[bytes]:
            from cdbsh.gates.tracing.trail import followed_values

            for page in set(origins.values()):
                body, findings = self.standing(page)
                yield from (value for found in findings for value in followed_values(self.gate, body, found))

        parts = [self.gate.version.encode(), *(digest + rule.encode() for digest, rule in sorted(origins))]
        with suppress(OSError):  # a home that cannot be written keeps what it has learnt
            known.learn(self.folder.name, files.checksum(parts) if origins else "", values)

    def _take_in_known_values(self, state: str) -> None:
        table = self.table
        table_state = f"{self.checksum} {table.gate}"
        places = known_places(self.folder, table, self.swap, table_state=table_state, values_state=state)
        self.seals = dict(table.seals)
        self.seals |= {number: [*table.seals.get(number, ()), *seals] for number, seals in places.seals.items()}
        self.shown = table
        if places.in_words:
            values = known.search()
            self.shown = words.with_clean_words(table, words.words_of(table), lambda word: known.findings(values, word))

    def _apply_policy(self) -> None:
        self.sealed = self.policy.sealed(self.table.pages, self.seals)
        self.withheld = {number: seals for number, seals in self.sealed.items() if not seals[0].spans}
        self.pages = list(self.shown.pages)
        for number in self.sealed:
            page = self.pages[number]
            masked = self.masked(page)
            self.pages[number] = masked.row(page) if masked else _without_words(page)
        self._trail = None
        self.generation += 1

    def masked(self, page: Page) -> MaskedPage | None:
        """None if the page is open, or withheld."""
        if page.number not in self.sealed or page.number in self.withheld:
            return None
        return MaskedPage(self.swap.get(page.digest), self.sealed[page.number])

    @property
    def title(self) -> str:
        # The agent made its title from the session, and may have used a page that has been buried since.
        if self.shown.title and not any(seals[0].reason == "tombstone" for seals in self.withheld.values()):
            prompt = next((page for page in self.pages if page.kind == "prompt"), None)
            masked = self.masked(prompt) if prompt else None  # some agents' titles are that prompt, cut short
            return masked.label(self.shown.title) if masked else self.shown.title
        said = [page for page in self.pages if page.thread == MAIN and page.label]
        asked = [page.label for page in said if page.kind == "prompt"]
        worded = (label for label in asked if " " in label or not label.startswith("/"))  # a bare /init says little
        answered = (page.label for page in said if page.kind == "reply")
        return next(chain(worded, asked, answered), "")

    @property
    def concealment(self) -> str:
        """A checksum of what is hidden. When it changes, whatever was derived from the pages must be made again."""
        return self.concealment_before(len(self.pages))

    def concealment_before(self, end: int) -> str:
        parts = [
            self.pages[number].digest + repr([seal.spans for seal in seals]).encode()
            for number, seals in self.sealed.items()
            if number < end
        ]
        if self.shown is not self.table:
            own = words.words_of(self.table)
            parts += [encode(word) for word in words.words_of(self.shown) if word not in own]
        return files.checksum(parts)

    def indexable(self, page: Page) -> bytes | None:
        """What an index may see of a page, going by its seals. None if it is withheld."""
        if page.number in self.withheld:
            return None
        masked = self.masked(page)
        return masked.body if masked else self.swap.get(page.digest)

    def unscreened(self, page: Page) -> tuple[bytes, list[Finding]]:
        """A body, with what today's gate finds in it."""
        body = self.swap.get(page.digest)
        return body, list(self.gate.screen(body, page.kind))

    def standing(self, page: Page) -> tuple[bytes, list[Finding]]:
        """Likewise, but for the findings that were waived or excused."""
        body, findings = self.unscreened(page)
        seals = [seal for seal in self.table.seals.get(page.number, ()) if seal.origin == page.number]
        excused = {seal.rule for seal in seals if seal.excused} - {seal.rule for seal in seals if not seal.excused}
        return body, [one for one in findings if one.rule not in excused and not self.policy.waives(page, one.rule)]

    def unscreened_facts(self, page: Page) -> list[FileFact]:
        if page.facts is None:
            return []
        with suppress(TypeError, ValueError):
            rows = msgpack.unpackb(self.swap.get(page.facts), unicode_errors="surrogatepass")
            facts = [FileFact(*row) for row in rows]
            if all(tuple(map(type, fact)) == _FACT_TYPES for fact in facts):
                return facts
        raise DamageError(f"the image is damaged at page {page.number}; ingest the transcript again")

    def findings_in(self, text: bytes, kind: Kind, before: int = 0) -> list[Finding]:
        """In a text that is no page: what the gate finds, the sealed content that it repeats, and known values."""
        if self._trail is None:
            self._trail = self.trail_of(sorted({seal.origin for seals in self.sealed.values() for seal in seals}))
        echoes = [echo.finding for echo in self._trail.find(text)]
        return [*self.screen(text, kind, before), *echoes, *known.findings(known.search(), text)]

    def screen(self, text: bytes, kind: Kind, before: int) -> list[Finding]:
        """What the gate finds. What the person or the model wrote before the page `before` is no injection."""
        return [
            one
            for one in self.gate.screen(text, kind)
            if not (before and one.reason == "injection" and self._own_words.cover(text[one.start : one.end], before))
        ]

    @cached_property
    def _own_words(self) -> "OwnWords":
        from cdbsh.gates.tracing.own_words import OWN_KINDS, OwnWords

        pages = (page for page in self.table.pages if page.kind in OWN_KINDS)
        return OwnWords((page.number, self.swap.get(page.digest)) for page in pages)

    def rules_on(self, text: str, kind: Kind) -> list[str]:
        return [found.rule for found in self.findings_in(encode(text), kind)]

    def trail_of(self, origins: Iterable[int]) -> "Trail":
        """Follows the sealed content of these pages."""
        from cdbsh.gates.tracing.trail import Trail

        trail = Trail(self.gate)
        for number in origins:
            trail.add(number, *self.standing(self.pages[number]))
        return trail


def _without_words(page: Page) -> Page:
    return page._replace(label="", description="", paths=(), folder=page.folder and UNKNOWN_FOLDER)


def text_of_facts(facts: Iterable[FileFact]) -> str:
    """All that they hold, for the gate to screen."""
    return "\n".join(text for fact in facts for text in (fact.path, fact.old, fact.text))
