"""Screening a whole session: each page, then what repeats sealed content, then the table's own words."""

from collections.abc import Iterable, Sequence
from functools import cache

from cdbsh.core.pages import Kind, Page
from cdbsh.core.protocols import Gate
from cdbsh.core.verdict import Finding, Seal, seals_from
from cdbsh.gates.tracing.own_words import OWN_KINDS, OwnWords
from cdbsh.gates.tracing.trail import Echo, Trail
from cdbsh.image import words
from cdbsh.image.format.swap import Swap
from cdbsh.image.format.table import Table, changed_rows
from cdbsh.image.ingest.verdicts import Content, Verdicts


class Screening:
    def __init__(self, gate: Gate, earlier: Table | None = None) -> None:
        """`earlier` is this user's table of the session before it grew. What today's gate passed there is passed."""
        self._gate = gate
        self._verdicts = Verdicts(gate)
        self._earlier = earlier if earlier and earlier.gate == gate.version else None
        self._passed: dict[bytes, Kind] = {}  # by digest
        if self._earlier:
            self._passed = {page.digest: page.kind for page in self._earlier.pages}
            for number in self._earlier.seals:
                self._passed.pop(self._earlier.pages[number].digest, None)

    def see(self, digest: bytes, kind: Kind, body: bytes) -> None:
        if self._passed.get(digest) != kind:
            self._verdicts.show(digest, kind, body)

    def sealed(self, table: Table, swap: Swap) -> Table:
        """The table with today's seals, pages that were not yet seen included. Its old seals stay, as stale."""
        doubted = [page for page in table.pages if self._passed.get(page.digest) != page.kind]
        found = self._findings_in(doubted, swap)
        excused = _own_passages(found, table.pages, swap)
        standing = {page: [one for one in found[page] if (page.number, one) not in excused] for page in found}
        trail, followed = self._trail(standing, swap)
        # With nothing new to follow, what was searched before need not be searched again.
        earlier = self._earlier if self._earlier and followed <= _followed_in(self._earlier) else None
        echoes_in = cache(lambda digest: trail.find(swap.get(digest)))
        searched = doubted if earlier else table.pages
        echoes = {page: echoes_in(page.digest) for page in searched if echoes_in(page.digest)} if trail else {}
        seals = {
            page.number: _seals_of(page, found.get(page, []), echoes.get(page, []), excused)
            for page in sorted({*found, *echoes})
        }
        for number, before in table.seals.items():
            if kept := _with_stale(seals.get(number, []), before):
                seals[number] = kept
        return self._with_clean_words(table._replace(gate=self._gate.version, seals=seals), trail, earlier)

    def _findings_in(self, pages: list[Page], swap: Swap) -> dict[Page, list[Finding]]:
        for page in pages:
            if (page.digest, page.kind) not in self._verdicts.shown:
                self._verdicts.show(page.digest, page.kind, swap.get(page.digest))
        found = self._verdicts.found()
        return {page: found[page.digest, page.kind] for page in pages if (page.digest, page.kind) in found}

    def _trail(self, standing: dict[Page, list[Finding]], swap: Swap) -> tuple[Trail, set[Content]]:
        trail = Trail(self._gate)
        followed: set[Content] = set()
        for page, findings in standing.items():
            if findings and (page.digest, page.kind) not in followed:
                followed.add((page.digest, page.kind))
                trail.add(page.number, swap.get(page.digest), findings)
        return trail, followed

    def _with_clean_words(self, table: Table, trail: Trail, earlier: Table | None) -> Table:
        def screen(text: bytes) -> list[Finding]:
            return [*self._gate.screen(text, "note"), *(echo.finding for echo in trail.find(text))]

        new = words.words_of(_without_rows_of(earlier, table) if earlier else table)
        return words.with_clean_words(table, new, screen)


def screen_again(table: Table, swap: Swap, gate: Gate) -> Table:
    """For a table from someone else, or from another gate: what it says of a page never outranks today's gate."""
    return Screening(gate).sealed(table, swap)


def _without_rows_of(earlier: Table, table: Table) -> Table:
    pages, turns = changed_rows(table.pages, earlier.pages), changed_rows(table.turns, earlier.turns)
    return table._replace(pages=list(pages.values()), turns=list(turns.values()))


def _own_passages(found: dict[Page, list[Finding]], pages: Sequence[Page], swap: Swap) -> set[tuple[int, Finding]]:
    """The injections that are no such thing, since the person or the model wrote those words earlier."""
    passages: dict[tuple[int, Finding], bytes] = {}
    for page, findings in found.items():
        if injections := [one for one in findings if one.reason == "injection"]:
            body = swap.get(page.digest)
            passages |= {(page.number, one): body[one.start : one.end] for one in injections}
    last = max((number for number, _ in passages), default=0)
    written = ((page.number, swap.get(page.digest)) for page in pages[:last] if page.kind in OWN_KINDS)
    own = OwnWords(written)
    return {(number, one) for (number, one), passage in passages.items() if own.cover(passage, number)}


def _seals_of(page: Page, findings: list[Finding], echoes: list[Echo], own: set[tuple[int, Finding]]) -> list[Seal]:
    standing: list[tuple[int, Finding]] = []
    excused: list[tuple[int, Finding]] = []
    for one in findings:
        (excused if (page.number, one) in own else standing).append((page.number, one))
    for echo in echoes:
        # What was written before an injection came cannot be a quotation of it.
        came_first = echo.reason == "injection" and page.kind in OWN_KINDS and page.number < echo.origin
        (excused if came_first else standing).append((echo.origin, echo.finding))
    return [*seals_from(standing), *(seal._replace(excused=True) for seal in seals_from(excused))]


def _with_stale(today: list[Seal], before: Iterable[Seal]) -> list[Seal]:
    """A seal whose reason today's gate gives too has only changed its name."""
    reasons = {seal.reason for seal in today}
    return today + [seal._replace(stale=True) for seal in before if seal.reason not in reasons and not seal.excused]


def _followed_in(table: Table) -> set[Content]:
    return {
        (table.pages[number].digest, table.pages[number].kind)
        for number, seals in table.seals.items()
        if any(seal.origin == number and not (seal.excused or seal.stale) for seal in seals)
    }
