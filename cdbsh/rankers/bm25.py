"""The default ranker: the question's words, weighted as in BM25, joined with where such answers tend to be."""

from collections.abc import Sequence
from itertools import groupby
from math import exp, inf
from typing import NamedTuple

from cdbsh.core.pages import Page
from cdbsh.core.ranking import Chunk, Question
from cdbsh.rankers.matching import match_strengths
from cdbsh.rankers.priors import WEIGHTS, Priors

NEXT_PAGES = 3  # an answer often follows, or precedes, the page that has the question's words
NAMED_PAGE = 30  # log odds that put a page which the question names before all others
REWOUND = -2  # what the person abandoned is seldom what they ask for
SESSION = 3.3  # times the best match in a chunk's session: in a search, a session on the subject is the likelier
SPREAD = 6  # log odds for each factor of e in a score


class _PageRun(NamedTuple):
    """The chunks of one page."""

    session: int
    page: Page
    chunks: range


class Bm25:
    exhaustive = False

    def score(self, question: Question, chunks: Sequence[Chunk]) -> list[float]:
        strengths = match_strengths(question.terms, chunks)
        if not any(strengths) and not question.pages:
            return strengths
        return as_scores(log_odds(question, chunks, strengths))


def log_odds(
    question: Question, chunks: Sequence[Chunk], strengths: Sequence[float], every_chunk: bool = False
) -> list[float]:
    """That each chunk is the answer, less a constant. Most that match nothing have none, unless `every_chunk`."""
    priors, runs, top = Priors(question), _page_runs(chunks), max(strengths) or 1
    best = {(session, page.number): max(strengths[some.start : some.stop]) / top for session, page, some in runs}
    in_session: dict[int, float] = {}
    for (session, _), match in best.items():
        in_session[session] = max(in_session.get(session, 0), match)
    last_page = {session: page.number for session, page, _ in runs}
    linear, squared = WEIGHTS["match"], WEIGHTS["match squared"]
    odds = [-inf] * len(chunks)
    for session, page, some in runs:
        around = range(page.number - NEXT_PAGES, page.number + NEXT_PAGES + 1)
        base = WEIGHTS["next page"] * max([best.get((session, other), 0) for other in around if other != page.number])
        base += priors.of_page(page, progress=page.number / max(last_page[session], 1))
        base += SESSION * in_session[session]
        if page.rewound:
            base += REWOUND
        if is_named := page.number in question.pages:
            base += NAMED_PAGE
        all_count = every_chunk or is_named or priors.is_own_prompt(page) or page.kind == "reply"
        for at in some:
            if (match := strengths[at] / top) or all_count:
                odds[at] = base + match * (linear + squared * match) + priors.of_text(chunks[at].body)
    return odds


def as_scores(odds: Sequence[float]) -> list[float]:
    best = max(odds)
    return [exp((one - best) / SPREAD) for one in odds]


def _page_runs(chunks: Sequence[Chunk]) -> list[_PageRun]:
    runs, end = [], 0
    for _, group in groupby(chunks, lambda chunk: (chunk.session, chunk.page.number)):
        start, end = end, end + len(list(group))
        runs.append(_PageRun(session=chunks[start].session, page=chunks[start].page, chunks=range(start, end)))
    return runs


PLUGIN = Bm25
