"""Use the library."""

import time
from collections.abc import Iterator
from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING, Annotated, NamedTuple

from cdbsh.analysis.selection import select
from cdbsh.commands._declare import Param, command
from cdbsh.commands._params import Budget, Fixed, IgnoreCase, Limit, OnlyErrors, OnlyKind, OnlyTool
from cdbsh.commands._rows import Row, row
from cdbsh.commands._session import Session
from cdbsh.commands._slices import citation, show_slices
from cdbsh.commands.recall import Asked, marks_of
from cdbsh.core.pages import TOKEN_BYTES, Slice
from cdbsh.core.text import counted, size_text
from cdbsh.core.view import Block, Grid, Span, clock, dim
from cdbsh.image.pager import Image

if TYPE_CHECKING:
    from cdbsh.library.catalog import Catalog, Listed
    from cdbsh.library.search import Search, Selector

DAY_SECONDS = 86_400
MATCH_CONTEXT_BYTES = 160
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


class Found(NamedTuple):
    session: str
    page: int
    first_line: int
    last_line: int
    text: str
    command: str
    about: Row

    @property
    def slice(self) -> Slice:
        return Slice(self.page, self.first_line, self.last_line, self.text)


class Findings(NamedTuple):
    slices: list[Found]
    sessions: list[Summary]
    terms: list[str]
    searched: int
    more: bool
    damaged: list[str]

    def show(self) -> Iterator[Block]:
        for one, (_, group) in zip(self.sessions, groupby(self.slices, lambda found: found.session), strict=True):
            some = list(group)
            about = dim(f"  {clock(one.ended, '%Y-%m-%d')} {one.agent} {one.folder_name}  ")
            yield Grid(["*"], [[[Span(one.short_id, "heading"), about, Span(one.title, "heading")]]])
            yield Span(some[0].command, "command")
            yield from show_slices([found.slice for found in some], [found.about for found in some], self.terms)
            yield ""
        if self.damaged:
            yield Span(f"Could not be opened: {', '.join(self.damaged)}. Run `cdbsh check` on them.", "warning")
        if self.slices:
            more = " A larger -b shows more." if self.more else ""
            yield dim(f"From {len(self.sessions)} of {counted(self.searched, 'session')}.{more}")
        else:
            yield f"Nothing matches in {counted(self.searched, 'session')}. `cdbsh sync` adds new ones."


@command("search --since 2w which migration broke the build?", mcp=True)
def search(
    session: Session,
    question: Asked,
    *,
    budget: Budget = None,
    fixed: Fixed = False,
    regex: Annotated[bool, Param("", "take the text as an RE2 pattern", short="E")] = False,
    ignore_case: IgnoreCase = False,
    project: OnlyProject = "",
    agent: OnlyAgent = "",
    since: Since = None,
    until: Until = None,
    tool: OnlyTool = None,
    kind: OnlyKind = None,
    errors: OnlyErrors = False,
) -> Findings:
    """Page in the few KB, from all sessions, that best answer a question.

    With -F or -E it gives the matching lines instead, newest session first, up to the budget.
    """
    from cdbsh.library.catalog import Catalog
    from cdbsh.library.search import Search

    budget = budget or session.settings["budget"]
    selector = partial(select, tool=tool, kind=kind, errors=errors) if tool or kind or errors else None
    with Catalog(session.gate) as catalog:
        within = Search(catalog, chosen(catalog, project, agent, since, until))
        if fixed or regex:
            return _matching_lines(within, question, fixed, ignore_case, selector, budget)
        ranking = within.ask(question, session.ranker, budget, selector)
    found = [_found(within.sessions[number], within.images[number], part) for number, part in ranking.take(budget)]
    return _findings(within, found, marks_of(ranking.question), more=False)


def _matching_lines(
    within: "Search", text: str, fixed: bool, ignore_case: bool, selector: "Selector | None", budget: int
) -> Findings:
    from cdbsh.analysis.matching import Pattern

    pattern, room = Pattern(text, fixed=fixed, ignore_case=ignore_case), budget * TOKEN_BYTES
    found: list[Found] = []
    marks = [text.lower()] if fixed else []
    for listed, image in within.each_image():
        for page, body in image.admitted(selector(image) if selector else image.pages, pattern.search):
            for hit in pattern.hits(body):
                start = max(hit.line_start, hit.start - MATCH_CONTEXT_BYTES)
                line = body[start : min(hit.line_end, hit.start + 2 * MATCH_CONTEXT_BYTES)]
                if (room := room - len(line) - 1) < 0:
                    return _findings(within, found, marks, more=True)
                part = Slice(page.number, hit.line, hit.line, line.decode(errors="ignore"))
                found.append(_found(listed, image, part))
    return _findings(within, found, marks, more=False)


def _found(listed: "Listed", image: Image, part: Slice) -> Found:
    opener = f"cdbsh attach {listed.id} -c 'x {citation(part)}'"
    return Found(listed.id, *part, opener, row(image, image.pages[part.page]))


def _findings(within: "Search", found: list[Found], marks: list[str], more: bool) -> Findings:
    by_id = {listed.id: listed for listed in within.sessions.values()}
    order = {name: place for place, name in enumerate(dict.fromkeys(one.session for one in found))}
    found.sort(key=lambda one: order[one.session])
    return Findings(found, [Summary.of(by_id[name]) for name in order], marks, len(by_id), more, within.damaged)
