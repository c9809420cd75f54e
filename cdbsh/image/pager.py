"""An attached image. Its methods are the one way out for page bytes: digest, journal, gate."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import msgpack

from cdbsh.core.errors import DamageError, SealedError
from cdbsh.core.files import Stamp
from cdbsh.core.pages import MAIN, FileFact, Kind, Page
from cdbsh.core.text import decode, encode
from cdbsh.core.verdict import Finding, Seal
from cdbsh.image import journal
from cdbsh.image.policy import Policy
from cdbsh.image.swap import Swap
from cdbsh.image.table import Table

if TYPE_CHECKING:
    from cdbsh.core.protocols import Gate
    from cdbsh.gates.trail import Trail

RESIDENT_BYTES = 64 << 20  # of admitted bodies, kept so that each is screened once for each time it leaves the swap


class Image:
    def __init__(self, folder: Path, table: Table, checksum: str, swap: Swap, gate: Gate) -> None:
        self.folder = folder
        self.table = table
        self.checksum = checksum
        self.gate = gate
        self.swap = swap
        self._resident: dict[tuple[bytes, Kind], bytes] = {}
        self._resident_bytes = 0
        self._journal_stamp: Stamp | None = None
        self.generation = 0  # goes up whenever what is withheld may have changed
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

    def _apply_policy(self) -> None:
        self.withheld = self.policy.withheld(self.table.pages, self.table.seals)
        self.pages = list(self.table.pages)
        for number in self.withheld:
            self.pages[number] = self.pages[number]._replace(label="", paths=())
        self._resident.clear()
        self.__dict__.pop("_trail", None)
        self.generation += 1

    @property
    def title(self) -> str:
        """The agent's own title, or else the first thing that the person asked."""
        if self.table.title and not any(seals[0].reason == "tombstone" for seals in self.withheld.values()):
            return self.table.title
        said = [page for page in self.pages if page.thread == MAIN and page.label]
        asked = (page for page in said if page.kind == "prompt")
        answered = (page for page in said if page.kind == "reply")
        first = next(asked, None) or next(answered, None)
        return first.label if first else ""

    def call_of(self, page: Page) -> Page:
        """A result's call; any other page stands for itself."""
        return self.pages[page.partner] if page.kind == "result" and page.partner is not None else page

    def label(self, page: Page) -> str:
        return self.call_of(self.pages[page.number]).label

    def why_withheld(self, page: Page) -> str:
        """The first ground, as a few words. Empty if the page is open."""
        if page.number not in self.withheld:
            return ""
        seal = self.withheld[page.number][0]
        ground = seal.reason if seal.is_decided else f"{seal.reason} ({seal.rule})"
        return ground if seal.origin == page.number else f"{ground} from page {seal.origin}"

    def read(self, page: Page) -> bytes:
        """A page's exact bytes. Raises SealedError if it is withheld."""
        self._refuse_if_withheld(page)
        body = self._resident.get((page.digest, page.kind))
        return self._admit(page, self.swap.get(page.digest)) if body is None else body

    def text(self, page: Page) -> str:
        return decode(self.read(page))

    def open_body(self, page: Page) -> bytes | None:
        """None if the gate refuses it."""
        return next((body for _, body in self.admitted([page])), None)

    def admitted(
        self, pages: Iterable[Page], wanted: Callable[[bytes], object] | None = None
    ) -> Iterator[tuple[Page, bytes]]:
        """The pages that the gate lets out. With `wanted`, only those that it accepts are screened and given."""
        for page in pages:
            if page.number in self.withheld:
                continue
            resident = self._resident.get((page.digest, page.kind))
            body = self.swap.get(page.digest) if resident is None else resident
            if wanted is None or wanted(body):
                try:
                    admitted = self._admit(page, body) if resident is None else body
                except SealedError:
                    continue
                yield page, admitted

    def facts(self, page: Page) -> list[FileFact]:
        """What the page recorded of files. A pre-image is no part of any body, so it is screened here."""
        self.read(page)
        facts = self.unscreened_facts(page)
        if page.kind == "result" and not self._buried_paths().isdisjoint(fact.path for fact in facts):
            raise SealedError(f"page {page.number} recorded a file that a withheld page also holds; see `journal`")
        for rule in self.rules_on(facts, page.kind):
            if not self.policy.waives(page, rule):
                raise SealedError(f"the file recorded at page {page.number} is sealed ({rule}); see `help clear`")
        return facts

    def picture(self, page: Page, index: int) -> bytes:
        from cdbsh.core.pictures import picture_type

        self.read(page)
        data = self.swap.get(page.pictures[index])
        if not picture_type(data):
            raise SealedError(f"what page {page.number} calls a picture is not one, so it is withheld")
        return data

    def passes(self, text: str) -> bool:
        """Whether text from elsewhere in the image, such as a journal's reason, may be shown."""
        return not self.rules_on([FileFact(text, "read")], "note")

    def unscreened_facts(self, page: Page) -> list[FileFact]:
        if page.facts is None:
            return []
        with suppress(TypeError, ValueError):
            rows = msgpack.unpackb(self.swap.get(page.facts), unicode_errors="surrogatepass")
            facts = [FileFact(*row) for row in rows]
            if all(tuple(map(type, fact)) == (str, str, str, str, bool, int, int) for fact in facts):
                return facts
        raise DamageError(f"the image is damaged at page {page.number}; ingest the transcript again")

    def rules_on(self, facts: Iterable[FileFact], kind: Kind) -> list[str]:
        """The rules that fire on these facts, or on sealed content that they repeat."""
        body = encode("\n".join(text for fact in facts for text in (fact.path, fact.old, fact.text)))
        echoes = self._trail.find(body) if self._trail else []
        return [*(finding.rule for finding in self.gate.screen(body, kind)), *(echo.rule for echo in echoes)]

    def unscreened(self, page: Page) -> tuple[bytes, list[Finding]]:
        """A body with what today's gate finds in it, for the code that masks it: forensics, and `cdbsh.rewrite`."""
        body = self.swap.get(page.digest)
        return body, list(self.gate.screen(body, page.kind))

    def trail_of(self, origins: Iterable[int]) -> Trail:
        """Follows the sealed content of these pages, but for what was waived."""
        from cdbsh.gates.trail import Trail

        trail = Trail(self.gate)
        for page in (self.pages[number] for number in origins):
            body, findings = self.unscreened(page)
            trail.add(page.number, body, [found for found in findings if not self.policy.waives(page, found.rule)])
        return trail

    @cached_property
    def _trail(self) -> Trail | None:
        origins = sorted({seal.origin for seals in self.withheld.values() for seal in seals})
        return self.trail_of(origins) if origins else None

    def _buried_paths(self) -> set[str]:
        buried = (number for number, seals in self.withheld.items() if seals[0].is_decided)
        pages = self.table.pages
        partners = ((pages[number], pages[pages[number].partner or number]) for number in buried)
        return {path for pair in partners for page in pair for path in page.paths}

    def _admit(self, page: Page, body: bytes) -> bytes:
        findings = self.gate.screen(body, page.kind)
        if seals := [Seal(f.reason, f.rule, page.number) for f in findings if not self.policy.waives(page, f.rule)]:
            self.table.seals.setdefault(page.number, []).extend(seals)
            self._apply_policy()
            self._refuse_if_withheld(page)
        if not body.isascii():
            try:
                decode(body)
            except UnicodeDecodeError:
                raise DamageError(f"the image is damaged: page {page.number} is not text") from None
        self._resident_bytes += len(body)
        if self._resident_bytes > RESIDENT_BYTES:
            self._resident.clear()
            self._resident_bytes = len(body)
        self._resident[page.digest, page.kind] = body
        return body

    def _refuse_if_withheld(self, page: Page) -> None:
        if page.number in self.withheld:
            ground = self.why_withheld(page)
            raise SealedError(f"page {page.number} is sealed: {ground}. `audit` says more, and `peek` shows it masked")
