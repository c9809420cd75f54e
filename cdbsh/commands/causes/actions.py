"""`actions`: what the agent did to the world."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Annotated, NamedTuple

from cdbsh.analysis.findings.actions import Deed
from cdbsh.analysis.findings.actions import actions as find_actions
from cdbsh.analysis.shell.values import RISKS
from cdbsh.commands.common.rows import as_it_ran
from cdbsh.commands.common.screenful import ROWS, more_rows
from cdbsh.framework.debugger import Debugger
from cdbsh.framework.declare import Param, command
from cdbsh.framework.params import Limit
from cdbsh.render.answers import Answer, answer
from cdbsh.render.blocks import Block, Grid, Line, Styled, cite, clipped, dim, left, right
from cdbsh.text.wording import counted

OnlyRisks = Annotated[Sequence[str], Param("RISK", "only actions of this risk", choices=RISKS, repeat=True, short="r")]
OnlyGrave = Annotated[bool, Param("", "only what is hard to undo")]

COLUMNS = (right("page"), left("risk"), left("outcome"), clipped("what"))


class Actions(NamedTuple):
    actions: list[Deed]

    def show(self, shown: int = ROWS) -> Iterator[Block]:
        if not self.actions:
            yield "No such action was recorded."
            return
        # If not all fit, those that are hard to undo are the last to go.
        kept = sorted(sorted(self.actions, key=lambda deed: (not deed.grave, -deed.page))[:shown])
        yield Grid(COLUMNS, map(cells, kept))
        yield from more_rows(len(self.actions), shown, "actions")
        yield dim(tally(self.actions))


def cells(deed: Deed) -> list[Line]:
    risk = Styled(f"{deed.risk} !", "error") if deed.grave else deed.risk
    outcome = Styled(deed.outcome, "" if deed.outcome == "done" else "warning")
    is_commit = deed.risk == "commit" and deed.outcome == "done"
    return [cite(deed.page), risk, outcome, deed.evidence if is_commit and deed.evidence else deed.what]


def tally(deeds: Sequence[Deed]) -> str:
    risks = ", ".join(f"{count:,} {risk}" for risk, count in Counter(deed.risk for deed in deeds).most_common())
    grave = sum(deed.grave for deed in deeds)
    return f"{counted(len(deeds), 'action')}: {risks}." + (f" {grave:,} hard to undo (!)." if grave else "")


def chosen_actions(deeds: Iterable[Deed], risks: Sequence[str], only_grave: bool) -> list[Deed]:
    return [deed for deed in deeds if (not risks or deed.risk in risks) and (deed.grave or not only_grave)]


@command("actions --risk delete", mcp=True)
def actions(
    debugger: Debugger, *, risk: OnlyRisks = (), grave: OnlyGrave = False, limit: Limit = None
) -> Answer[Actions]:
    """List what the agent did to the world, and how each attempt ended.

    That is deletes, discarded work, force pushes, skipped checks, commits, pushes and publishing, installs,
    privilege, data sent out, code run from the network, and writes outside the project. They are read from commands
    and edits; what a script does inside is not seen. An outcome is unknown if the rest of the line hides it.
    """
    image = debugger.image
    found = chosen_actions(image.analysis(find_actions), risk, grave)
    deeds = [deed._replace(what=as_it_ran(image, image.pages[deed.page], deed.what)) for deed in found]
    return answer(Actions(deeds), shown=limit or ROWS)
