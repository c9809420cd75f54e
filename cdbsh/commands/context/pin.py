"""`pin` and `unpin`: pages that every view holds."""

from collections.abc import Iterator
from typing import Annotated, NamedTuple

from cdbsh.commands.common.rows import Row, row
from cdbsh.core.errors import CdbshError
from cdbsh.core.pages import tokens
from cdbsh.framework.debugger import Debugger
from cdbsh.framework.declare import Param, command
from cdbsh.framework.params import page_number
from cdbsh.render.blocks import Block, Grid, Styled, cite, clipped, dim, left, right
from cdbsh.text.wording import counted


class Pins(set[int]):
    """The pages that every later view of their thread holds."""


class Pinned(NamedTuple):
    pages: list[Row]
    tokens: int
    budget: int

    def show(self) -> Iterator[Block]:
        if not self.pages:
            yield "No page is pinned. `pin PAGE` keeps one in every later view."
            return
        yield Grid(
            (right("page"), left("what"), clipped("about"), right("tokens")),
            [(cite(page.page), page.what, page.description, f"{tokens(page.bytes):,}") for page in self.pages],
        )
        taken = f"The pins take {self.tokens:,} of {counted(self.budget, 'token')}"
        yield Styled(f"{taken}; raise `view-budget`.", "warning") if self.tokens > self.budget else dim(f"{taken}.")


@command("pin 2")
def pin(
    debugger: Debugger,
    page: Annotated[
        int | None, Param("PAGE", "the page to pin; with none, list the pins", parse=page_number, completes="page")
    ] = None,
) -> Pinned:
    """Keep a page whole in every later `view` of its thread, and in `plan`.

    Pins last until the next attach.
    """
    if page is not None:
        chosen = debugger.page(page)
        if chosen.unseen:
            raise CdbshError(f"the model never saw page {chosen.number}, so no view holds it; read it with `x`")
        debugger.image.read(chosen)  # refuses a sealed page
        debugger.state(Pins).add(chosen.number)
    return _pinned(debugger)


@command("unpin")
def unpin(
    debugger: Debugger,
    page: Annotated[
        int | None, Param("PAGE", "the page to release; by default all", parse=page_number, completes="page")
    ] = None,
) -> Pinned:
    """Let the planner drop a pinned page again."""
    pins = debugger.state(Pins)
    if page is None:
        pins.clear()
    elif (number := debugger.page(page).number) in pins:
        pins.remove(number)
    else:
        raise CdbshError(f"page {number} is not pinned; `pin` lists those that are")
    return _pinned(debugger)


def _pinned(debugger: Debugger) -> Pinned:
    pages = [debugger.page(number) for number in sorted(debugger.state(Pins))]
    rows = [row(debugger.image, page) for page in pages]
    return Pinned(rows, tokens(sum(page.bytes for page in rows if not page.withheld)), debugger.settings["view-budget"])
