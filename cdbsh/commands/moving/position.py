"""Moving the current page, and showing where it stopped."""

from collections.abc import Iterator
from textwrap import wrap
from typing import NamedTuple

from cdbsh.analysis.steps import open_text, result_of
from cdbsh.commands.common.rows import Row, relative, row
from cdbsh.core.pages import Page
from cdbsh.framework.debugger import Debugger
from cdbsh.image.safe import Image
from cdbsh.render.blocks import Block, Grid, Styled, clipped, clipped_line, dim
from cdbsh.text.display import strip_ansi
from cdbsh.text.wording import counted

LINES_SHOWN = 14  # shared between a call and its result
PROSE_WIDTH = 76


class Glimpse(NamedTuple):
    about: Row
    text: str | None  # None if it is sealed

    def show(self, room: int) -> Iterator[Block]:
        yield clipped_line(self.about.header)
        if self.text is None:
            yield Styled(f"  [sealed: {self.about.seal}]", "sealed")
            return
        lines = [line.rstrip().expandtabs(4) for line in strip_ansi(self.text).split("\n") if line.strip()]
        if self.about.kind not in ("call", "result"):
            wrapped = (wrap(line[: PROSE_WIDTH * (room + 1)], PROSE_WIDTH) for line in lines[:room])
            lines = [part for parts in wrapped for part in parts] + lines[room:]
        yield Grid([clipped()], [[f"  {line[:400]}"] for line in lines[:room]])
        if len(lines) > room:
            yield dim(f"  … {counted(len(lines) - room, 'more line')}: `x {self.about.page}`")


class Stop(NamedTuple):
    page: int
    reason: str
    pages: list[Glimpse]  # a call and its result, or one page

    def show(self) -> Iterator[Block]:
        if self.reason:
            yield Styled(self.reason, "heading")
        for glimpse in self.pages:
            yield from glimpse.show(LINES_SHOWN // len(self.pages))


def stop_at(debugger: Debugger, page: Page, reason: str = "") -> Stop:
    image, debugger.position = debugger.image, page.number
    call = image.call_of(page)
    result = result_of(image, call) if call is page else page
    return Stop(page.number, reason, [_glimpse(image, part) for part in (call, result) if part])


def _glimpse(image: Image, page: Page) -> Glimpse:
    text = open_text(image, page)
    return Glimpse(row(image, image.pages[page.number]), text and relative(image, text))


def walk(image: Image, here: Page, forward: bool) -> Iterator[Page]:
    """The pages of every thread after a page, or back from it."""
    numbers = range(here.number + 1, len(image.pages)) if forward else range(here.number - 1, -1, -1)
    return (image.pages[number] for number in numbers)


def along_thread(debugger: Debugger, here: Page, forward: bool) -> Iterator[Page]:
    return (page for page in walk(debugger.image, here, forward) if page.thread == here.thread)
