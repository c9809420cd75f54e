"""Move through time: subagents."""

from collections.abc import Iterator
from typing import NamedTuple

from cdbsh.analysis.steps import gist
from cdbsh.analysis.subagents import ThreadSummary, thread_summaries
from cdbsh.commands._declare import command
from cdbsh.commands._params import Limit
from cdbsh.commands._screenful import ROWS, more
from cdbsh.commands._session import Session
from cdbsh.core.pages import MAIN
from cdbsh.core.text import counted
from cdbsh.core.view import Block, Grid, Line, Span, cite, dim


class Threads(NamedTuple):
    threads: list[ThreadSummary]
    answers: dict[str, str]  # the start of each, by thread
    current: str
    shown: int

    def show(self) -> Iterator[Block]:
        yield Grid(("", "", ">", "*"), (line for thread in self.threads[: self.shown] for line in self._lines(thread)))
        yield from more(len(self.threads), self.shown, "info threads")
        yield dim("`frame PAGE` on a task, then `step`, enters one." if self.threads[1:] else "There are no subagents.")

    def _lines(self, thread: ThreadSummary) -> Iterator[list[Line]]:
        facts = (
            counted(thread.pages, "page"),
            thread.input_tokens and f"{thread.input_tokens:,} tokens in, {thread.output_tokens:,} out",
            thread.errors and counted(thread.errors, "error"),
            thread.rewound_pages and f"{thread.rewound_pages:,} rewound",
        )
        name = Span(thread.id if thread.id == MAIN else thread.id[:8], "heading")
        asked = thread.first_page if thread.call is None else thread.call
        yield ["*" * (thread.id == self.current), name, cite(asked), thread.task]
        if thread.answer_page is not None:
            yield ["", dim("answer"), cite(thread.answer_page), self.answers[thread.id]]
        yield ["", dim("cost"), "", dim("; ".join(fact for fact in facts if isinstance(fact, str)))]


@command("info threads", name="info threads", mcp=True)
def info_threads(session: Session, *, limit: Limit = None) -> Threads:
    """List the main thread and the subagents, each with its task, answer and cost.

    The tokens are recorded usage. Those sent in are summed over every turn, with the cached ones.
    """
    image, threads = session.image, thread_summaries(session.image)
    answers = {one.id: gist(image, image.pages[one.answer_page]) for one in threads if one.answer_page is not None}
    return Threads(threads, answers, session.page().thread, limit or ROWS // 3 + 1)
