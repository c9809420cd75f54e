"""`why`: a causal backtrace."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from cdbsh.analysis.causes.why import explain
from cdbsh.analysis.context.window import Window
from cdbsh.analysis.findings.complaints import complaint
from cdbsh.commands.common.labels import Labeller, command_label, plain_label
from cdbsh.commands.common.rows import Row, row
from cdbsh.framework.debugger import Debugger
from cdbsh.framework.declare import command
from cdbsh.framework.params import CurrentPage
from cdbsh.render.answers import Answer, answer
from cdbsh.render.blocks import Block, Grid, Line, Styled, cite, clipped, clipped_line, left, right


class CausalFrame(NamedTuple):
    page: int
    relation: str
    out_of_view: bool
    error: str  # what went wrong, on a failed result
    about: Row


class Why(NamedTuple):
    frames: list[CausalFrame]
    unsourced: list[str]
    sealed_excluded: int

    def show(self, label: Labeller = plain_label) -> Iterator[Block]:
        lines = (line for frame in self.frames for line in _frame_lines(frame, label))
        yield Grid((right(), left(), clipped()), lines)
        if self.unsourced:
            pages = "no earlier open page" if self.sealed_excluded else "no earlier page"
            yield clipped_line([Styled(f"From {pages}: ", "warning"), ", ".join(self.unsourced)])


def _frame_lines(frame: CausalFrame, label: Labeller) -> Iterator[list[Line]]:
    about = frame.about
    gone = Styled("(rewound) " if about.rewound else "(compacted away) ", "warning") if frame.out_of_view else ""
    sealed = Styled("(sealed) ", "sealed") if about.withheld else ""
    yield [cite(frame.page), about.what, [gone, sealed, Styled(frame.relation, "heading")]]
    yield ["", "", Styled(frame.error, "error") if frame.error else label(about)]


@command("why 31", mcp=True)
def why(debugger: Debugger, page: CurrentPage = None) -> Answer[Why]:
    """Explain a step with a causal backtrace.

    The frames are the prompt in force, the reasoning just before, a recent error, the last read and edit of the same
    file, and the pages that supplied the names used. A source that had been compacted away is marked, and so is a
    name that no earlier page of the thread holds. All of it is inferred, from order and from shared names. The
    system prompt is seldom recorded, so a name may have come from there.
    """
    image, chosen = debugger.image, debugger.page(page)
    explanation = explain(image, image.analysis(Window), chosen)
    frames = []
    for frame in explanation.frames:
        cause = image.pages[frame.page]
        frames.append(CausalFrame(*frame, complaint(image, cause) if cause.error else "", row(image, cause)))
    sealed = sum(number < chosen.number for number in image.withheld)
    return answer(Why(frames, explanation.unsourced, sealed), label=partial(command_label, image))
