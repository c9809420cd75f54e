"""`audit`: what the gate found."""

from collections.abc import Iterator
from typing import NamedTuple

from cdbsh.commands.common.rows import Row, row, rows_of
from cdbsh.core.verdict import Reason
from cdbsh.framework.debugger import Debugger
from cdbsh.framework.declare import command
from cdbsh.image.safe import Image
from cdbsh.render.blocks import Block, Grid, Styled, cite, clipped, dim, left, right, wrapped


class AuditFinding(NamedTuple):
    page: int
    reason: Reason
    rule: str
    preview: str
    advice: str
    came_from: Row
    went_to: list[int]


class Audit(NamedTuple):
    findings: list[AuditFinding]
    sealed: list[Row]

    def show(self) -> Iterator[Block]:
        for finding in self.findings:
            source = finding.came_from
            yield [Styled(f"#{finding.page} ", "page"), Styled(finding.reason, "sealed"), dim(f" ({finding.rule})")]
            went = ", ".join(map(str, finding.went_to))
            facts = {
                "found": finding.preview,
                "from": f"{source.tool} {source.kind}{': ' if source.label else ''}{source.label}".strip(),
                "went to": f"{went}; see `taint {finding.page}`" if went else "no later page",
                "to do": finding.advice,
            }
            yield Grid((right(), wrapped()), [(dim(f"{name:>9}"), fact) for name, fact in facts.items() if fact])
        found = {finding.page for finding in self.findings}
        if others := [page for page in self.sealed if page.page not in found]:
            yield Styled("Also withheld:" if found else "Withheld:", "heading")
            yield Grid((right(), left(), clipped()), [(cite(page.page), page.what, page.seal) for page in others])
        if not self.sealed:
            yield "The gate found nothing, and no page is withheld."


@command("audit", mcp=True)
def audit(debugger: Debugger) -> Audit:
    """List every finding of the gate: where it came from, where it went, and what to do."""
    return debugger.analysis(audit_of)


def audit_of(image: Image) -> Audit:
    sightings = image.sightings()
    went = image.carriers(sorted({sighting.page for sighting in sightings}))
    findings = [
        AuditFinding(*sighting, row(image, image.pages[sighting.page]), [page for page, _ in went[sighting.page]])
        for sighting in sightings
    ]
    return Audit(findings, rows_of(image, image.sealed))
