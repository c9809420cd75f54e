"""`search`: a question or a pattern across the library."""

from collections.abc import Iterator
from functools import partial
from itertools import groupby
from typing import Annotated, NamedTuple

from cdbsh.analysis.selection import select
from cdbsh.commands.common.rows import Row, row
from cdbsh.commands.common.slices import citation, show_slices
from cdbsh.commands.library.filters import OnlyAgent, OnlyProject, Since, Until, chosen
from cdbsh.commands.library.sessions import SessionSummary
from cdbsh.commands.pages.ws import Asked, marks_of
from cdbsh.core.pages import TOKEN_BYTES, Slice
from cdbsh.framework.debugger import Debugger
from cdbsh.framework.declare import Param, command
from cdbsh.framework.params import Budget, Fixed, IgnoreCase, OnlyErrors, OnlyKind, OnlyTool
from cdbsh.image.line_pattern import LinePattern
from cdbsh.image.safe import Image
from cdbsh.library.catalog import Catalog
from cdbsh.library.listing import Listed
from cdbsh.library.search import Search, Selector
from cdbsh.render.blocks import Block, Styled, clipped_line, dim
from cdbsh.text.wording import clock, counted
from cdbsh.text.words import both_forms, in_either_form

MATCH_CONTEXT_BYTES = 160


class FoundSlice(NamedTuple):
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


class SearchResults(NamedTuple):
    slices: list[FoundSlice]
    sessions: list[SessionSummary]
    earlier_versions: list[str]  # those of `sessions` that a rewritten transcript has replaced
    terms: list[str]
    searched: int
    more: bool
    damaged: list[str]

    def show(self) -> Iterator[Block]:
        for one, (_, group) in zip(self.sessions, groupby(self.slices, lambda found: found.session), strict=True):
            some = list(group)
            about = dim(f"  {clock(one.ended, '%Y-%m-%d')} {one.agent} {one.folder_name}  ")
            if one.id in self.earlier_versions:
                about = dim(f"{about.text}(earlier version) ")
            yield clipped_line([Styled(one.short_id, "heading"), about, Styled(one.title, "heading")])
            yield Styled(some[0].command, "command")
            yield from show_slices([found.slice for found in some], [found.about for found in some], self.terms)
            yield ""
        if self.damaged:
            yield Styled(f"Could not be opened: {', '.join(self.damaged)}. Run `cdbsh check` on them.", "warning")
        if self.slices:
            more = " A larger -b shows more." if self.more else ""
            yield dim(f"From {len(self.sessions)} of {counted(self.searched, 'session')}.{more}")
        else:
            yield f"Nothing matches in {counted(self.searched, 'session')}. `cdbsh sync` adds new ones."


@command("search --since 2w which migration broke the build?", mcp=True)
def search(
    debugger: Debugger,
    question: Asked,
    *,
    budget: Budget = None,
    fixed: Fixed = False,
    regex: Annotated[bool, Param("", "take the text as an RE2 pattern", short="E")] = False,
    ignore_case: IgnoreCase = False,
    project: OnlyProject = (),
    agent: OnlyAgent = (),
    since: Since = None,
    until: Until = None,
    tool: OnlyTool = None,
    kind: OnlyKind = None,
    errors: OnlyErrors = False,
) -> SearchResults:
    """Page in the few KB, from all sessions, that best answer a question.

    With -F or -E it gives the matching lines instead, newest session first, up to the budget.
    """
    budget = budget or debugger.settings["budget"]
    selector = partial(select, tool=tool, kind=kind, errors=errors) if tool or kind or errors else None
    with Catalog(debugger.gate) as catalog:
        within = Search(catalog, chosen(catalog, project, agent, since, until))
        if fixed or regex:
            return _matching_lines(within, question, fixed, ignore_case, selector, budget)
        ranking = within.ask(question, debugger.ranker, budget, selector)
    found = [_found(within.listed[number], within.images[number], part) for number, part in ranking.take(budget)]
    return _findings(within, found, marks_of(ranking.question, [one.slice for one in found]), more=False)


def _matching_lines(
    within: Search, text: str, fixed: bool, ignore_case: bool, selector: Selector | None, budget: int
) -> SearchResults:
    pattern = LinePattern(in_either_form(text) if fixed else text, ignore_case=ignore_case)
    room = budget * TOKEN_BYTES
    found: list[FoundSlice] = []
    marks = both_forms(text.lower()) if fixed else []
    for listed, image in within.each_image():
        for page, body in image.matching(selector(image) if selector else image.pages, pattern):
            if within.is_retold(listed, page):
                continue
            for hit in pattern.hits(body):
                start = max(hit.line_start, hit.start - MATCH_CONTEXT_BYTES)
                line = body[start : min(hit.line_end, hit.start + 2 * MATCH_CONTEXT_BYTES)]
                if (room := room - len(line) - 1) < 0:
                    return _findings(within, found, marks, more=True)
                part = Slice(
                    page=page.number, first_line=hit.line, last_line=hit.line, text=line.decode(errors="ignore")
                )
                found.append(_found(listed, image, part))
    return _findings(within, found, marks, more=False)


def _found(listed: Listed, image: Image, part: Slice) -> FoundSlice:
    opener = f"cdbsh attach {listed.id} -c 'x {citation(part)}'"
    return FoundSlice(listed.id, *part, opener, row(image, image.pages[part.page]))


def _findings(within: Search, found: list[FoundSlice], marks: list[str], more: bool) -> SearchResults:
    by_id = {listed.id: listed for listed in within.listed}
    order = {name: place for place, name in enumerate(dict.fromkeys(one.session for one in found))}
    found.sort(key=lambda one: order[one.session])
    return SearchResults(
        slices=found,
        sessions=[SessionSummary.of(by_id[name]) for name in order],
        earlier_versions=[name for name in order if by_id[name].role == "version"],
        terms=marks,
        searched=len({listed.session for listed in within.listed}),
        more=more,
        damaged=within.damaged,
    )
