"""`handoff`: Markdown for a new session."""

from typing import Annotated, NamedTuple

from cdbsh.analysis import handoff as handoffs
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
        str, Param("QUESTION", "what the new session is for; by default the latest prompts", rest=True)
    ] = "",
    *,
    budget: Budget = None,
) -> Handoff:
    """Write Markdown to paste into a new session, within a hard budget.

    It quotes the task, the person's later instructions, the files changed, the open errors, the last reply and the
    working set, each with its page, and names the withheld pages. Tool output is fenced as untrusted data.
    """

    def working_set(asked: str, room: int) -> list[Slice]:
        return [part for _, part in rank(debugger, asked, room).take(room)]

    text = handoffs.handoff(debugger.image, budget or debugger.settings["budget"], question, working_set)
    return Handoff(text, tokens(len(text.encode())))
