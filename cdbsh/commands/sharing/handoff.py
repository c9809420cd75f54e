"""`handoff`: Markdown for a new session."""

from typing import Annotated, NamedTuple

from cdbsh.analysis.handoff import document
from cdbsh.commands.pages.ws import rank
from cdbsh.core.pages import Slice, tokens
from cdbsh.framework.debugger import Debugger
from cdbsh.framework.declare import Param, command
from cdbsh.framework.params import Budget
from cdbsh.render.blocks import Block, Code


class Handoff(NamedTuple):
    text: str
    tokens: int

    def show(self) -> list[Block]:
        return [Code(self.text, "markdown")]


@command("handoff -b 1000 what is left to do about the tier?", mcp=True)
def handoff(
    debugger: Debugger,
    question: Annotated[
        str, Param("QUESTION", "what the new session is for; by default the current goal", rest=True)
    ] = "",
    *,
    budget: Budget = None,
) -> Handoff:
    """Write Markdown to paste into a new session, within a hard budget.

    It quotes the current goal, the person's vetoes and standing constraints, the state (branch, commits, files, tests,
    to-dos), the last reply, and then earlier requests and a working set, each with its page. A short answer comes with
    its question. What was rewound is left out, and whatever the person did not type is fenced as untrusted data.
    """

    def working_set(asked: str, room: int) -> list[Slice]:
        return [part for _, part in rank(debugger, asked, room).take(room)]

    text = document.handoff(debugger.image, budget or debugger.settings["budget"], question, working_set)
    return Handoff(text, tokens(len(text.encode())))
