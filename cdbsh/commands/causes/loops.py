"""`loops`: work that went round in circles."""

from collections.abc import Iterator
from typing import NamedTuple

from cdbsh.analysis.findings.loops import LoopKind, find_loops
from cdbsh.commands.common.rows import Row, row
from cdbsh.commands.common.screenful import PAGES_CITED, ROWS, cite_some, more_rows
from cdbsh.framework.debugger import Debugger
from cdbsh.framework.declare import command
from cdbsh.framework.params import Limit
from cdbsh.render.answers import Answer, answer
from cdbsh.render.blocks import Block, Grid, Line, Styled, clipped, dim, left, right
from cdbsh.text.wording import counted


class LoopRow(NamedTuple):
    kind: LoopKind
    pages: list[int]
    wasted_tokens: int
    about: Row


class Loops(NamedTuple):
    loops: list[LoopRow]
    wasted_tokens: int

    def show(self, shown: int = ROWS) -> Iterator[Block]:
        if not self.loops:
            yield "No call was repeated to the same effect, and no edit was undone."
            return
        yield Grid((left("loop"), right("wasted"), left("pages"), clipped("call")), map(_loop_line, self.loops[:shown]))
        yield from more_rows(len(self.loops), shown, "loops")
        yield dim(f"{counted(len(self.loops), 'loop')}, wasting about {counted(self.wasted_tokens, 'token')}.")


def _loop_line(loop: LoopRow) -> list[Line]:
    kind = Styled(loop.kind, "error" if loop.kind == "same failure" else "")
    return [kind, f"{loop.wasted_tokens:,}", cite_some(loop.pages, PAGES_CITED), loop.about.description]


@command("loops", mcp=True)
def loops(debugger: Debugger, *, limit: Limit = None) -> Answer[Loops]:
    """Find repeated calls with the same result, re-reads, and edits that were undone.

    A command that succeeds again after an edit or a new prompt is a check, and not a loop. The wasted tokens are
    those of the repeats and their results, estimated from their size.
    """
    image = debugger.image
    found = [LoopRow(*loop, row(image, image.pages[loop.pages[0]])) for loop in image.analysis(find_loops)]
    return answer(Loops(found, sum(loop.wasted_tokens for loop in found)), shown=limit or ROWS)
