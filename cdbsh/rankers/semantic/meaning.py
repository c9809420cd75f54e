"""How near each chunk's meaning is to a question's: word by word, and as a whole."""

from collections.abc import Sequence
from itertools import accumulate, chain, pairwise
from typing import NamedTuple

import numpy
from numpy.typing import NDArray

from cdbsh.core.ranking import Chunk, Question
from cdbsh.rankers import bm25
from cdbsh.rankers.matching import NEARBY, match_strengths
from cdbsh.rankers.semantic.vocabulary import Floats, Vocabulary, words_in
from cdbsh.text.encoding import encode

# Log odds, added to the default ranker's: between those that fit `ws` best and those that fit `search`.
WORD_BY_WORD, AS_A_WHOLE, NEIGHBOURS = 1.5, 2.2, 0.9
SAME_WORDS = -1.6  # times the match squared: the vectors count the question's own words a second time
RELATED = 0.3  # words less alike than this have nothing to do with each other
_TINY = 1e-9


class Likeness(NamedTuple):
    """Each has one value for each chunk."""

    word_by_word: Floats  # for each of the question's words, the nearest in or beside the chunk; 1 for the best chunk
    as_a_whole: Floats  # near the cosine of the two texts' vectors
    neighbours: Floats  # the same for the chunks before and after, added


class Meaning:
    def __init__(self) -> None:
        self._vocabulary = Vocabulary()
        self._rows_of: dict[bytes, tuple[int, ...]] = {}

    def score(self, question: Question, chunks: Sequence[Chunk]) -> list[float]:
        likeness = self.likeness(question, chunks)
        strengths = match_strengths(question.terms, chunks)
        odds = (
            numpy.array(bm25.log_odds(question, chunks, strengths, every_chunk=True))
            + SAME_WORDS * (numpy.array(strengths) / (max(strengths) or 1)) ** 2
            + WORD_BY_WORD * likeness.word_by_word
            + AS_A_WHOLE * likeness.as_a_whole
            + NEIGHBOURS * likeness.neighbours
        )
        return bm25.as_scores(odds.tolist())

    def likeness(self, question: Question, chunks: Sequence[Chunk]) -> Likeness:
        asked = self._rows(encode(" ".join(question.words)))
        each = [self._rows(chunk.body) for chunk in chunks]
        rows = numpy.fromiter(chain.from_iterable(each), numpy.intp)  # every chunk's words, end to end
        starts = numpy.fromiter(accumulate(map(len, each[:-1]), initial=0), numpy.intp)
        adjacent = numpy.array([one.is_followed_by(other) for one, other in pairwise(chunks)], bool)
        vectors = self._vocabulary.vectors()
        lengths = numpy.linalg.norm(vectors, axis=1) + _TINY

        found: Floats = numpy.zeros(len(chunks), numpy.float32)
        for row in asked:
            cosines = vectors @ vectors[row] / (lengths * lengths[row])
            nearest = numpy.maximum.reduceat(cosines[rows], starts)
            holders = numpy.maximum(nearest - RELATED, 0).sum() / (1 - RELATED)
            before, after = _beside(nearest, adjacent)
            rarity = numpy.log(1 + len(chunks) / (1 + holders))
            found += rarity * numpy.maximum.reduce([nearest, NEARBY[1] * before, NEARBY[-1] * after])
        found -= numpy.median(found)

        whole = vectors[list(asked)].sum(axis=0)
        along = vectors @ whole / (numpy.linalg.norm(whole) + _TINY)
        # Words' vectors are nearly at right angles, so the length of their sum follows from their own.
        as_a_whole = numpy.add.reduceat(along[rows], starts) / numpy.sqrt(
            numpy.add.reduceat(lengths[rows] ** 2, starts)
        )
        before, after = _beside(as_a_whole, adjacent)
        return Likeness(word_by_word=found / (found.max() + _TINY), as_a_whole=as_a_whole, neighbours=before + after)

    def _rows(self, text: bytes) -> tuple[int, ...]:
        if text not in self._rows_of:
            self._rows_of[text] = tuple(map(self._vocabulary.row, words_in(text))) or (0,)
        return self._rows_of[text]


def _beside(values: Floats, adjacent: NDArray[numpy.bool_]) -> tuple[Floats, Floats]:
    """The value of the chunk before each, and of the one after it; 0 where there is none."""
    return numpy.pad(values[:-1] * adjacent, (1, 0)), numpy.pad(values[1:] * adjacent, (0, 1))
