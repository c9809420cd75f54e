"""`lost`: what a compaction left out."""

from collections import Counter
from collections.abc import Iterator
from typing import Annotated, NamedTuple

from cdbsh.analysis.context.losses import Loss, is_recorded, losses, summary_of
from cdbsh.analysis.context.window import is_full
from cdbsh.commands.common.rows import relative
from cdbsh.commands.common.screenful import ROWS, more_rows
from cdbsh.commands.context.compactions import (
    NONE_HAPPENED,
    numbered_compactions,
)
from cdbsh.core.errors import CdbshError
from cdbsh.framework.debugger import Debugger
from cdbsh.framework.declare import Param, command
from cdbsh.framework.params import Limit, positive
from cdbsh.render.answers import Answer, Notice, answer
from cdbsh.render.blocks import Block, Grid, Line, Styled, cite, clipped, dim, left, right
from cdbsh.text.wording import counted


class Lost(NamedTuple):
    number: int
    page: int
    summary_page: int | None
    lost: list[Loss]
    sealed_excluded: int
    recorded: bool  # the transcript holds all that was dropped; if not, more may be lost

    def show(self, shown: int = ROWS) -> Iterator[Block]:
        kinds = ", ".join(
            counted(count, kind, "vetoes" if kind == "veto" else "")
            for kind, count in Counter(loss.kind for loss in self.lost).items()
        )
        opening: list[str | Styled] = [f"Compaction {self.number}, at page ", cite(self.page)]
        if not (self.recorded or self.lost):
            yield [*opening, ": what it lost is unknown, since what it dropped is not all in this transcript."]
        elif self.summary_page is None:
            yield [*opening, f", has no readable summary. It dropped {kinds or 'nothing of note'}."]
        else:
            yield [*opening, f", does not mention {kinds}." if kinds else ", mentions all that it dropped."]
        if self.lost:
            yield Grid(
                (left("kind"), right("page"), right("again"), clipped("what")), map(_loss_line, self.lost[:shown])
            )
            yield from more_rows(len(self.lost), shown, f"lost {self.number}")
        if again := sum(loss.fetched_again is not None for loss in self.lost):
            yield dim(f"{again:,} had to be read or run again, at the page under 'again'.")
        if self.lost and not self.recorded:
            yield dim("More may be lost: what it dropped is not all in this transcript.")
        if self.sealed_excluded:
            yield dim(f"{counted(self.sealed_excluded, 'sealed page')} not compared.")


def _loss_line(loss: Loss) -> list[Line]:
    return [loss.kind, cite(loss.page), "" if loss.fetched_again is None else cite(loss.fetched_again), loss.text]


@command("lost 1", mcp=True)
def lost(
    debugger: Debugger,
    number: Annotated[
        int | None, Param("N", "a compaction; by default the last up to this page", parse=positive)
    ] = None,
    *,
    limit: Limit = None,
) -> Answer[Lost] | Notice:
    """List the prompts, vetoes, files, errors and commands that a compaction's summary does not mention.

    Those that the agent then read or ran again come first. A mention is inferred from words: a file's name, a
    prompt's opening, or most of the words of a prompt, an error or a command. A paraphrase may therefore count as
    lost. Routine commands, such as `ls` and `git status`, are left out.
    """
    image, effects = debugger.image, numbered_compactions(debugger)
    if not effects:
        return Notice(NONE_HAPPENED)
    passed = (n for n, one in effects.items() if is_full(one.compaction) and one.compaction.page <= debugger.position)
    number = number or max(passed, default=1)
    if number not in effects:
        raise CdbshError(f"there is no compaction {number}; `compactions` lists them")
    effect = effects[number]
    summary = summary_of(image, effect)
    found = [loss._replace(text=relative(image, loss.text)) for loss in losses(image, effect)]
    sealed = sum(page in image.withheld for page in effect.dropped)
    return answer(
        Lost(
            number=number,
            page=effect.compaction.page,
            summary_page=summary and summary.number,
            lost=found,
            sealed_excluded=sealed,
            recorded=is_recorded(image, effect),
        ),
        shown=limit or ROWS - 2,
    )
