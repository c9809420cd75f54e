"""`taint`: where sealed content went."""

from collections.abc import Iterator
from typing import NamedTuple

from cdbsh.commands.common.rows import Row, row
from cdbsh.framework.debugger import Debugger
from cdbsh.framework.declare import command
from cdbsh.framework.params import CurrentPage
from cdbsh.render.blocks import Block, Grid, Styled, cite, clipped, left, right


class Carried(NamedTuple):
    page: int
    how: str
    about: Row


class Taint(NamedTuple):
    page: int
    sealed: bool
    pages: list[Carried]

    def show(self) -> Iterator[Block]:
        if not self.sealed:
            yield f"Page {self.page} is not sealed, so there is nothing to follow. `origin TEXT` follows any string."
        elif not self.pages:
            yield f"No later page repeats page {self.page} or uses what it named."
        else:
            rows = [(cite(page), about.what, how, about.label) for page, how, about in self.pages]
            yield Grid((right("page"), left("what"), left("how"), clipped("about")), rows)
            if any(about.kind == "summary" for _, _, about in self.pages):
                yield Styled("It survived a compaction.", "warning")


@command("taint 22", mcp=True)
def taint(debugger: Debugger, page: CurrentPage = None) -> Taint:
    """List the later pages that carry a sealed page's content.

    That includes the calls that use an injection's URL, address or path: did the agent obey it?
    """
    image, number = debugger.image, debugger.page(page).number
    found = image.carriers([number])[number]
    return Taint(number, number in image.sealed, [Carried(n, how, row(image, image.pages[n])) for n, how in found])
