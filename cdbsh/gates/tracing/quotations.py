"""Finding where a text quotes a passage, whatever its case, wrapping and punctuation."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, compress, count
from typing import Generic, TypeVar

PassageLabel = TypeVar("PassageLabel")

SHINGLE = 5  # words
_FEWEST_SPACES = 2  # in a shingle, so that a path or a URL alone is no quotation
_FEW_SHINGLES = 200
_SHORTEST = 28  # bytes of words, so that a run of little words is none either

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # in Chinese and Japanese, each character counts as a word
# Digits are no words, since line numbers come and go; nor is the letter of an escaped line break.
_SPACED_WORD = r"((?!(?<=\\)[nrt])[^\W\d_]+)"
_WORD = rf"([{_UNSPACED}]|(?!(?<=\\)[nrt])[^\W\d_{_UNSPACED}]+)"  # takes 5 ms to compile, which a hook cannot spare
_UNSPACED_START = rb"[\xe3-\xe9]"  # in UTF-8


class Quotations(Generic[PassageLabel]):
    def __init__(self) -> None:
        self._labels: dict[tuple[str, ...], PassageLabel] = {}
        self._by_longest_word: dict[str, set[tuple[str, ...]]] = {}  # of each shingle

    def __bool__(self) -> bool:
        return bool(self._labels)

    def add(self, passage: bytes, label: PassageLabel) -> None:
        """A run of words keeps its first label."""
        pieces = _split(passage)
        spaced = [not gap or any(map(str.isspace, gap)) for gap in pieces[2::2]]
        for index, shingle in enumerate(_shingles(pieces)):
            if sum(spaced[index : index + SHINGLE - 1]) >= _FEWEST_SPACES:
                self._labels.setdefault(shingle, label)
                self._by_longest_word.setdefault(max(shingle, key=len), set()).add(shingle)

    def find(self, text: bytes) -> Iterator[tuple[PassageLabel, int, int]]:
        """Each unbroken run of quoted words, once for each label in it."""
        if not self or len(text) < _SHORTEST or not self._may_be_quoted_in(text):
            return
        pieces = _split(text)
        runs: list[list[int]] = []  # of each, the first word and the one past the last
        for index in compress(count(), map(self._labels.__contains__, _shingles(pieces))):
            if runs and index <= runs[-1][1]:
                runs[-1][1] = index + SHINGLE
            else:
                runs.append([index, index + SHINGLE])
        offsets = [0, *accumulate(map(_size, pieces))] if runs else []
        for first, past in runs:
            quoted = pieces[2 * first : 2 * past]
            if sum(map(_size, quoted[1::2])) >= _SHORTEST:
                labels = (self._labels[shingle] for shingle in _shingles(quoted) if shingle in self._labels)
                yield from ((label, offsets[2 * first + 1], offsets[2 * past]) for label in dict.fromkeys(labels))

    def _may_be_quoted_in(self, text: bytes) -> bool:
        """Looking for a few words takes far less time than splitting a text into all of its own."""
        if len(self._labels) > _FEW_SHINGLES:
            return True
        is_present = text.decode(errors="surrogateescape").casefold().__contains__
        likely = (self._by_longest_word[word] for word in filter(is_present, self._by_longest_word))
        return any(all(map(is_present, shingle)) for shingles in likely for shingle in shingles)


def shingles_of(text: bytes) -> list[tuple[str, ...]]:
    """Each run of a few words, in order."""
    return list(_shingles(_split(text)))


def _split(text: bytes) -> list[str]:
    """Gaps and words by turns."""
    word = _WORD if re.search(_UNSPACED_START, text) else _SPACED_WORD
    return re.split(word, text.decode(errors="surrogateescape"))


def _shingles(pieces: Sequence[str]) -> Iterator[tuple[str, ...]]:
    words = list(map(str.casefold, pieces[1::2]))
    return zip(*(words[offset:] for offset in range(SHINGLE)), strict=False)


def _size(piece: str) -> int:
    return len(piece.encode(errors="surrogateescape"))
