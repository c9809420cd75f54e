"""BM25 fused by z-score with all-MiniLM-L6-v2, which finds answers that share no word with the question."""

from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from cdbsh.core.errors import PluginError
from cdbsh.core.ranking import Chunk, Question
from cdbsh.rankers.bm25 import Bm25

if TYPE_CHECKING:
    from cdbsh.rankers.embedding import Vectors

MEANING = 1.0  # beside the words, which count 1
NEIGHBOURS = 0.3  # a chunk is short, so its neighbours say part of what it is about


class Semantic:
    exhaustive = True

    def __init__(self) -> None:
        try:
            from cdbsh.rankers.embedding import Embedder
        except ImportError:
            raise PluginError("the semantic ranker is an extra; in a clone, run `pip install '.[semantic]'`") from None
        self._embedder = Embedder()

    def score(self, question: Question, chunks: Sequence[Chunk]) -> list[float]:
        import numpy

        vectors = self._embedder.embed([chunk.body for chunk in chunks])
        adjacent = numpy.array([a.page is b.page and a.end == b.start for a, b in pairwise(chunks)], bool)
        mixed = vectors.copy()
        mixed[1:][adjacent] += NEIGHBOURS * vectors[:-1][adjacent]
        mixed[:-1][adjacent] += NEIGHBOURS * vectors[1:][adjacent]
        mixed /= numpy.linalg.norm(mixed, axis=1, keepdims=True)
        meaning = mixed @ self._embedder.embed([question.text.encode(errors="replace")])[0]
        words = numpy.array(Bm25().score(question, chunks), numpy.float32)
        if meaning.std() == 0:
            return list(words + meaning)
        return list(_z_scores(words) + MEANING * _z_scores(meaning))


def _z_scores(scores: "Vectors") -> "Vectors":
    standard: Vectors = (scores - scores.mean()) / (scores.std() or 1)
    return standard


PLUGIN = Semantic
