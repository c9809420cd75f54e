"""Which pages are sealed, given the gate's seals and the journal's decisions."""

import re
from collections.abc import Iterable, Mapping, Sequence

from cdbsh.core.pages import Page
from cdbsh.core.verdict import Seal
from cdbsh.image.journal import Link


class Policy:
    """What tightens the gate counts whoever decided it. What loosens it counts only if this user did."""

    def __init__(self, links: Iterable[Link]) -> None:
        self._cleared: dict[str, int] = {}  # digest to its place in the journal
        self._waived: dict[str, set[str]] = {}
        self._buried: set[str] = set()
        self._distrusted: dict[str, int] = {}
        for place, link in enumerate(links):
            action, subject = link.decision.action, link.decision.subject
            if action in ("clear", "waive") and link.ours:
                self._cleared[subject] = place
                self._waived.setdefault(subject, set()).update(link.decision.rules)
                self._buried.discard(subject)
            elif action in ("tombstone", "revoke"):
                self._cleared.pop(subject, None)
                self._waived.pop(subject, None)
                if action == "tombstone":
                    self._buried.add(subject)
            elif action == "distrust":
                self._distrusted[subject] = place

    def is_cleared(self, page: Page) -> bool:
        return page.digest.hex() in self._cleared

    def waives(self, page: Page, rule: str) -> bool:
        return rule in self._waived.get(page.digest.hex(), ())

    def sealed(self, pages: Sequence[Page], seals: Mapping[int, Sequence[Seal]]) -> dict[int, list[Seal]]:
        """The seals that stand, by page and in order. Those that withhold a page come before those that mask it."""
        standing = {
            number: [
                seal
                for seal in sorted(some, key=lambda seal: bool(seal.spans))
                if not seal.excused and self._stands(seal, pages[number]) and self._stands(seal, pages[seal.origin])
            ]
            for number, some in seals.items()
        }
        if self._buried or self._distrusted:
            for page, seal in self._decided(pages):
                standing.setdefault(page.number, []).insert(0, seal)
        return {number: standing[number] for number in sorted(standing) if standing[number]}

    def _stands(self, seal: Seal, page: Page) -> bool:
        return not self.waives(page, seal.rule) and not (seal.stale and self.is_cleared(page))

    def _decided(self, pages: Sequence[Page]) -> Iterable[tuple[Page, Seal]]:
        by_call: dict[str, Seal] = {}
        for page in pages:
            cleared_at = self._cleared.get(page.digest.hex(), -1)
            if page.digest.hex() in self._buried:
                seal = Seal("tombstone", "tombstone", page.number)
            elif any(
                place > cleared_at and comes_from(source, page, pages) for source, place in self._distrusted.items()
            ):
                seal = Seal("revoked", "revoked-source", page.number)
            elif page.kind == "note" and page.call_id in by_call and cleared_at < 0:
                seal = by_call[page.call_id]  # the full text or the late answer of a withheld result
            else:
                continue
            if page.kind == "result" and page.call_id:
                by_call[page.call_id] = seal
            yield page, seal


def comes_from(source: str, page: Page, pages: Sequence[Page]) -> bool:
    """Whether a page is the output of this tool, or of a call to this host or one under it."""
    if page.kind not in ("result", "note"):
        return False
    label = pages[page.partner].label if page.partner is not None else ""
    hosts = re.findall(r"://(?:[^/@\s]*@)?([\w.-]+)", label.lower())
    return page.tool.lower() == source or any(f".{host}".endswith(f".{source}") for host in hosts)
