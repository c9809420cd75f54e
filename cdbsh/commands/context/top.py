"""`top`: what filled the window."""

from collections.abc import Iterator
from typing import Annotated, NamedTuple, cast

from cdbsh.analysis.context.shares import Grouping, Share, shares
from cdbsh.analysis.context.window import Window
from cdbsh.analysis.cost.spending import Spending
from cdbsh.analysis.selection import select
from cdbsh.commands.common.rows import Row, row, short_tool
from cdbsh.commands.common.screenful import ROWS, more_rows
from cdbsh.framework.debugger import Debugger
from cdbsh.framework.declare import Param, command
from cdbsh.framework.params import Limit, OnlyThread
from cdbsh.render.blocks import Block, Grid, Line, cite, clipped, dim, left, path_column, right
from cdbsh.text.wording import dollars, rounded


class Top(NamedTuple):
    by: str
    shares: list[Share]
    pages: list[Row]  # the costliest page of each share that is shown
    carried_tokens: int
    usd_per_token: float | None  # the mean list price of a token that was sent, cached or not

    def show(self) -> Iterator[Block]:
        if not self.shares:
            yield "No file tool was used. `top tool` shows what was." if self.by == "file" else "No page was in view."
            return
        about = [right("pages"), right("worst"), path_column(self.by)]
        if self.by == "page":
            about = [right("page"), left("what"), clipped("about")]
        yield Grid(
            (right("tokens"), right("sent"), right("share"), right("cost"), *about),
            map(self._line, self.shares, self.pages),
        )
        yield from more_rows(len(self.shares), len(self.pages), f"top {self.by}")
        yield dim("Sent is the tokens, estimated, times the requests that held them.")

    def _line(self, share: Share, page: Row) -> list[Line]:
        part = f"{share.carried_tokens / (self.carried_tokens or 1):.0%}"
        cost = "" if self.usd_per_token is None else dollars(share.carried_tokens * self.usd_per_token)
        costs: list[Line] = [f"{share.tokens:,}", rounded(share.carried_tokens), part, cost]
        if self.by == "page":
            return [*costs, cite(share.page), page.what, page.description]
        return [*costs, f"{share.pages:,}", cite(share.page), short_tool(share.name)]


@command("top tool", mcp=True)
def top(
    debugger: Debugger,
    by: Annotated[str, Param("BY", "what to rank", choices=("page", "tool", "file"))] = "page",
    *,
    thread: OnlyThread = None,
    limit: Limit = None,
) -> Top:
    """Rank what filled the window, by page, tool or file.

    A page is sent again with every turn until a compaction drops it, so its cost is its size times those turns.
    Sizes are estimated at 4 bytes a token, without images. Turns are recorded, or else inferred from the pages.
    The dollars are at the session's mean list price for a token sent.
    """
    image = debugger.image
    window = image.analysis(Window)
    pages = select(image, thread=thread)
    found = shares(image, window, pages, cast("Grouping", by))
    rows = [row(image, image.pages[share.page]) for share in found[: limit or ROWS]]
    return Top(
        by=by,
        shares=found,
        pages=rows,
        carried_tokens=sum(page.tokens * window.turns_carried(page) for page in pages),
        usd_per_token=image.analysis(Spending).usd_per_token_sent(),
    )
