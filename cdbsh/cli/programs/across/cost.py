"""`cdbsh cost`: tokens and dollars across the library."""

from collections.abc import Iterator
from datetime import date, timedelta
from typing import Annotated, NamedTuple

from cdbsh.analysis.cost.spending import UNKNOWN, total, totals
from cdbsh.commands.common.money import ModelCost, bar, model_costs, model_grid, price, total_lines
from cdbsh.commands.common.screenful import more_rows
from cdbsh.commands.library.filters import OnlyAgent, OnlyProject, Since, Until, chosen
from cdbsh.framework.declare import Param, command
from cdbsh.framework.params import Limit
from cdbsh.library.catalog import Catalog
from cdbsh.library.listing import Listed
from cdbsh.library.usage import Used, charged
from cdbsh.render.answers import Answer, answer
from cdbsh.render.blocks import Block, Grid, Line, clipped, dim, left, right
from cdbsh.shell.dispatch import Shell
from cdbsh.text.wording import clock, counted, rounded

KEYS = ("day", "week", "project", "model", "agent", "session")
GROUPS_SHOWN = 14


class GroupCost(NamedTuple):
    key: str  # for a week, its Monday
    title: str  # of a session
    tokens: int
    usd: float | None


class LibraryCost(NamedTuple):
    usd: float | None  # of the models that have a price
    sessions: int
    models: list[ModelCost]
    by: str
    groups: list[GroupCost]  # days and weeks in order, and the others dearest first

    def show(self, shown: int = GROUPS_SHOWN) -> Iterator[Block]:
        if not self.models:
            yield f"No usage was recorded in {counted(self.sessions, 'session')}. `cdbsh sync` adds new ones."
            return
        groups = self.groups[-shown:] if self.by in ("day", "week") else self.groups[:shown]
        most = max(group.usd or 0 for group in groups)
        columns = (right("tokens"), right("cost"), left(), clipped(self.by))
        yield Grid(columns, [_line(group, most) for group in groups])
        yield from more_rows(len(self.groups), shown, f"cdbsh cost --by {self.by}")
        yield from ("", model_grid(self.models), "")
        yield from total_lines(self.usd, self.models)


def _line(group: GroupCost, most: float) -> list[Line]:
    return [
        dim(rounded(group.tokens)),
        price(group.usd),
        bar(group.usd or 0, most),
        [group.key, dim(f"  {group.title}")],
    ]


@command("cdbsh cost --by project --since 4w")
def cost(
    shell: Shell,
    *,
    by: Annotated[str, Param("KEY", "what to sum by", choices=KEYS)] = "day",
    limit: Limit = None,
    project: OnlyProject = (),
    agent: OnlyAgent = (),
    since: Since = None,
    until: Until = None,
) -> Answer[LibraryCost]:
    """Sum tokens and dollars across the library, as of the last sync.

    A reply that was copied into another session counts once. --since and --until choose whole days of use. The
    prices are those of the shell's `cost`.
    """
    with Catalog(shell.gate) as catalog:
        sessions = {one.id: one for one in chosen(catalog, project, agent, since, until)}
        charges = [
            (used, charge)
            for used, charge in charged(catalog)
            if used.session in sessions and _is_within(used.day, since, until)
        ]
    titles = {one.name: one.title for one in sessions.values()} if by == "session" else {}
    groups = [
        GroupCost(key=key, title=titles.get(key, ""), tokens=charge.tokens, usd=charge.usd)
        for key, charge in totals((_key(by, used, sessions[used.session]), charge) for used, charge in charges).items()
    ]
    result = LibraryCost(
        usd=total(charge for _, charge in charges).usd,
        sessions=len(sessions),
        models=model_costs(totals((used.model or UNKNOWN, charge) for used, charge in charges)),
        by=by,
        groups=sorted(groups) if by in ("day", "week") else groups,
    )
    return answer(result, shown=limit or GROUPS_SHOWN)


def _is_within(day: str, since: float | None, until: float | None) -> bool:
    return (clock(since, "%Y-%m-%d") or day) <= day <= (clock(until, "%Y-%m-%d") or day)


def _key(by: str, used: Used, session: Listed) -> str:
    if by == "week" and used.day:
        day = date.fromisoformat(used.day)
        return str(day - timedelta(days=day.weekday()))
    keys = {
        "day": used.day,
        "project": session.project,
        "model": used.model,
        "agent": session.agent,
        "session": session.name,
    }
    return keys.get(by) or UNKNOWN
