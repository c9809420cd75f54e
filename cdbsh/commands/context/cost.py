"""`cost`: a session's tokens and dollars."""

from collections.abc import Iterator
from typing import NamedTuple

from cdbsh.analysis.cost.spending import Charge, Spending
from cdbsh.analysis.subagents import thread_summaries
from cdbsh.commands.common.money import ModelCost, bar, model_costs, model_grid, price, total_lines
from cdbsh.commands.common.rows import row
from cdbsh.commands.common.screenful import more_rows
from cdbsh.core.pages import MAIN
from cdbsh.framework.debugger import Debugger
from cdbsh.framework.declare import command
from cdbsh.framework.params import Limit
from cdbsh.image.safe import Image
from cdbsh.render.answers import Answer, answer
from cdbsh.render.blocks import Block, Grid, Line, cite, clipped, dim, left, right
from cdbsh.text.wording import rounded

PARTS_SHOWN = 5


class PartCost(NamedTuple):
    """What followed from one prompt, or what one subagent used."""

    page: int
    thread: str
    about: str
    tokens: int
    usd: float | None
    in_total: bool = False  # its dollars were recorded only as a part of the session's


class Cost(NamedTuple):
    usd: float | None  # of the models that have a price
    models: list[ModelCost]
    prompts: list[PartCost]
    subagents: list[PartCost]

    def show(self, shown: int = PARTS_SHOWN) -> Iterator[Block]:
        if not self.models:
            yield "No usage was recorded, so the cost is unknown."
            return
        yield from total_lines(self.usd, self.models)
        yield from ("", model_grid(self.models))
        for title, parts in (("prompt", self.prompts if self.prompts[1:] else []), ("subagent", self.subagents)):
            if parts:
                columns = (right("page"), right("tokens"), right("cost"), left(), clipped(title))
                yield from ("", Grid(columns, [self._line(part) for part in parts[:shown]]))
                yield from more_rows(len(parts), shown, "cost")

    def _line(self, part: PartCost) -> list[Line]:
        share = bar(part.usd or 0, self.usd) if self.usd else bar(part.tokens, sum(one.tokens for one in self.prompts))
        usd = dim("in total") if part.in_total else price(part.usd)
        return [cite(part.page), dim(rounded(part.tokens)), usd, share, part.about]


@command("cost", mcp=True)
def cost(debugger: Debugger, *, limit: Limit = None) -> Answer[Cost]:
    """Give the session's tokens and dollars, by model, prompt and subagent.

    The tokens are recorded usage, and a prompt's include those of its subagents. The dollars are the list prices of
    that day, from the genai-prices library. A model that it does not know is unpriced, unless the agent recorded its
    cost. To set a price, put a table such as `['my-model']` in `prices.toml` in CDBSH_HOME, with `input` and `output`
    in dollars for a million tokens, and if need be `cache_read`, `cache_write` and `hour_cache_write`.
    """
    image = debugger.image
    spending = image.analysis(Spending)
    prompts = [_part(image, page, MAIN, charge) for page, charge in spending.by_prompt().items()]
    started_at = {one.id: one.first_page if one.call is None else one.call for one in thread_summaries(image)}
    subagents = [
        _part(image, started_at[thread], thread, charge)
        for thread, charge in spending.by(lambda turn: turn.thread).items()
        if thread != MAIN and thread in started_at
    ]
    result = Cost(usd=spending.total.usd, models=model_costs(spending.by_model()), prompts=prompts, subagents=subagents)
    return answer(result, shown=limit or PARTS_SHOWN)


def _part(image: Image, page: int, thread: str, charge: Charge) -> PartCost:
    about = row(image, image.pages[page]).description.text
    in_total = charge.usd is None and not charge.unpriced_tokens
    return PartCost(page=page, thread=thread, about=about, tokens=charge.tokens, usd=charge.usd, in_total=in_total)
