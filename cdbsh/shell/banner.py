"""What the shell says on attaching."""

from collections.abc import Iterator
from typing import NamedTuple

from cdbsh.analysis.findings.diagnosis import Diagnosis
from cdbsh.analysis.findings.highlights import Highlight, highlights
from cdbsh.analysis.findings.ranked import findings, notable
from cdbsh.commands.causes.analyze import brief, kind_label
from cdbsh.framework.debugger import Debugger
from cdbsh.render.blocks import Block, Grid, Line, Styled, cite, clipped, clipped_line, dim, left, right
from cdbsh.text.wording import clock, counted

TOP = 3
MOST_PAGES = 10_000  # a larger session would keep the prompt waiting, so its findings are left to `analyze`


class Banner(NamedTuple):
    title: str
    agent: str
    started: float | None
    pages: int
    findings: list[Diagnosis] | None  # None if they were not looked for
    highlights: list[Highlight]

    def show(self) -> Iterator[Block]:
        yield clipped_line(Styled(self.title or "An untitled session", "heading"))
        yield dim(
            ", ".join(filter(None, (self.agent, clock(self.started, "%Y-%m-%d %H:%M"), counted(self.pages, "page"))))
        )
        if self.findings:
            yield Grid((left(), right(), clipped()), map(_finding_line, self.findings[:TOP]))
        rows = [self._verdict, *self.highlights]
        yield Grid((left(), clipped()), [(Styled(f"  {one.command}", "command"), one.text) for one in rows])
        yield dim("`bt` lists the steps, `ws QUESTION` answers from them, `help` has the rest.")

    @property
    def _verdict(self) -> Highlight:
        if self.findings is None:
            return Highlight("says what went wrong", "analyze")
        found = (
            f"{counted(len(self.findings), 'finding')}, with the evidence" if self.findings else "nothing stands out"
        )
        return Highlight(found, "analyze")


def _finding_line(found: Diagnosis) -> list[Line]:
    return [["  ", kind_label(found.kind)], cite(found.page), brief(found)]


def banner(debugger: Debugger) -> Banner:
    image = debugger.image
    return Banner(
        title=image.title,
        agent=image.agent,
        started=image.pages[0].time,
        pages=len(image.pages),
        findings=notable(image.analysis(findings)) if len(image.pages) <= MOST_PAGES else None,
        highlights=highlights(image),
    )
