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
    def __init__(self, gate: Gate) -> None:
        self._gate = gate
        self._findings: dict[tuple[bytes, Kind], list[Finding]] = {}

    def see(self, digest: bytes, kind: Kind, body: bytes) -> None:
        if (digest, kind) not in self._findings:
            self._findings[digest, kind] = list(self._gate.screen(body, kind))

    def sealed(self, table: Table, swap: Swap) -> Table:
        """The table with today's seals, once every page was seen. Seals that it had before stay, as stale."""

        trail = Trail(self._gate)
        seals: dict[int, list[Seal]] = {}
        followed: set[tuple[bytes, Kind]] = set()
        for page in table.pages:
            if findings := self._findings[page.digest, page.kind]:
                seals[page.number] = _distinct(Seal(found.reason, found.rule, page.number) for found in findings)
                if (page.digest, page.kind) not in followed:
                    followed.add((page.digest, page.kind))
                    trail.add(page.number, swap.get(page.digest), findings)
        echoes = cache(lambda digest: trail.find(swap.get(digest)))
        if trail:
            for page in table.pages:
                derived = (Seal(echo.reason, echo.rule, echo.origin) for echo in echoes(page.digest))
                if found_here := _distinct([*seals.get(page.number, ()), *derived]):
                    seals[page.number] = found_here
        for number, earlier in table.seals.items():
            today = seals.setdefault(number, [])
            today += [seal._replace(stale=True) for seal in earlier if seal._replace(stale=False) not in today]

        def fires(text: str) -> bool:
            body = encode(text)
            return bool(self._gate.screen(body, "note") or (trail and trail.find(body)))

        return _with_clean_words(replace(table, gate=self._gate.version, seals=seals), fires)


def screen_again(table: Table, swap: Swap, gate: Gate) -> Table:
    """For a table from someone else, or from another gate: what it says of a page never outranks today's gate."""
    screening = Screening(gate)
    for digest, kind in {(page.digest, page.kind) for page in table.pages}:
        screening.see(digest, kind, swap.get(digest))
    return screening.sealed(table, swap)


def _distinct(seals: Iterable[Seal]) -> list[Seal]:
    return list(dict.fromkeys(seals))


def _with_clean_words(table: Table, fires: Callable[[str], bool]) -> Table:
    """Labels, tool names, titles and ids are shown without a page-in, so they pass the gate here."""
    words = dict.fromkeys([table.id, table.agent, table.cwd, table.title, table.caveat, *table.skipped])
    words |= dict.fromkeys([*(turn.model for turn in table.turns), *(row.trigger for row in table.compactions)])
    for field in ("tool", "thread", "call_id", "label"):
        words |= dict.fromkeys(map(attrgetter(field), table.pages))
    words |= dict.fromkeys(chain.from_iterable(map(attrgetter("paths"), table.pages)))
    if not fires("\n\n".join(words)):
        return table
    hidden = {word: f"{WITHHELD}{count or ''}" for count, word in enumerate(filter(fires, words))}

    def clean(word: str) -> str:
        return hidden.get(word, word)

    def clean_page(page: Page) -> Page:
        return page._replace(
            label="" if page.label in hidden else page.label,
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
        skipped={clean(name): count for name, count in table.skipped.items()},
        pages=[clean_page(page) for page in table.pages],
        turns=[turn._replace(thread=clean(turn.thread), model=clean(turn.model)) for turn in table.turns],
        compactions=[row._replace(thread=clean(row.thread), trigger=clean(row.trigger)) for row in table.compactions],
        threads=[thread._replace(id=clean(thread.id)) for thread in table.threads],
    )
