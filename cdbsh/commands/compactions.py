"""Count the cost: what compaction lost."""

from collections import Counter
from collections.abc import Iterator
from typing import Annotated, NamedTuple

from cdbsh.analysis.losses import Loss, losses, summary_of
from cdbsh.analysis.window import Shrink, Window, is_full
from cdbsh.commands._declare import Param, command
from cdbsh.commands._params import Limit, positive
from cdbsh.commands._rows import relative
from cdbsh.commands._screenful import ROWS, figure, more
from cdbsh.commands._session import Session
from cdbsh.core.errors import CdbshError
from cdbsh.core.pages import MAIN
from cdbsh.core.text import counted
from cdbsh.core.view import Block, Grid, Line, Said, Span, cite, dim

NONE_HAPPENED = "The context was never compacted."


class Compacted(NamedTuple):
    number: int
    page: int
    thread: str
    trigger: str
    partial: bool
    tokens_before: int | None
    tokens_after: int | None
    pages_dropped: int


class Compactions(NamedTuple):
    compactions: list[Compacted]  # of the whole main conversation
    others: list[Compacted]  # of subagents, and partial ones
    shown: int

    def show(self) -> Iterator[Block]:
        every = self.compactions + self.others
        if not every:
            yield NONE_HAPPENED
            return
        yield Grid((">n", ">page", ">before", ">after", ">dropped", "*kind"), map(_line, every[: self.shown]))
        yield from more(len(every), self.shown, "compactions")
        yield dim("Sizes are recorded tokens. `lost N` shows what one left out.")


def _line(row: Compacted) -> list[Line]:
    kind = (row.trigger, "some results only" * row.partial, f"subagent {row.thread[:8]}" * (row.thread != MAIN))
    sizes = figure(row.tokens_before), figure(row.tokens_after), counted(row.pages_dropped, "page")
    return [str(row.number), cite(row.page), *sizes, ", ".join(filter(None, kind))]


def _numbered(session: Session) -> dict[int, Shrink]:
    return dict(enumerate(sorted(session.learned(Window).shrinks, key=lambda one: not is_full(one.compaction)), 1))


@command("compactions", mcp=True)
def compactions(session: Session, *, limit: Limit = None) -> Compactions:
    """List the compactions, with the window's size before and after each.

    The size after is that of the next turn, so it includes the system prompt and whatever was attached again. In
    JSON, those of subagents and those that dropped only some results are under `others`.
    """
    full: list[Compacted] = []
    others: list[Compacted] = []
    for number, (compaction, before, after, dropped) in _numbered(session).items():
        row = Compacted(number, *compaction[:3], compaction.trimmed is not None, before, after, len(dropped))
        (full if is_full(compaction) else others).append(row)
    return Compactions(full, others, limit or ROWS)


class Lost(NamedTuple):
    number: int
    page: int
    summary_page: int | None
    lost: list[Loss]
    sealed_excluded: int
    shown: int

    def show(self) -> Iterator[Block]:
        kinds = ", ".join(counted(count, kind) for kind, count in Counter(loss.kind for loss in self.lost).items())
        opening: list[str | Span] = [f"Compaction {self.number}, at page ", cite(self.page)]
        if self.summary_page is None:
            yield [*opening, f", has no readable summary. It dropped {kinds or 'nothing of note'}."]
        else:
            yield [*opening, f", does not mention {kinds}." if kinds else ", mentions all that it dropped."]
        if self.lost:
            yield Grid(("kind", ">page", ">again", "*what"), map(_loss_line, self.lost[: self.shown]))
            yield from more(len(self.lost), self.shown, f"lost {self.number}")
        if again := sum(loss.fetched_again is not None for loss in self.lost):
            yield dim(f"{again:,} had to be read or run again, at the page under 'again'.")
        if self.sealed_excluded:
            yield dim(f"{counted(self.sealed_excluded, 'sealed page')} not compared.")


def _loss_line(loss: Loss) -> list[Line]:
    return [loss.kind, cite(loss.page), "" if loss.fetched_again is None else cite(loss.fetched_again), loss.text]


@command("lost 1", mcp=True)
def lost(
    session: Session,
    number: Annotated[int | None, Param("N", "a compaction; by default the last up to this page", positive)] = None,
    *,
    limit: Limit = None,
) -> Lost | Said:
    """List the prompts, files, errors and commands that a compaction's summary does not mention.

    Those that the agent then read or ran again come first. A mention is inferred from words: a file's name, or most
    of the words of a prompt, an error or a command. A paraphrase may therefore count as lost.
    """
    image, shrinks = session.image, _numbered(session)
    if not shrinks:
        return Said(NONE_HAPPENED)
    passed = (n for n, one in shrinks.items() if is_full(one.compaction) and one.compaction.page <= session.position)
    number = number or max(passed, default=1)
    if number not in shrinks:
        raise CdbshError(f"there is no compaction {number}; `compactions` lists them")
    shrink = shrinks[number]
    summary = summary_of(image, shrink)
    found = [loss._replace(text=relative(image, loss.text)) for loss in losses(image, shrink)]
    sealed = sum(page in image.withheld for page in shrink.dropped)
    return Lost(number, shrink.compaction.page, summary and summary.number, found, sealed, limit or ROWS - 2)
