"""Screening a whole session: each page, then what repeats sealed content, then the table's own words."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache
from itertools import chain
from operator import attrgetter

from cdbsh.core.pages import Kind, Page
from cdbsh.core.protocols import Gate
from cdbsh.core.verdict import WITHHELD, Finding, Seal
from cdbsh.gates.tracing.trail import Trail
from cdbsh.image.format.swap import Swap
from cdbsh.image.format.table import Table
from cdbsh.text.encoding import encode


class Screening:
    def __init__(self, gate: Gate, earlier: Table | None = None) -> None:
        """`earlier` is this user's table of the session before it grew. What today's gate passed there is passed."""
        self._gate = gate
        self._findings: dict[tuple[bytes, Kind], list[Finding]] = {}
        self._earlier = earlier if earlier and earlier.gate == gate.version else None
        self._passed: set[tuple[bytes, Kind]] = set()
        if self._earlier:
            seals = self._earlier.seals
            self._passed = {(page.digest, page.kind) for page in self._earlier.pages if page.number not in seals}

    def see(self, digest: bytes, kind: Kind, body: bytes) -> None:
        if (digest, kind) not in self._findings and (digest, kind) not in self._passed:
            self._findings[digest, kind] = list(self._gate.screen(body, kind))

    def sealed(self, table: Table, swap: Swap) -> Table:
        """The table with today's seals, once every page was seen. Seals that it had before stay, as stale."""
        trail = Trail(self._gate)
        seals: dict[int, list[Seal]] = {}
        followed: set[tuple[bytes, Kind]] = set()
        for page in table.pages:
            if findings := self._findings.get((page.digest, page.kind)):
                seals[page.number] = _distinct(Seal(found.reason, found.rule, page.number) for found in findings)
                if (page.digest, page.kind) not in followed:
                    followed.add((page.digest, page.kind))
                    trail.add(page.number, swap.get(page.digest), findings)
        # With nothing new to follow, what was searched before need not be searched again.
        earlier = self._earlier if self._earlier and followed <= _sealed_contents(self._earlier) else None
        echoes = cache(lambda digest: trail.find(swap.get(digest)))
        for page in table.pages:
            if trail and not (earlier and (page.digest, page.kind) in self._passed):
                derived = (Seal(echo.reason, echo.rule, echo.origin) for echo in echoes(page.digest))
                if found_here := _distinct([*seals.get(page.number, ()), *derived]):
                    seals[page.number] = found_here
        for number, stale in table.seals.items():
            today = seals.setdefault(number, [])
            today += [seal._replace(stale=True) for seal in stale if seal._replace(stale=False) not in today]

        def fires(text: str) -> bool:
            body = encode(text)
            return bool(self._gate.screen(body, "note") or (trail and trail.find(body)))

        passed = _words(earlier) if earlier else {}
        words = [word for word in _words(table) if word not in passed]
        return _with_clean_words(replace(table, gate=self._gate.version, seals=seals), words, fires)


def _sealed_contents(table: Table) -> set[tuple[bytes, Kind]]:
    return {(table.pages[number].digest, table.pages[number].kind) for number in table.seals}


def screen_again(table: Table, swap: Swap, gate: Gate) -> Table:
    """For a table from someone else, or from another gate: what it says of a page never outranks today's gate."""
    screening = Screening(gate)
    for digest, kind in {(page.digest, page.kind) for page in table.pages}:
        screening.see(digest, kind, swap.get(digest))
    return screening.sealed(table, swap)


def _distinct(seals: Iterable[Seal]) -> list[Seal]:
    return list(dict.fromkeys(seals))


def _words(table: Table) -> dict[str, None]:
    """Labels, tool names, titles and ids. They are shown without a page-in, so they pass the gate here."""
    words = dict.fromkeys([table.id, table.agent, table.cwd, table.title, table.caveat, *table.skipped])
    words |= dict.fromkeys([table.branch, table.project, table.parent, table.forked_from])
    words |= dict.fromkeys([*(turn.model for turn in table.turns), *(row.trigger for row in table.compactions)])
    for field in ("tool", "thread", "call_id", "label", "description"):
        words |= dict.fromkeys(map(attrgetter(field), table.pages))
    return words | dict.fromkeys(chain.from_iterable(map(attrgetter("paths"), table.pages)))


def _with_clean_words(table: Table, words: list[str], fires: Callable[[str], bool]) -> Table:
    if not fires("\n\n".join(words)):
        return table
    hidden = {word: f"{WITHHELD}{count or ''}" for count, word in enumerate(filter(fires, words))}

    def clean(word: str) -> str:
        return hidden.get(word, word)

    def clean_page(page: Page) -> Page:
        return page._replace(
            label="" if page.label in hidden else page.label,
            description="" if page.description in hidden else page.description,
            tool=clean(page.tool),
            call_id=clean(page.call_id),
            thread=clean(page.thread),
            paths=tuple(path for path in page.paths if path not in hidden),
        )

    return replace(
        table,
        id=clean(table.id),
        agent=clean(table.agent),
        cwd=clean(table.cwd),
        title="" if table.title in hidden else table.title,
        caveat=clean(table.caveat),
        branch=clean(table.branch),
        project=clean(table.project),
        parent=clean(table.parent),
        forked_from=clean(table.forked_from),
        skipped={clean(name): count for name, count in table.skipped.items()},
        pages=[clean_page(page) for page in table.pages],
        turns=[turn._replace(thread=clean(turn.thread), model=clean(turn.model)) for turn in table.turns],
        compactions=[row._replace(thread=clean(row.thread), trigger=clean(row.trigger)) for row in table.compactions],
        threads=[thread._replace(id=clean(thread.id)) for thread in table.threads],
    )
