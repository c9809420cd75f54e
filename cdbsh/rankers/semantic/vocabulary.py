"""WordLlama's static vectors, for the words that have been met."""

from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from itertools import accumulate, chain
from pathlib import Path

import numpy
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from cdbsh.text.words import is_unspaced, spaced

LONGEST_WORD = 24  # a longer one is an id, or encoded data
_BATCH = 2048  # words, which bounds the memory that their tokens' vectors take

Floats = NDArray[numpy.floating]


def words_in(text: bytes) -> Iterator[str]:
    """Those that can have a meaning, each once. In Chinese, Japanese and Korean that is each character."""
    for word in dict.fromkeys(spaced(text).decode().split()):
        if is_unspaced(word):
            yield from word
        elif word.isalpha() and len(word) <= LONGEST_WORD:
            yield word


class Vocabulary:
    """Numbers words as they come. Row 0 is no word, and its vector is zero."""

    def __init__(self) -> None:
        # The package's own loader is slow to import, and may go to the network. Its two files are all that is needed.
        package = find_spec("wordllama")
        if package is None or package.origin is None:
            raise ImportError("wordllama")
        folder = Path(package.origin).parent
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizers/l2_supercat_tokenizer_config.json")).compile()
        self._token_vectors = load_file(folder / "weights/l2_supercat_256.safetensors")["embedding.weight"]
        self._rows = {"": 0}
        self._vectors: Floats = numpy.zeros((1, self._token_vectors.shape[1]), numpy.float32)

    def row(self, word: str) -> int:
        return self._rows.setdefault(word, len(self._rows))

    def vectors(self) -> Floats:
        """One for each row. The more that a word says, the longer its vector is."""
        if new := list(self._rows)[len(self._vectors) :]:
            batches = [self._embed(new[start : start + _BATCH]) for start in range(0, len(new), _BATCH)]
            self._vectors = numpy.concatenate([self._vectors, *batches])
        return self._vectors

    def _embed(self, words: Sequence[str]) -> Floats:
        tokens = [encoded.ids for encoded in self._tokenizer.encode_batch(words, add_special_tokens=False)]
        starts = list(accumulate(map(len, tokens[:-1]), initial=0))
        return numpy.add.reduceat(self._token_vectors[list(chain(*tokens))].astype(numpy.float32), starts)
