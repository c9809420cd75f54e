"""`view`: the context that a budget should have held."""

from collections.abc import Iterator
from typing import NamedTuple

from cdbsh.analysis.context.planner.views import Planner
from cdbsh.commands.common.rows import Row, rows_of
from cdbsh.commands.common.screenful import name_pages
from cdbsh.commands.common.slices import show_slices
from cdbsh.commands.context.pin import Pins
from cdbsh.core.pages import Slice, tokens
from cdbsh.framework.debugger import Debugger
from cdbsh.framework.declare import command
from cdbsh.framework.params import Budget, CurrentPage
from cdbsh.render.blocks import Block, Styled, dim
from cdbsh.text.wording import counted


class Viewed(NamedTuple):
    page: int
    thread: str
    budget: int
    tokens: int
    slices: list[Slice]
    pages: list[Row]
    required: list[int]
    overflow_tokens: int
    left_out: list[int]
    sealed: list[int]

    def show(self) -> Iterator[Block]:
        if not (self.slices or self.left_out or self.sealed):
            yield f"Nothing comes before page {self.page} in its thread. Name a later page."
            return
        yield from show_slices(self.slices, self.pages)
        held = f"{counted(len(self.slices), 'slice')} of {counted(len(self.pages), 'page')}"
        yield dim(f"Before page {self.page}: {self.tokens:,} of {counted(self.budget, 'token')}, in {held}.")
        if self.left_out:
            yield dim(f"{counted(len(self.left_out), 'page')} left out; `x PAGE` brings any of them back.")
        if self.sealed:
            yield Styled(f"Sealed, and left out: {name_pages(self.sealed)}.", "sealed")
        if self.overflow_tokens:
            excess = counted(self.overflow_tokens, "token")
            yield Styled(f"The prompt and pins ({name_pages(self.required)}) exceed the budget by {excess}.", "warning")
            yield Styled("They were cut short. Raise -b, or `unpin` a page.", "warning")


@command("view -b 4000 12", mcp=True)
def view(debugger: Debugger, page: CurrentPage = None, *, budget: Budget = None) -> Viewed:
    """Show the context that a fixed budget should have held just before a page.

    It is chosen from the earlier pages of that page's thread: the prompt in force, the pinned pages, the newest
    turn, and the passages whose names were used most and most lately. The budget counts their text, and is the
    setting `view-budget` by default. If the prompt and pins alone exceed it, they are cut to half of it, and the
    answer says so.
    """
    image, chosen = debugger.image, debugger.page(page)
    budget = budget or debugger.settings["view-budget"]
    planned = image.analysis(Planner).view(chosen, budget, debugger.state(Pins))
    return Viewed(
        page=chosen.number,
        thread=chosen.thread,
        budget=budget,
        tokens=tokens(planned.size),
        slices=planned.slices,
        pages=rows_of(image, (part.page for part in planned.slices)),
        required=planned.required,
        overflow_tokens=tokens(planned.overflow),
        left_out=planned.left_out,
        sealed=planned.sealed,
    )
