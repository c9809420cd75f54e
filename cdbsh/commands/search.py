"""Use the library: search it."""

from collections.abc import Iterator
from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING, Annotated, NamedTuple

from cdbsh.analysis.selection import select
from cdbsh.commands._declare import Param, command
from cdbsh.commands._params import Budget, Fixed, IgnoreCase, OnlyErrors, OnlyKind, OnlyTool
from cdbsh.commands._rows import Row, row
from cdbsh.commands._session import Session
from cdbsh.commands._slices import citation, show_slices
from cdbsh.commands.library import OnlyAgent, OnlyProject, Since, Summary, Until, chosen
from cdbsh.commands.recall import Asked, marks_of
from cdbsh.core.pages import TOKEN_BYTES, Slice
from cdbsh.core.text import counted
from cdbsh.core.view import Block, Grid, Span, clock, dim
from cdbsh.image.pager import Image

if TYPE_CHECKING:
    from cdbsh.library.listing import Listed
    from cdbsh.library.search import Search, Selector

MATCH_CONTEXT_BYTES = 160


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
