"""Where a question's words stand: in a chunk, just before or after it, or in the call that gave its page."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from cdbsh.core.ranking import SYNONYM_WEIGHT, Chunk, Term
from cdbsh.text.encoding import encode
from cdbsh.text.words import is_unspaced, spaced

# What a word is worth at each distance. An answer more often follows the question's words than precedes them.
NEARBY = {1: 0.55, 2: 0.4, -1: 0.3, -2: 0.15}
IN_CALL = 0.65
SYNONYM = 0.9  # of the word itself, at most
PHRASE, PHRASE_BYTES = 0.35, 24  # for two of the question's words in order, and how close they must be


class _Texts:
    """Many texts, searched as one."""

    def __init__(self, texts: list[bytes]) -> None:
        self.each = texts
        self._joined = b"\n".join(texts)
        self._ends = list(accumulate(len(text) + 1 for text in texts))
        self._holders: dict[bytes, list[int]] = {}

    def holding(self, needle: bytes) -> list[int]:
        if needle not in self._holders:
            self._holders[needle] = list(self._search(needle))
        return self._holders[needle]

    def _search(self, needle: bytes) -> Iterator[int]:
        start = 0
        while (start := self._joined.find(needle, start)) >= 0:
            found = bisect_right(self._ends, start)
            yield found
            start = self._ends[found]


class _Wording(NamedTuple):
    """A word of the question, or a synonym of it."""

    needle: bytes
    weight: float


def match_strengths(terms: Sequence[Term], chunks: Sequence[Chunk]) -> list[float]:
    """For each chunk, the weight of the words in and around it. A word and its synonyms count once."""
    texts = _Texts([spaced(chunk.body) for chunk in chunks])
    stretches = _stretches(chunks)
    stretch_of = [stretch for stretch in stretches for _ in stretch]
    labels = _Texts([_about(chunks[stretch.start]) for stretch in stretches])
    strengths = [0.0] * len(chunks)
    for wordings in _wordings(terms):
        worth: dict[int, float] = {}
        in_call: dict[int, float] = {}
        for needle, weight in wordings:
            _spread(worth, needle, weight, texts, stretch_of)
            in_call = dict.fromkeys(labels.holding(needle), weight * IN_CALL) | in_call
        for number, weight in in_call.items():
            for at in stretches[number]:
                strengths[at] += weight * (0.5 if at in worth else 1)
        for at, weight in worth.items():
            strengths[at] += weight
    for first, second in pairwise(term for term in terms if len(term.parts) == 1 and not term.stands_for):
        leading, following = _needle(first), _needle(second)
        for at in texts.holding(leading):
            if following in texts.each[at] and _follows(texts.each[at], leading, following):
                strengths[at] += PHRASE * min(first.weight, second.weight)
    return strengths


def _spread(worth: dict[int, float], needle: bytes, weight: float, texts: _Texts, stretch_of: list[range]) -> None:
    """Raise the worth of each chunk that holds the needle, and of its neighbours."""
    shares = [(distance, share * weight) for distance, share in NEARBY.items()]
    for at in texts.holding(needle):
        worth[at] = max(worth.get(at, 0), weight)
        stretch = stretch_of[at]
        for distance, share in shares:
            if at + distance in stretch and worth.get(at + distance, 0) < share:
                worth[at + distance] = share


def _about(chunk: Chunk) -> bytes:
    """The words that describe a chunk's page. An error seldom says in so many words that its command failed."""
    return spaced(encode(f"{chunk.label} failed error" if chunk.page.error else chunk.label))


def _stretches(chunks: Sequence[Chunk]) -> list[range]:
    """The runs of chunks that follow one another on a page."""
    breaks = [at for at, (one, other) in enumerate(pairwise(chunks), 1) if not one.is_followed_by(other)]
    return [range(start, end) for start, end in pairwise([0, *breaks, len(chunks)])]


def _wordings(terms: Sequence[Term]) -> list[list[_Wording]]:
    """Each word of the question, followed by its synonyms. None of those outweighs it."""
    own = {term.word: term.weight for term in terms if not term.stands_for}
    wordings = defaultdict(list)
    for term in terms:
        weight = term.weight
        if term.stands_for:
            weight = SYNONYM * min(weight / SYNONYM_WEIGHT, own[term.stands_for])
        wordings[term.stands_for or term.word].append(_Wording(needle=_needle(term), weight=weight))
    return list(wordings.values())


def _needle(term: Term) -> bytes:
    text = " ".join(term.parts)
    return (text if is_unspaced(text) else f" {text}" if term.open_ended else f" {text} ").encode()


def _follows(text: bytes, first: bytes, second: bytes) -> bool:
    return any(second in b" " + after[:PHRASE_BYTES] for after in text.split(first)[1:])
