"""The default ranker's best chunks are read by the model, and what it finds counts for their neighbours too."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, lru_cache
from itertools import pairwise
from statistics import median

import numpy

from cdbsh.core.ranking import Chunk, Question
from cdbsh.rankers import bm25
from cdbsh.rankers.matching import match_strengths
from cdbsh.rankers.semantic.model import Floats, Model, TokenIds
from cdbsh.text.encoding import encode
from cdbsh.text.words import spaced

# Log odds, fitted as the default ranker's are. A likeness is a cosine with the question, less the usual one.
WEIGHTS = {
    "default": 1.1,
    "match": -2.1,
    "match squared": -2.8,
    "covering match": 4.5,  # a match says more if the best chunk has most of the question's words
    "matches around": 2.4,  # the mean of the best on each page within AROUND
    "page size": -0.4,
    "page's end": -1.0,
    "likeness": 4.1,
    "likeness beside": 1.8,  # of the chunks before and after
    "likeness nearby": 4.5,  # the best, on its page or the next few
}
AROUND = 10
READING_TOKENS = 5000  # for one question: a count and not a time, so that the answer is the same on any machine
LONGEST_WORD = 24  # a longer one is an id, or encoded data
_KEPT_VECTORS = 1 << 13


class Meaning:
    @cached_property
    def _model(self) -> Model:
        return Model()

    @cached_property
    def _vector(self) -> Callable[[TokenIds], Floats]:
        return lru_cache(_KEPT_VECTORS)(self._model.vector)

    def score(self, question: Question, chunks: Sequence[Chunk]) -> list[float]:
        signs = self.signs(question, chunks)
        return bm25.as_scores(numpy.sum([WEIGHTS[name] * values for name, values in signs.items()], axis=0).tolist())

    def signs(self, question: Question, chunks: Sequence[Chunk]) -> dict[str, Floats]:
        """For each of the weights, every chunk's value."""
        strengths = match_strengths(question.terms, chunks)
        odds = numpy.array(bm25.log_odds(question, chunks, strengths, every_chunk=True))
        match = numpy.array(strengths) / (max(strengths) or 1)
        covered = min(max(strengths) / (sum(term.weight for term in question.terms if not term.stands_for) or 1), 1)
        likeness = self._likeness(question, chunks, odds)
        adjacent = numpy.array([one.is_followed_by(other) for one, other in pairwise(chunks)], bool)
        return {
            "default": odds,
            "match": match,
            "match squared": match**2,
            "covering match": match * covered,
            "matches around": _best_on_pages(match, chunks, AROUND).mean(axis=1),
            "page size": numpy.log([chunk.page.size + 200 for chunk in chunks]),
            "page's end": numpy.array([chunk.end == chunk.page.size for chunk in chunks], float),
            "likeness": likeness,
            "likeness beside": numpy.pad(likeness[:-1] * adjacent, (1, 0)) + numpy.pad(likeness[1:] * adjacent, (0, 1)),
            "likeness nearby": _best_on_pages(likeness, chunks, bm25.NEXT_PAGES).max(axis=1),
        }

    def _likeness(self, question: Question, chunks: Sequence[Chunk], odds: Floats) -> Floats:
        """Chunks are read best first, and those with the same words only once. One that is not read has 0."""
        holders: dict[TokenIds, list[int]] = {}
        spent = 0
        for at in numpy.argsort(-odds, kind="stable").tolist():
            tokens = self._model.tokens(_plain_words(chunks[at].body))
            spent += 1 if tokens in holders else len(tokens)
            holders.setdefault(tokens, []).append(at)
            if spent >= READING_TOKENS:
                break
        asked = self._vector(self._model.tokens(encode(question.text).decode(errors="ignore")))
        with ThreadPoolExecutor(os.cpu_count()) as threads:
            cosines = [float(vector @ asked) for vector in threads.map(self._vector, holders)]
        likeness, usual = numpy.zeros(len(chunks)), median(cosines)
        for same, cosine in zip(holders.values(), cosines, strict=True):
            likeness[same] = cosine - usual
        return likeness


def _plain_words(text: bytes) -> str:
    """The model knows words, not punctuation and line numbers."""
    return " ".join(word for word in spaced(text).decode().split() if not word.isdigit() and len(word) <= LONGEST_WORD)


def _best_on_pages(values: Floats, chunks: Sequence[Chunk], reach: int) -> Floats:
    """A row for each chunk: the best value, or 0, on each page from `reach` before its own to `reach` after."""
    sessions = numpy.unique([chunk.session for chunk in chunks], return_inverse=True)[1]
    pages = numpy.array([chunk.page.number for chunk in chunks])
    best = numpy.zeros((sessions.max() + 1, pages.max() + 1 + 2 * reach))
    numpy.maximum.at(best, (sessions, pages + reach), values)
    rows: Floats = best[sessions[:, None], pages[:, None] + numpy.arange(2 * reach + 1)]
    return rows
