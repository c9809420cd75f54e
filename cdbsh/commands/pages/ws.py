"""`ws`: the working set that answers a question."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Annotated, NamedTuple

from cdbsh.analysis.retrieval.working_set import Ranking, ask
from cdbsh.analysis.selection import select
from cdbsh.commands.common.rows import Row, rows_of
from cdbsh.commands.common.slices import show_slices
from cdbsh.core.pages import Slice
from cdbsh.core.ranking import Question
from cdbsh.framework.debugger import Debugger
from cdbsh.framework.declare import Param, command
from cdbsh.framework.params import Budget, OnlyErrors, OnlyKind, OnlyThread, OnlyTool
from cdbsh.image.index import Index
from cdbsh.image.safe import Image
from cdbsh.render.answers import Notice
from cdbsh.render.blocks import Block, dim
from cdbsh.text.encoding import encode
from cdbsh.text.wording import counted, size_text
from cdbsh.text.words import both_forms

Asked = Annotated[str, Param("QUESTION", "in plain words, to the end of the line", rest=True, late_options="taken")]


class WorkingSet(NamedTuple):
    slices: list[Slice]
    pages: list[Row]
    terms: list[str]
    bytes_paged_in: int
    bytes_screened: int  # the whole pages that were read, and screened, to find and cut the slices
    resident_bytes: int
    residency_pct: float
    faults_avoided: int
    sealed_excluded: int

    def show(self) -> Iterator[Block]:
        yield from show_slices(self.slices, self.pages, self.terms)
        sealed = f"; {counted(self.sealed_excluded, 'sealed page')} left out" if self.sealed_excluded else ""
        if not self.slices:
            yield f"Nothing matches{sealed}. Try other words, or `grep` for an exact string."
            return
        paged = f"{size_text(self.bytes_paged_in)} of {size_text(self.resident_bytes)} ({self.residency_pct:.1f}%)"
        yield dim(f"Paged in {paged}{sealed}.")


@command("ws why did the refund test fail?", mcp=True)
def ws(
    debugger: Debugger,
    question: Asked,
    *,
    budget: Budget = None,
    tool: OnlyTool = None,
    kind: OnlyKind = None,
    thread: OnlyThread = None,
    errors: OnlyErrors = False,
) -> WorkingSet:
    """Page in the few KB that best answer a question.

    The best slice comes first. Each is verbatim, under a citation that `x` takes. "page 12" in the question
    brings that page in. Enter pages in the next best. In JSON, `faults_avoided` counts the pages that were not needed.
    """
    budget = budget or debugger.settings["budget"]
    filtered = tool or kind or thread or errors
    within = {page.number for page in select(debugger.image, tool, kind, thread, errors)} if filtered else None
    ranking = rank(debugger, question, budget, within)
    return _working_set(debugger, ranking, budget, ranking.take(budget))


def rank(debugger: Debugger, question: str, budget: int, within: set[int] | None = None) -> Ranking:
    return ask(debugger.image, debugger.image.analysis(_index), debugger.ranker, question, budget, within)


def _next_best(debugger: Debugger, ranking: Ranking, budget: int) -> WorkingSet | Notice:
    taken = ranking.take_more(budget)
    return _working_set(debugger, ranking, budget, taken) if taken else Notice("Nothing more matches.")


def _working_set(debugger: Debugger, ranking: Ranking, budget: int, taken: list[tuple[int, Slice]]) -> WorkingSet:
    image, slices = debugger.image, [part for _, part in taken]
    if slices:
        debugger.again = partial(_next_best, debugger, ranking, budget)
    pages = rows_of(image, (part.page for part in slices))
    paged_in, resident = sum(len(encode(part.text)) for part in slices), image.analysis(_resident_bytes)
    return WorkingSet(
        slices,
        pages,
        terms=marks_of(ranking.question, slices),
        bytes_paged_in=paged_in,
        bytes_screened=ranking.bytes_screened,
        resident_bytes=resident,
        residency_pct=round(100 * paged_in / max(resident, 1), 2),
        faults_avoided=len(image.pages) - len(image.withheld) - len(pages),
        sealed_excluded=len(image.withheld),
    )


def marks_of(question: Question, slices: Sequence[Slice]) -> list[str]:
    """The question's words, and those of their synonyms that were found."""
    shown = "".join(part.text for part in slices).lower()
    words = [term for term in question.terms if len(term.parts) == 1]
    found = [term for term in words if not term.stands_for or (term.open_ended and term.word in shown)]
    return [form for term in found for form in both_forms(term.word)]


def _resident_bytes(image: Image) -> int:
    return sum({page.digest: page.size for page in image.pages if page.number not in image.withheld}.values())


def _index(image: Image) -> Index:
    return image.index()
