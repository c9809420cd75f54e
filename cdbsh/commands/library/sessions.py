"""`sessions`: the library's list."""

from collections.abc import Iterator
from typing import NamedTuple

from cdbsh.commands.library.filters import OnlyAgent, OnlyProject, Since, Until, chosen
from cdbsh.framework.debugger import Debugger
from cdbsh.framework.declare import command
from cdbsh.framework.params import Limit
from cdbsh.library.catalog import Catalog
from cdbsh.library.listing import Listed
from cdbsh.render.blocks import Block, Grid, Styled, clipped, dim, left, right
from cdbsh.text.wording import clock, size_text

EMPTY = "The library is empty. `cdbsh sync` fills it from your agents' history."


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

    @classmethod
    def of(cls, listed: Listed) -> "SessionSummary":
        renamed = {"short_id": "name", "bytes": "size"}
        return cls._make(getattr(listed, renamed.get(field, field)) for field in cls._fields)

    @property
    def folder_name(self) -> str:
        return self.project.replace("\\", "/").rstrip("/").rpartition("/")[2]


class Sessions(NamedTuple):
    sessions: list[SessionSummary]
    in_library: int

    def show(self) -> Iterator[Block]:
        if not self.sessions:
            yield "No session matches. `sessions` alone lists them all." if self.in_library else EMPTY
            return
        rows = (
            (
                *(Styled(one.short_id, "page"), dim(clock(one.ended, "%y-%m-%d")), one.agent.partition("-")[0]),
                *(Styled(one.folder_name[:10], "tool"), one.title, dim(size_text(one.bytes))),
                *(Styled(str(one.errors or ""), "error"), Styled(str(one.sealed or ""), "sealed")),
            )
            for one in self.sessions
        )
        yield Grid(
            (
                left("id"),
                left("date"),
                left("agent"),
                left("project"),
                clipped("title"),
                right("size"),
                right("err"),
                right("seal"),
            ),
            rows,
        )


@command("sessions --project shop --since 2w", mcp=True)
def sessions(
    debugger: Debugger,
    *,
    limit: Limit = None,
    project: OnlyProject = (),
    agent: OnlyAgent = (),
    since: Since = None,
    until: Until = None,
) -> Sessions:
    """List the library's sessions, newest first."""
    with Catalog(debugger.gate) as catalog:
        listed = chosen(catalog, project, agent, since, until)[:limit]
        return Sessions(list(map(SessionSummary.of, listed)), len(catalog.sessions))
