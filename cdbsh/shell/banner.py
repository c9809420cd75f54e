"""What the shell says on attaching."""

from collections.abc import Iterator
from typing import NamedTuple

from cdbsh.analysis.highlights import Highlight, highlights
from cdbsh.commands._session import Session
from cdbsh.core.text import counted
from cdbsh.core.view import Block, Grid, Span, clock, dim


class Banner(NamedTuple):
    title: str
    agent: str
    started: float | None
    pages: int
    highlights: list[Highlight]

    def show(self) -> Iterator[Block]:
        yield Grid(["*"], [[Span(self.title or "An untitled session", "heading")]])
        yield dim(
            ", ".join(filter(None, (self.agent, clock(self.started, "%Y-%m-%d %H:%M"), counted(self.pages, "page"))))
        )
        yield Grid(("", "+"), [(Span(f"  {one.command}", "command"), one.text) for one in self.highlights])
        yield dim("`bt` lists the steps, `ws QUESTION` answers from them, `help` has the rest.")


def banner(session: Session) -> Banner:
    image = session.image
    return Banner(image.title, image.table.agent, image.pages[0].time, len(image.pages), highlights(image))
