"""`cdbsh analyze`: the sessions that are most worth a look."""

from collections.abc import Iterator
from typing import NamedTuple

from cdbsh.analysis.findings.diagnosis import Diagnosis
from cdbsh.analysis.findings.ranked import notable
from cdbsh.cli.programs.across.surveys import surveys
from cdbsh.cli.programs.across.targets import Targets
from cdbsh.commands.causes.analyze import Analysis, FailOn, OnlyKinds, brief, failure_on, kind_label, of_kinds
from cdbsh.commands.common.screenful import ROWS, clip_left
from cdbsh.commands.library.filters import OnlyAgent, OnlyProject, Since, Until
from cdbsh.core.errors import CdbshError
from cdbsh.framework.declare import command
from cdbsh.framework.params import Limit
from cdbsh.render.answers import Answer, answer
from cdbsh.render.blocks import Block, Grid, Line, Styled, cite, clipped, dim, left
from cdbsh.shell.dispatch import Shell
from cdbsh.text.wording import counted

NAME_WIDTH = 20


class SessionFindings(NamedTuple):
    session: str
    title: str
    findings: list[Diagnosis]


class RankedSessions(NamedTuple):
    sessions: list[SessionFindings]  # those with a finding
    analyzed: int

    def show(self, limit: int | None = None) -> Iterator[Block]:
        if not self.analyzed:
            yield "No session matches. `cdbsh sync` fills the library from your agents' history."
        elif self.analyzed == 1:
            yield from Analysis(self.sessions[0].findings if self.sessions else []).show(limit)
        else:
            shown = self.sessions[: limit or ROWS // 2]
            yield Grid((left(), clipped()), (line for session in shown for line in _lines(session)))
            more = f"; `-n {len(self.sessions)}` shows all" if len(shown) < len(self.sessions) else ""
            yield f"Findings in {len(self.sessions):,} of {counted(self.analyzed, 'session')}{more}."
            if shown:
                yield dim(f"`cdbsh analyze {shown[0].session}` gives the evidence for the first.")


def _lines(session: SessionFindings) -> Iterator[list[Line]]:
    worst, others = session.findings[0], max(len(notable(session.findings)) - 1, 0)
    yield [Styled(clip_left(session.session, NAME_WIDTH), "heading"), session.title]
    yield [
        dim(f"  +{others:,} more" if others else ""),
        [kind_label(worst.kind), " ", cite(worst.page), "  ", brief(worst)],
    ]


@command("cdbsh analyze --since 1w")
def analyze(
    shell: Shell,
    targets: Targets = (),
    *,
    kind: OnlyKinds = (),
    fail_on: FailOn = (),
    limit: Limit = None,
    project: OnlyProject = (),
    agent: OnlyAgent = (),
    since: Since = None,
    until: Until = None,
) -> Answer[RankedSessions]:
    """Rank sessions by their gravest finding, or give the findings of one.

    With no target it first syncs what was synced before. With --fail-on, having nothing to analyse is a failure.
    """
    surveyed, damage = surveys(shell, targets, project, agent, since, until)
    sessions = [
        SessionFindings(session=one.session, title=one.title, findings=found)
        for one in surveyed
        if (found := of_kinds(one.survey.findings, kind) if kind else one.survey.findings)
    ]
    sessions.sort(key=lambda session: session.findings[0].gravity)
    failure = failure_on((found for one in surveyed for found in one.survey.findings), fail_on) or damage
    if fail_on and not surveyed and not failure:
        raise CdbshError("there is no session to analyse; name a transcript, or run `cdbsh sync`")
    return answer(RankedSessions(sessions, len(surveyed)), failure=failure, limit=limit)
