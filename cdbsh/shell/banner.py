"""What the shell says on attaching."""

from collections.abc import Iterator
from typing import NamedTuple

from cdbsh.analysis.context.window import is_full
from cdbsh.analysis.files.records import FileRecords
from cdbsh.analysis.files.touched import changed_files
from cdbsh.analysis.findings.diagnosis import Diagnosis
from cdbsh.analysis.findings.ranked import findings, notable
from cdbsh.commands.causes.analyze import brief, kind_label
from cdbsh.framework.debugger import Debugger
from cdbsh.image.safe import Image
from cdbsh.render.blocks import Block, Grid, Line, Styled, cite, clipped, clipped_line, dim, left, right
from cdbsh.text.wording import DAY_AND_MINUTE, clock, counted

TOP = 3
MOST_PAGES = 10_000  # a larger session would keep the prompt waiting, so its findings are left to `analyze`


class Highlight(NamedTuple):
    text: str
    command: str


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
            ", ".join(filter(None, (self.agent, clock(self.started, DAY_AND_MINUTE), counted(self.pages, "page"))))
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


def _highlights(image: Image, files_changed: int) -> Iterator[Highlight]:
    if files_changed:
        yield Highlight(f"{counted(files_changed, 'file')} changed", "files")
    if compactions := sum(map(is_full, image.compactions)):
        yield Highlight(counted(compactions, "compaction"), "lost")
    if image.threads:
        yield Highlight(counted(len(image.threads), "subagent"), "info threads")


def banner(debugger: Debugger) -> Banner:
    image = debugger.image
    is_small = len(image.pages) <= MOST_PAGES
    changed = FileRecords(image).changed if is_small else changed_files(image)
    return Banner(
        title=image.title,
        agent=image.agent,
        started=next((page.time for page in image.pages if page.time), None),
        pages=len(image.pages),
        findings=notable(image.analysis(findings)) if is_small else None,
        highlights=list(_highlights(image, len(changed))),
    )
