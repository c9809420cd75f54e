"""`list`: the conversation around a page."""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Annotated, NamedTuple

from cdbsh.analysis.steps import gist, is_step, result_of
from cdbsh.commands.common.labels import Labeller, plain_label, step_label
from cdbsh.commands.common.rows import Row, row
from cdbsh.commands.moving.position import along_thread
from cdbsh.core.pages import Page
from cdbsh.framework.debugger import Debugger
from cdbsh.framework.declare import Param, command
from cdbsh.framework.params import Limit, page_or_range
from cdbsh.render.answers import Answer, Notice, answer
from cdbsh.render.blocks import Block, Grid, Line, Styled, cite, clipped, dim, left, right

STEPS_LISTED = 10


class ListedStep(NamedTuple):
    about: Row
    result: Row | None
    outcome: str  # the start of a call's result


class StepList(NamedTuple):
    steps: list[ListedStep]
    position: int

    def show(self, label: Labeller = plain_label) -> Iterator[Block]:
        yield Grid((left(), right(), left(), clipped()), self._rows(label))

    def _rows(self, label: Labeller) -> Iterator[list[Line]]:
        for about, result, outcome in self.steps:
            mark = Styled("=>", "match") if self.position in (about.page, about.partner) else ""
            yield [mark, cite(about.page), about.what, [*_flagged(about), label(about)]]
            if result:
                yield ["", dim(str(result.page)), "", [*_flagged(result), dim(outcome)]]


def _flagged(about: Row) -> list[str | Styled]:
    return [Styled(f"[{flag.text}] ", flag.style) for flag in about.flags if flag.text in ("error", "rewound")]


Around = Annotated[
    int | slice | None, Param("PAGE|FROM-TO", "by default the current page", parse=page_or_range, completes="page")
]


@command("list 31", aliases=("l",), mcp=True)
def list_(debugger: Debugger, page: Around = None, *, limit: Limit = None) -> Answer[StepList] | Notice:
    """Read the conversation around a page, a line or two to a step.

    It keeps to that page's thread, and does not move. Enter reads on.
    """
    if isinstance(page, slice):
        return _conversation(debugger, list(filter(is_step, debugger.image.pages[page]))[:limit])
    here, count = debugger.image.call_of(debugger.page(page)), limit or STEPS_LISTED
    before, after = (list(islice(filter(is_step, along_thread(debugger, here, way)), count)) for way in (False, True))
    before = before[: max(count // 2, count - 1 - len(after))]
    return _conversation(debugger, [*reversed(before), here, *after][:count])


def _conversation(debugger: Debugger, pages: list[Page]) -> Answer[StepList] | Notice:
    if not pages:
        return Notice("That is the end of the thread.")
    image, steps = debugger.image, []
    for page in pages:
        if result := result_of(image, page):
            steps.append(ListedStep(row(image, page), row(image, result), gist(image, result) or "(empty)"))
        else:
            steps.append(ListedStep(row(image, page), None, ""))
    following = filter(is_step, along_thread(debugger, pages[-1], forward=True))
    debugger.again = lambda: _conversation(debugger, list(islice(following, len(pages))))
    return answer(StepList(steps, debugger.position), label=partial(step_label, image))
