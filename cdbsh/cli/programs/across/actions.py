"""`cdbsh actions`: what agents did to the world, across sessions."""

from collections.abc import Iterator
from typing import NamedTuple

from cdbsh.analysis.findings.actions import Deed
from cdbsh.cli.programs.across.surveys import surveys
from cdbsh.cli.programs.across.targets import Targets
from cdbsh.commands.causes.actions import COLUMNS, OnlyGrave, OnlyRisks, cells, chosen_actions, tally
from cdbsh.commands.common.screenful import ROWS, clip_left
from cdbsh.commands.library.filters import OnlyAgent, OnlyProject, Since, Until
from cdbsh.framework.declare import command
from cdbsh.framework.params import Limit
from cdbsh.render.answers import Answer, answer
from cdbsh.render.blocks import Block, Grid, Styled, dim, left
from cdbsh.shell.dispatch import Shell
from cdbsh.text.wording import counted

NAME_WIDTH = 12


class SessionActions(NamedTuple):
    session: str
    title: str
    actions: list[Deed]


class LibraryActions(NamedTuple):
    sessions: list[SessionActions]  # those with an action, newest first
    analyzed: int

    def show(self, shown: int = ROWS) -> Iterator[Block]:
        rows = [(one.session, deed) for one in self.sessions for deed in one.actions]
        if not rows:
            yield f"No such action was recorded in {counted(self.analyzed, 'session')}."
            return
        rows.sort(key=lambda row: not row[1].grave)
        lines = ([Styled(clip_left(name, NAME_WIDTH), "heading"), *cells(deed)] for name, deed in rows[:shown])
        yield Grid((left("session"), *COLUMNS), lines)
        if len(rows) > shown:
            yield dim(f"{len(rows) - shown:,} more: `-n {len(rows)}` shows all, and `--risk` one kind.")
        yield dim(tally([deed for _, deed in rows]))


@command("cdbsh actions --grave --since 1w")
def actions(
    shell: Shell,
    targets: Targets = (),
    *,
    risk: OnlyRisks = (),
    grave: OnlyGrave = False,
    limit: Limit = None,
    project: OnlyProject = (),
    agent: OnlyAgent = (),
    since: Since = None,
    until: Until = None,
) -> Answer[LibraryActions]:
    """List what agents did to the world, across sessions. What is hard to undo comes first.

    With no target it first syncs what was synced before.
    """
    surveyed, damage = surveys(shell, targets, project, agent, since, until)
    sessions = [
        SessionActions(session=one.session, title=one.title, actions=deeds)
        for one in surveyed
        if (deeds := chosen_actions(one.survey.actions, risk, grave))
    ]
    return answer(LibraryActions(sessions, len(surveyed)), failure=damage, shown=limit or ROWS)
