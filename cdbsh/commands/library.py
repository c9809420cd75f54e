"""Use the library: list it."""

import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, NamedTuple

from cdbsh.commands._declare import Param, command
from cdbsh.commands._params import Limit
from cdbsh.commands._session import Session
from cdbsh.core.text import size_text
from cdbsh.core.view import Block, Grid, Span, clock, dim

if TYPE_CHECKING:
    from cdbsh.library.catalog import Catalog
    from cdbsh.library.listing import Listed

DAY_SECONDS = 86_400
EMPTY = "The library is empty. `cdbsh sync` fills it from your agents' history."


def _day(text: str) -> float:
    if text[:-1].isdecimal() and text[-1] in "dw" and len(text) < 7:
        return time.time() - int(text[:-1]) * DAY_SECONDS * (7 if text[-1] == "w" else 1)
    try:
        return time.mktime(time.strptime(text, "%Y-%m-%d"))
    except (OverflowError, ValueError):
        raise ValueError("a date such as 2026-03-09, or an age such as 3d or 2w") from None


OnlyProject = Annotated[str, Param("TEXT", "only sessions whose folder has this in its path", short="p")]
OnlyAgent = Annotated[str, Param("AGENT", "only this agent's sessions, such as codex", short="a")]
Since = Annotated[float | None, Param("DATE", "only sessions active on or after this: 2026-03-09, 3d, 2w", _day)]
Until = Annotated[float | None, Param("DATE", "only sessions that began on or before this day", _day)]


def chosen(catalog: "Catalog", project: str, agent: str, since: float | None, until: float | None) -> "list[Listed]":
    return [
        listed
        for listed in catalog.newest_first()
        if project.lower() in listed.project.lower()
        and listed.agent.startswith(agent.lower())
        and (since is None or (listed.ended or 0) >= since)
        and (until is None or (listed.started or 0) < until + DAY_SECONDS)
    ]


class Summary(NamedTuple):
    id: str
    agent: str
    agent_id: str
    title: str
    project: str
    source: str
    started: float | None
    ended: float | None
    bytes: int
    pages: int
    errors: int
    sealed: int

    @classmethod
    def of(cls, listed: "Listed") -> "Summary":
        return cls._make(getattr(listed, field) for field in cls._fields)

    @property
    def short_id(self) -> str:
        return self.id[:8]

    @property
    def folder_name(self) -> str:
        return self.project.replace("\\", "/").rstrip("/").rpartition("/")[2]


class Sessions(NamedTuple):
    sessions: list[Summary]
    in_library: int

    def show(self) -> Iterator[Block]:
        if not self.sessions:
            yield "No session matches. `sessions` alone lists them all." if self.in_library else EMPTY
            return
        rows = (
            (
                *(Span(one.short_id, "page"), dim(clock(one.ended, "%y-%m-%d")), one.agent.partition("-")[0]),
                *(Span(one.folder_name[:10], "tool"), one.title, dim(size_text(one.bytes))),
                *(Span(str(one.errors or ""), "error"), Span(str(one.sealed or ""), "sealed")),
            )
            for one in self.sessions
        )
        yield Grid(("id", "date", "agent", "project", "*title", ">size", ">err", ">seal"), rows)


@command("sessions --project shop --since 2w", mcp=True)
def sessions(
    session: Session,
    *,
    limit: Limit = None,
    project: OnlyProject = "",
    agent: OnlyAgent = "",
    since: Since = None,
    until: Until = None,
) -> Sessions:
    """List the library's sessions, newest first."""
    from cdbsh.library.catalog import Catalog

    with Catalog(session.gate) as catalog:
        listed = chosen(catalog, project, agent, since, until)[:limit]
        return Sessions(list(map(Summary.of, listed)), len(catalog.sessions))
