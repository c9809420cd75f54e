"""The working set: the chunks that best answer a question, within a budget."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import accumulate, groupby, islice

from cdbsh.analysis.retrieval.chunks import line_chunks, slices_of
from cdbsh.analysis.retrieval.questions import parse
from cdbsh.core.errors import CdbshError, PluginError
from cdbsh.core.pages import MAIN, TOKEN_BYTES, Slice
from cdbsh.core.protocols import Ranker
from cdbsh.core.ranking import Chunk, Question
from cdbsh.image.index import Index, Passage, part_count, part_start
from cdbsh.image.safe import Image
from cdbsh.text.encoding import shortened
from cdbsh.text.words import spaced

CHUNK_BYTES = 120
USUAL_BUDGET, PASSAGES, PASSAGES_PER_WORD, LONG_QUESTION = 2000, 6, 6, 9
MOST_PROMPTS = 60
WEAKEST = 0.2  # of the best score: below it a chunk is noise, and the budget is better left unspent
CROWDING = 0.02  # how much each chunk of a page holds back the next
REPEAT = 0.8  # the share of a chunk's words that, if one chosen chunk has them, makes it a repeat

_LINE_NUMBER = re.compile(rb"\n *(\d+)(?:\t|\xe2\x86\x92|[:-])")


def passages_for(budget: int, words: int = LONG_QUESTION) -> int:
    """How many to read. Keywords are found at once, where a long question is often worded unlike its answer."""
    return (PASSAGES + PASSAGES_PER_WORD * min(words, LONG_QUESTION)) * max(budget, USUAL_BUDGET) // USUAL_BUDGET


def ask(
    image: Image, index: Index, ranker: Ranker, text: str, budget: int, within: Collection[int] | None = None
) -> "Ranking":
    """Rank one session's chunks, or those of the pages `within`."""
    question = parse(text)
    wanted = None if within is None else lambda passage: passage.page in within
    words = len(text.split()) if text.isascii() else LONG_QUESTION
    terms, found = index.search(question.terms, wanted)
    batches = iter(lambda: list(islice(found, passages_for(budget, words))), [])
    passages = next(batches, [])
    whole = image.pages if ranker.exhaustive else [image.pages[n] for n in question.pages if n < len(image.pages)]
    passages += [Passage(0, page.number, part) for page in whole for part in range(part_count(page))]
    passages += prompts_for(question, image)
    return Ranking({0: image}, ranker, question._replace(terms=terms), filter(wanted, passages), batches)


def prompts_for(question: Question, image: Image, session: int = 0) -> list[Passage]:
    """A question about what the person said is often answered by a prompt that shares no word with it."""
    prompts = (
        [page for page in image.pages if page.kind == "prompt" and page.thread == MAIN] if question.personal else []
    )
    return [Passage(session, page.number, 0) for page in prompts[-MOST_PROMPTS:]]


class Ranking:
    """Pages in the passages, through the gate, and ranks their chunks. Each `take` gives the best that are left."""

    def __init__(
        self,
        images: Mapping[int, Image],
        ranker: Ranker,
        question: Question,
        passages: Iterable[Passage],
        later: Iterable[list[Passage]] = (),
    ) -> None:
        self.question = question
        self.bytes_screened = 0
        self._images = images
        self._ranker = ranker
        self._later = iter(later)
        self._read: set[Passage] = set()
        self._left: list[tuple[float, Chunk]] = []
        self._shown: list[set[bytes]] = []
        self._words_shown: set[bytes] = set()
        self._rank(set(passages))

    def take_more(self, budget: int) -> list[tuple[int, Slice]]:
        """Like `take`, but it reads on into the later passages. It is empty only once they are spent."""
        for passages in self._later:
            self._rank(set(passages) - self._read)
            if slices := self.take(budget):
                return slices
        while self._left:
            if slices := self.take(budget):
                return slices
        return []

    def take(self, budget: int) -> list[tuple[int, Slice]]:
        """Slices with their sessions: the best page first, and each page's in reading order."""
        room = budget * TOKEN_BYTES
        chosen: dict[tuple[int, int], list[Chunk]] = {}
        left, self._left = self._left, []
        for score, chunk in left:
            if not chosen and len(chunk.body) > room:
                chunk = chunk._replace(body=shortened(chunk.body, room))
            if len(chunk.body) > room or score < left[0][0] * WEAKEST:
                self._left.append((score, chunk))
            elif self._is_new(chunk):
                chosen.setdefault((chunk.session, chunk.page.number), []).append(chunk)
                room -= len(chunk.body)
        return [(session, part) for (session, _), some in chosen.items() for part in self._slices(some)]

    def _rank(self, passages: set[Passage]) -> None:
        self._read |= passages
        chunks = list(self._chunks(passages))
        self.bytes_screened += sum({chunk.page.digest: chunk.page.size for chunk in chunks}.values())
        self._left += _uncrowded(chunks, _scores(self._ranker, self.question, chunks))
        self._left.sort(key=lambda pair: -pair[0])

    def _chunks(self, passages: set[Passage]) -> Iterator[Chunk]:
        for (session, number), group in groupby(sorted(passages), lambda passage: (passage.session, passage.page)):
            image = self._images[session]
            for page, body in image.admitted(image.pages[number : number + 1]):
                label = image.label(page) if page.kind == "result" else ""
                for part in (passage.part for passage in group):
                    start = part_start(body, part)
                    pieces = _cut(body[start : part_start(body, part + 1)])
                    yield from [
                        Chunk(page=page, start=start + at, body=piece, label=label, session=session)
                        for at, piece in pieces
                    ]

    def _is_new(self, chunk: Chunk) -> bool:
        """A file read twice comes with other line numbers and other cuts, so chunks are compared by their words."""
        words = _words(chunk.body)
        enough = REPEAT * len(words)
        if len(words & self._words_shown) >= enough and self._most_shared(words) >= enough:
            return False
        self._shown.append(words)
        self._words_shown |= words
        return True

    def _most_shared(self, words: set[bytes]) -> int:
        return max(map(len, map(words.intersection, self._shown)), default=-1)

    def _slices(self, chunks: list[Chunk]) -> Iterator[Slice]:
        """The chunks are all of one page."""
        for page, body in self._images[chunks[0].session].admitted([chunks[0].page]):
            yield from slices_of(page.number, body, [(chunk.start, chunk.end) for chunk in chunks])


@lru_cache(maxsize=4096)
def _cut(passage: bytes) -> list[tuple[int, bytes]]:
    pieces = line_chunks(passage, CHUNK_BYTES)
    return list(zip(accumulate(map(len, pieces), initial=0), pieces, strict=False))


def _words(body: bytes) -> set[bytes]:
    return set(spaced(body).split()).difference(_LINE_NUMBER.findall(b"\n" + body))


def _scores(ranker: Ranker, question: Question, chunks: list[Chunk]) -> list[float]:
    try:
        scores = list(map(float, ranker.score(question, chunks))) if chunks else []
    except CdbshError:
        raise
    except Exception as error:
        raise PluginError(f"the ranker failed ({type(error).__name__}); `set ranker bm25` is the default") from error
    if len(scores) != len(chunks):
        raise PluginError("the ranker did not give one score for each chunk; `set ranker bm25` is the default")
    return scores


def _uncrowded(chunks: list[Chunk], scores: list[float]) -> list[tuple[float, Chunk]]:
    """Each chunk of a page holds back the next. Of two equal chunks the later wins, since it is the newer version."""
    taken: Counter[bytes] = Counter()
    ranked = []
    for at in sorted(range(len(chunks) - 1, -1, -1), key=scores.__getitem__, reverse=True):
        if scores[at] > 0:
            page = chunks[at].page
            ranked.append((scores[at] / (1 + CROWDING * taken[page.digest]), chunks[at]))
            taken[page.digest] += 1
    return ranked
