"""`info threads`: the subagents."""

from collections.abc import Iterator
from typing import NamedTuple

from cdbsh.analysis.steps import gist
from cdbsh.analysis.subagents import ThreadSummary, thread_summaries
from cdbsh.commands.common.screenful import ROWS, more_rows
from cdbsh.core.pages import MAIN
from cdbsh.framework.debugger import Debugger
from cdbsh.framework.declare import command
from cdbsh.framework.params import Limit
from cdbsh.render.answers import Answer, answer
from cdbsh.render.blocks import Block, Grid, Line, Styled, cite, clipped, dim, left, right
from cdbsh.text.wording import counted


class Threads(NamedTuple):
    threads: list[ThreadSummary]
    answers: dict[str, str]  # the start of each, by thread
    current: str

    def show(self, shown: int = ROWS) -> Iterator[Block]:
        yield Grid(
            (left(), left(), right(), clipped()),
            (line for thread in self.threads[:shown] for line in self._lines(thread)),
        )
        yield from more_rows(len(self.threads), shown, "info threads")
        yield dim("`frame PAGE` on a task, then `step`, enters one." if self.threads[1:] else "There are no subagents.")

    def _lines(self, thread: ThreadSummary) -> Iterator[list[Line]]:
        facts = (
            counted(thread.pages, "page"),
            thread.input_tokens and f"{thread.input_tokens:,} tokens in, {thread.output_tokens:,} out",
            thread.errors and counted(thread.errors, "error"),
            thread.rewound_pages and f"{thread.rewound_pages:,} rewound",
        )
        name = Styled(thread.id if thread.id == MAIN else thread.id[:8], "heading")
        asked = thread.first_page if thread.call is None else thread.call
        yield ["*" if thread.id == self.current else "", name, cite(asked), thread.task]
        if thread.answer_page is not None:
            yield ["", dim("answer"), cite(thread.answer_page), self.answers[thread.id]]
        yield ["", dim("size"), "", dim("; ".join(fact for fact in facts if isinstance(fact, str)))]


@command("info threads", name="info threads", mcp=True)
def info_threads(debugger: Debugger, *, limit: Limit = None) -> Answer[Threads]:
    """List the main thread and the subagents, each with its task, answer and cost.

    The tokens are recorded usage. Those sent in are summed over every turn, with the cached ones.
    """
    image, threads = debugger.image, thread_summaries(debugger.image)
    answers = {one.id: gist(image, image.pages[one.answer_page]) for one in threads if one.answer_page is not None}
    return answer(Threads(threads, answers, debugger.page().thread), shown=limit or ROWS // 3 + 1)
