"""`compactions`: when the context was cut, and by how much."""

from collections.abc import Iterator
from typing import NamedTuple

from cdbsh.analysis.context.window import CompactionEffect, Window, is_full
from cdbsh.commands.common.screenful import ROWS, figure, more_rows
from cdbsh.core.pages import MAIN
from cdbsh.framework.debugger import Debugger
from cdbsh.framework.declare import command
from cdbsh.framework.params import Limit
from cdbsh.render.answers import Answer, answer
from cdbsh.render.blocks import Block, Grid, Line, cite, clipped, dim, hint, right
from cdbsh.text.wording import counted

NONE_HAPPENED = "The context was never compacted."


class CompactionRow(NamedTuple):
    number: int
    page: int
    thread: str
    trigger: str
    partial: bool
    tokens_before: int | None
    tokens_after: int | None
    pages_dropped: int


class Compactions(NamedTuple):
    compactions: list[CompactionRow]  # of the whole main conversation
    others: list[CompactionRow]  # of subagents, and partial ones

    def show(self, shown: int = ROWS) -> Iterator[Block]:
        every = self.compactions + self.others
        if not every:
            yield NONE_HAPPENED
            return
        yield Grid(
            (right("n"), right("page"), right("before"), right("after"), right("dropped"), clipped("kind")),
            map(_line, every[:shown]),
        )
        yield from more_rows(len(every), shown, "compactions")
        yield [dim("Sizes are recorded tokens."), hint(" `lost N` shows what one left out.")]


def _line(row: CompactionRow) -> list[Line]:
    kind = (
        row.trigger,
        "some results only" if row.partial else "",
        "" if row.thread == MAIN else f"subagent {row.thread[:8]}",
    )
    sizes = figure(row.tokens_before), figure(row.tokens_after), counted(row.pages_dropped, "page")
    return [str(row.number), cite(row.page), *sizes, ", ".join(filter(None, kind))]


def numbered_compactions(debugger: Debugger) -> dict[int, CompactionEffect]:
    return dict(
        enumerate(sorted(debugger.image.analysis(Window).compactions, key=lambda one: not is_full(one.compaction)), 1)
    )


@command("compactions", mcp=True)
def compactions(debugger: Debugger, *, limit: Limit = None) -> Answer[Compactions]:
    """List the compactions, with the window's size before and after each.

    The size after is that of the next turn, so it includes the system prompt and whatever was attached again. In
    JSON, those of subagents and those that dropped only some results are under `others`.
    """
    full: list[CompactionRow] = []
    others: list[CompactionRow] = []
    for number, effect in numbered_compactions(debugger).items():
        compaction = effect.compaction
        row = CompactionRow(
            number=number,
            page=compaction.page,
            thread=compaction.thread,
            trigger=compaction.trigger,
            partial=compaction.trimmed is not None,
            tokens_before=effect.tokens_before,
            tokens_after=effect.tokens_after,
            pages_dropped=len(effect.dropped),
        )
        (full if is_full(compaction) else others).append(row)
    return answer(Compactions(full, others), shown=limit or ROWS)
