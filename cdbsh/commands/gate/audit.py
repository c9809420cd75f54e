"""`audit`: what the gate found."""

from collections.abc import Iterator
from typing import NamedTuple

from cdbsh.commands.common.rows import Row, row, rows_of
from cdbsh.core.verdict import Reason
from cdbsh.framework.debugger import Debugger
from cdbsh.framework.declare import command
from cdbsh.image.safe import Image
from cdbsh.render.blocks import Block, Grid, Styled, cite, clipped, dim, left, right, wrapped
from cdbsh.text.wording import first_few

PAGES_NAMED = 12


class AuditFinding(NamedTuple):
    page: int
    reason: Reason
    rule: str
    preview: str
    advice: str
    outside: str  # where it lies in the transcript, if it is in no page; `page` is then one near it
    came_from: Row
    went_to: list[int]

    @property
    def source(self) -> str:
        step = self.came_from
        return f"{step.tool} {step.kind}{': ' if step.label else ''}{step.label}".strip()


class Audit(NamedTuple):
    findings: list[AuditFinding]
    sealed: list[Row]

    def show(self) -> Iterator[Block]:
        for finding in self.findings:
            page = Styled(f"{'near ' if finding.outside else ''}#{finding.page} ", "page")
            yield [page, Styled(finding.reason, "sealed"), dim(f" ({finding.rule})")]
            facts = {"found": finding.preview, **_whereabouts(finding), "to do": finding.advice}
            yield Grid((right(), wrapped()), [(dim(f"{name:>9}"), fact) for name, fact in facts.items() if fact])
        found = {finding.page for finding in self.findings if not finding.outside}
        if others := [page for page in self.sealed if page.page not in found]:
            yield Styled("Also sealed:" if found else "Sealed:", "heading")
            yield Grid((right(), left(), clipped()), [(cite(page.page), page.what, page.seal) for page in others])
        if not (self.sealed or self.findings):
            yield "The gate found nothing, and no page is sealed."


def _whereabouts(finding: AuditFinding) -> dict[str, str]:
    if finding.outside:
        return {"in": f"{finding.outside}, outside the pages"}
    went = first_few(list(map(str, finding.went_to)), PAGES_NAMED)
    return {"from": finding.source, "went to": f"{went}; see `taint {finding.page}`" if went else "no later page"}


@command("audit", mcp=True)
def audit(debugger: Debugger) -> Audit:
    """List every finding of the gate: where it came from, where it went, and what to do.

    That includes what no page holds: a file's earlier state, a duplicate, bookkeeping, a side file or a torn line.
    """
    return debugger.image.analysis(audit_of)


def audit_of(image: Image) -> Audit:
    strays = image.strays()  # first, since their values may be in pages too
    sightings = image.sightings()
    went = image.carriers({sighting.page for sighting in sightings})
    findings = [
        AuditFinding(
            *found,
            came_from=row(image, image.pages[found.page]),
            went_to=[] if found.outside else [page for page, _ in went[found.page]],
        )
        for found in (*sightings, *strays)
    ]
    return Audit(findings, rows_of(image, image.sealed))
