"""The default ranker, joined with a sentence model, which finds answers that share no word with the question."""

from collections.abc import Sequence

from cdbsh.core.errors import PluginError
from cdbsh.core.ranking import Chunk, Question


class Semantic:
    exhaustive = True

    def __init__(self) -> None:
        try:
            from cdbsh.rankers.semantic.meaning import Meaning

            self._meaning = Meaning()
        except ImportError:
            raise PluginError("the semantic ranker is an extra; in a clone, run `pip install '.[semantic]'`") from None

    def score(self, question: Question, chunks: Sequence[Chunk]) -> list[float]:
        return self._meaning.score(question, chunks)


PLUGIN = Semantic
