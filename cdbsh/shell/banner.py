"""What the shell says on attaching."""

from collections.abc import Iterator
from typing import NamedTuple

from cdbsh.analysis.findings.highlights import Highlight, highlights
from cdbsh.framework.debugger import Debugger
from cdbsh.render.blocks import Block, Grid, Styled, clipped_line, dim, left, wrapped
from cdbsh.text.wording import clock, counted


class Banner(NamedTuple):
    title: str
    agent: str
    started: float | None
    pages: int
    highlights: list[Highlight]

    def show(self) -> Iterator[Block]:
        yield clipped_line(Styled(self.title or "An untitled session", "heading"))
        yield dim(
            ", ".join(filter(None, (self.agent, clock(self.started, "%Y-%m-%d %H:%M"), counted(self.pages, "page"))))
        )
        yield Grid((left(), wrapped()), [(Styled(f"  {one.command}", "command"), one.text) for one in self.highlights])
        yield dim("`bt` lists the steps, `ws QUESTION` answers from them, `help` has the rest.")


def banner(debugger: Debugger) -> Banner:
    image = debugger.image
    return Banner(
        title=image.title,
        agent=image.agent,
        started=image.pages[0].time,
        pages=len(image.pages),
        highlights=highlights(image),
    )
