"""`sessions`: the library's list."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Annotated, NamedTuple

from cdbsh.analysis.cost.spending import Charge, totals
from cdbsh.analysis.findings.diagnosis import Diagnosis
from cdbsh.commands.common.money import cost_text, lacks_input
from cdbsh.commands.library.filters import OnlyAgent, OnlyProject, Since, Until, chosen
from cdbsh.framework.debugger import Debugger
from cdbsh.framework.declare import Param, command
from cdbsh.framework.params import Limit
from cdbsh.library.catalog import Catalog
from cdbsh.library.listing import Listed
from cdbsh.library.usage import charged
from cdbsh.render.answers import Answer, answer
from cdbsh.render.blocks import Block, Grid, Line, Styled, clipped, dim, hint, left
from cdbsh.text.wording import DAY, clock, counted

EMPTY = "The library is empty. `cdbsh sync` fills it from your agents' history."

MOST_ANALYSED = 20  # rows whose findings are looked for unasked, since that reads the sessions
SORTS = ("date", "cost", "findings", "size")
NO_CHARGE = Charge()


class SessionSummary(NamedTuple):
    id: str
    short_id: str  # the start of the agent's own id, or else of ours
    agent: str
    agent_id: str
    title: str
    project: str
    branch: str
    source: str
    started: float | None
    ended: float | None
    bytes: int
    pages: int
    errors: int
    sealed: int
    usd: float | None
    output_only: bool  # no input was recorded, so the cost is too low

    @classmethod
    def of(cls, listed: Listed, charge: Charge = NO_CHARGE) -> "SessionSummary":
        own = {"short_id": listed.name, "bytes": listed.size, "usd": charge.usd, "output_only": lacks_input(charge)}
        return cls._make(own[field] if field in own else getattr(listed, field) for field in cls._fields)

    @property
    def cost_text(self) -> str:
        return cost_text(self.usd, self.output_only)

    @property
    def folder_name(self) -> str:
        return self.project.replace("\\", "/").rstrip("/").rpartition("/")[2]


def particulars(one: SessionSummary, findings: int | None = None) -> list[str | Styled]:
    """When, by what, at what cost, and where. The branch may be long, so it comes last."""
    facts = [
        dim(clock(one.ended, DAY)),
        dim(one.agent.partition("-")[0]),
        Styled(one.cost_text),
        Styled(counted(findings, "finding") if findings else "", "warning"),
        Styled(one.folder_name, "tool"),
    ]
    spaced: list[str | Styled] = [part for fact in facts if fact.text for part in ("  ", fact)]
    return [*spaced[1:], dim(f" on {one.branch}" if one.branch else "")]


class Sessions(NamedTuple):
    sessions: list[SessionSummary]
    in_library: int

    def show(self, count_findings: Callable[[], Mapping[str, int]] = dict) -> Iterator[Block]:
        if not self.sessions:
            yield "No session matches. `sessions` alone lists them all." if self.in_library else EMPTY
            return
        counts = count_findings()
        yield Grid((left(), clipped()), (line for one in self.sessions for line in _lines(one, counts.get(one.id))))
        if len(self.sessions) > max(len(counts), MOST_ANALYSED):
            yield [dim(f"Findings are shown for the first {MOST_ANALYSED}."), hint(" `--sort findings` looks at all.")]


def _lines(one: SessionSummary, findings: int | None) -> Iterator[list[Line]]:
    yield [Styled(one.short_id, "page"), one.title]
    yield ["", particulars(one, findings)]


@command("sessions --project shop --since 2w", mcp=True)
def sessions(
    debugger: Debugger,
    *,
    sort: Annotated[str, Param("KEY", "what to list first the most of", choices=SORTS)] = "date",
    limit: Limit = None,
    project: OnlyProject = (),
    agent: OnlyAgent = (),
    since: Since = None,
    until: Until = None,
) -> Answer[Sessions]:
    """List the library's sessions, newest first."""
    with Catalog(debugger.gate) as catalog:
        listed, in_library = chosen(catalog, project, agent, since, until), len(catalog.sessions)
        costs = totals((used.session, charge) for used, charge in charged(catalog))
    summaries = [SessionSummary.of(one, costs.get(one.id, NO_CHARGE)) for one in listed]
    counts = _finding_counts(debugger, summaries) if sort == "findings" else {}
    summaries = ordered(summaries, sort, lambda one: counts.get(one.id, 0))[:limit]
    analysed = summaries if sort == "findings" else summaries[:MOST_ANALYSED]
    return answer(Sessions(summaries, in_library), count_findings=partial(_finding_counts, debugger, analysed))


def ordered(
    newest_first: list[SessionSummary], sort: str, count_findings: Callable[[SessionSummary], int]
) -> list[SessionSummary]:
    """The greatest first. Equals keep their order."""
    keys: dict[str, Callable[[SessionSummary], float]] = {
        "cost": lambda one: one.usd or 0,
        "findings": count_findings,
        "size": lambda one: one.bytes,
    }
    return newest_first if sort == "date" else sorted(newest_first, key=keys[sort], reverse=True)


def findings_of(catalog: Catalog, ids: Sequence[str]) -> dict[str, list[Diagnosis]]:
    """Those worth showing, the gravest first."""
    # `search` imports this module, and has no use for the analyses.
    from cdbsh.analysis.findings.ranked import notable
    from cdbsh.commands.library.surveys import surveys_of

    surveys, _ = surveys_of(catalog, [catalog.images[id] for id in ids if id in catalog.images])
    return {id: notable(survey.findings) for id, survey in surveys.items()}


def _finding_counts(debugger: Debugger, listed: Sequence[SessionSummary]) -> dict[str, int]:
    with Catalog(debugger.gate) as catalog:
        return {id: len(found) for id, found in findings_of(catalog, [one.id for one in listed]).items()}
