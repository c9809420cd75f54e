"""A thread as a report tells it."""

from collections.abc import Iterator, Sequence, Set
from contextlib import suppress
from itertools import groupby

from cdbsh.analysis.activity import Activities
from cdbsh.analysis.conversation import conversation
from cdbsh.analysis.files.diffing import hunks
from cdbsh.analysis.findings.runs import Run
from cdbsh.analysis.steps import STOPPED, command_of, open_text
from cdbsh.commands.common.labels import step_label
from cdbsh.commands.common.rows import relative, row, short_tool
from cdbsh.commands.sharing.reporting.wording import RUN_OUTCOMES, activity_line, both_ends, opening
from cdbsh.core.errors import SealedError
from cdbsh.core.pages import MAIN, Page
from cdbsh.image.safe import Image
from cdbsh.render.blocks import Line, Styled, dim, parts_of
from cdbsh.render.report.document import Episode, FoldedRun, Move, Quotation, Remark
from cdbsh.text.wording import clock, counted, first_few

TOOLS_NAMED = 4

_SPEAKERS = {"prompt": "Person", "reply": "Agent", "summary": "The context was compacted", "note": "Note"}
_SUBAGENT_SPEAKERS = _SPEAKERS | {"prompt": "Task", "reply": "Subagent"}


class Narrator:
    def __init__(
        self, image: Image, chosen: Sequence[Page], *, activities: Activities, runs: Sequence[Run], cited: Set[int]
    ) -> None:
        """A step with a `cited` page is left out of the folds, so that a link to it works in any browser."""
        self._image, self._activities, self._cited = image, activities, cited
        self._chosen = {page.number for page in chosen}
        self._outcomes = {run.page: RUN_OUTCOMES["pass"] for run in runs if run.outcome == "pass"}
        self._outcomes |= {run.page: RUN_OUTCOMES["fail"] for run in runs if run.outcome == "fail"}
        first_pages = {page.thread: page.number for page in reversed(chosen)}
        self._subagents = {thread.call: first_pages.get(thread.id) for thread in image.threads}

    def episodes(self, pages: Sequence[Page]) -> Iterator[Episode]:
        """The pages must be of one thread."""
        said = {stretch.pages[0].number for stretch in conversation(pages) if stretch.is_said}
        steps = (page for page in pages if page.number in said or self._starts_move(page))
        for stands_alone, group in groupby(steps, lambda page: page.number in said or self._is_cited(page)):
            run = list(group)
            if stands_alone or len(run) == 1:
                yield from (self._remark(page) if page.number in said else self._move(page) for page in run)
            else:
                yield FoldedRun(self._summary(run), list(map(self._move, run)))

    def _starts_move(self, page: Page) -> bool:
        if page.kind == "result":
            return page.partner not in self._chosen
        return page.kind == "call" or page.number in self._cited or (page.size > 0 and page.kind != "reply")

    def _is_cited(self, page: Page) -> bool:
        return page.number in self._cited or page.partner in self._cited

    def _summary(self, run: list[Page]) -> Line:
        if calls := [page for page in run if page.kind == "call"]:
            tools = list(dict.fromkeys(short_tool(call.tool) for call in calls))
            return [*parts_of(activity_line(self._activities.of(calls))), dim(f" · {first_few(tools, TOOLS_NAMED)}")]
        thoughts = sum(page.kind == "thinking" for page in run)
        counts = {"thought": thoughts, "note": len(run) - thoughts}
        return ", ".join(counted(count, noun) for noun, count in counts.items() if count)

    def _remark(self, page: Page) -> Remark:
        return Remark(
            kind=page.kind,
            speaker=(_SPEAKERS if page.thread == MAIN else _SUBAGENT_SPEAKERS)[page.kind],
            time=clock(page.time, "%H:%M"),
            body=self._quotation(page),
            flags=row(self._image, page).flags,
        )

    def _move(self, page: Page) -> Move:
        pages = [page]
        if page.kind == "call" and page.partner is not None and page.partner in self._chosen:
            pages.append(self._image.pages[page.partner])
        quotations = list(map(self._quotation, pages))  # first, since paging in may seal a page
        rows = [row(self._image, one) for one in pages]
        flags = dict.fromkeys(flag for about in rows for flag in about.flags)
        if ending := self._ending(pages[-1]):
            flags = {ending: None} | {flag: None for flag in flags if flag.text != "error"}
        is_call = page.kind in ("call", "result")
        return Move(
            what=Styled(short_tool(page.tool) or page.kind, "tool") if is_call else dim(page.tool or page.kind),
            label=step_label(self._image, rows[0]).text if is_call else opening(quotations[0].text),
            flags=list(flags),
            quotations=quotations,
            subagent=self._subagents.get(page.number),
        )

    def _ending(self, result: Page) -> Styled | None:
        if result.flag in (*STOPPED, "blocked"):
            return Styled(result.flag, "warning")
        return self._outcomes.get(result.number)

    def _quotation(self, page: Page) -> Quotation:
        image = self._image
        text = open_text(image, page)
        if text is None:
            return Quotation(page.number, f"[sealed: {image.why_sealed(page)}]", "withheld")
        if page.kind == "call" and page.flag != "poll" and (command := page.command and command_of(image, page)):
            return Quotation(page.number, both_ends(command), "command")
        if page.kind == "call" and (diff := page.facts and self._diff(page)):
            return Quotation(page.number, both_ends(diff), "diff")
        is_prose = page.kind in ("prompt", "reply", "summary")
        return Quotation(page.number, both_ends(text), "prose" if is_prose else "text")

    def _diff(self, call: Page) -> str:
        """An edit as it was asked for. Empty if it is not known."""
        lines = []
        with suppress(SealedError):
            for fact in self._image.facts(call):
                path = relative(self._image, fact.path)
                if fact.verb == "move":
                    lines.append(f"@@ move {path} to {relative(self._image, fact.text)}\n")
                else:
                    old, new = (text and text.removesuffix("\n") + "\n" for text in (fact.old, fact.text))
                    lines += [f"@@ {fact.verb} {path}\n", *list(hunks(old, new, context=len(old)))[1:]]
        return "".join(lines)
