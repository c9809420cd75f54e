"""The working set: the chunks that best answer a question, within a budget."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import accumulate, groupby, islice, tee

from cdbsh.analysis.retrieval.chunks import line_chunks, slices_of
from cdbsh.analysis.retrieval.packing import Excerpt, Packing, Repeats
from cdbsh.analysis.retrieval.questions import parse
from cdbsh.core.errors import CdbshError, PluginError
from cdbsh.core.pages import TOKEN_BYTES, Page, Slice
from cdbsh.core.protocols import Ranker
from cdbsh.core.ranking import Chunk, Question
from cdbsh.image.index import PASSAGE_BYTES, Index, Passage, part_count, part_start
from cdbsh.image.safe import Image
from cdbsh.text.encoding import shortened

CHUNK_BYTES = 120
USUAL_BUDGET, PASSAGES, PASSAGES_PER_WORD, LONG_QUESTION = 2000, 6, 6, 9
FIRST_SHARE, LIKELY_SHARE, DEPTH = 0.5, 0.6, 10  # as multiples of that many passages
LATEST_TALK = 60  # prompts, and remarks
REMARK_BYTES = range(200, 1024)  # a shorter reply only announces a call, and the index finds a longer one
WEAKEST = 0.2  # of the best score: below it a chunk is noise, and the budget is better left unspent
CROWDING = 0.02  # how much each chunk of a page holds back the next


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
    count = passages_for(budget, words)
    best, every = tee(found)
    passages = worth_reading(islice(best, count * DEPTH), count, lambda passage: image.pages[passage.page])
    batches = iter(lambda: list(islice(every, count)), [])
    whole = image.pages if ranker.exhaustive else [image.pages[n] for n in question.pages if n < len(image.pages)]
    passages += [Passage(0, page.number, part) for page in whole for part in range(part_count(page))]
    passages += talk_for(question, image)
    return Ranking({0: image}, ranker, question._replace(terms=terms), filter(wanted, passages), batches)


def worth_reading(passages: Iterable[Passage], count: int, page_of: Callable[[Passage], Page]) -> list[Passage]:
    """Of passages in the index's order: the first, and then those of the pages where answers most often are.

    The index favours long passages, since they hold more of any question's words.
    """
    rest = iter(passages)
    first = list(islice(rest, int(count * FIRST_SHARE)))
    likely = (passage for passage in rest if _is_likely(page_of(passage)))
    return [*first, *islice(likely, int(count * LIKELY_SHARE))]


def _is_likely(page: Page) -> bool:
    return page.size <= PASSAGE_BYTES or page.error or is_talk(page)


def is_talk(page: Page) -> bool:
    return page.kind in ("prompt", "reply")


def talk_for(question: Question, image: Image, session: int = 0) -> list[Passage]:
    """A sentence is often answered by a remark that shares no word with it; one with "I" or "my", by a prompt."""
    prompts = [page for page in image.pages if page.is_request] if question.personal else []
    remarks = [] if question.is_keywords else [page for page in image.pages if _is_remark(page)]
    return [Passage(session, page.number, 0) for page in prompts[-LATEST_TALK:] + remarks[-LATEST_TALK:]]


def _is_remark(page: Page) -> bool:
    return page.kind == "reply" and page.size in REMARK_BYTES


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
        self._repeats = Repeats()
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
        """Slices with their sessions, best first."""
        packing = Packing(budget * TOKEN_BYTES, self._repeats)
        left, passed_over = self._left, []
        for score, chunk in left:
            if not packing.excerpts and len(chunk.body) > packing.room:
                chunk = chunk._replace(body=shortened(chunk.body, packing.room))
            if score < left[0][0] * WEAKEST or not packing.offer(chunk):
                passed_over.append((score, chunk))
        self._left = passed_over
        return [(excerpt.session, part) for excerpt in packing.excerpts for part in self._slice(excerpt)]

    def _rank(self, passages: set[Passage]) -> None:
        self._read |= passages
        chunks = list(self._chunks(passages))
        self.bytes_screened += sum({chunk.page.digest: chunk.page.size for chunk in chunks}.values())
        ranked = _uncrowded(chunks, _scores(self._ranker, self.question, chunks))
        if ranked and self._left:  # a ranker's scores may be relative to its best, and later passages are no better
            scale = min(self._left[0][0] / ranked[0][0], 1)
            ranked = [(score * scale, chunk) for score, chunk in ranked]
        self._left += ranked
        self._left.sort(key=lambda pair: -pair[0])

    def _chunks(self, passages: set[Passage]) -> Iterator[Chunk]:
        for (session, number), group in groupby(sorted(passages), lambda passage: (passage.session, passage.page)):
            image = self._images[session]
            for page, body in image.admitted(image.pages[number : number + 1]):
                label = image.label(page) if page.kind == "result" else ""
                for part in (passage.part for passage in group):
                    start = part_start(body, part)
                    pieces = _cut(body[start : part_start(body, part + 1)])
                    # By position, since keywords would double the cost of making thousands.
                    yield from [Chunk(page, start + at, piece, label, session) for at, piece in pieces]

    def _slice(self, excerpt: Excerpt) -> Iterator[Slice]:
        for page, body in self._images[excerpt.session].admitted([excerpt.page]):
            yield from slices_of(page.number, body, [(excerpt.start, excerpt.end)])


@lru_cache(maxsize=4096)
def _cut(passage: bytes) -> list[tuple[int, bytes]]:
    pieces = line_chunks(passage, CHUNK_BYTES)
    return list(zip(accumulate(map(len, pieces), initial=0), pieces, strict=False))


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
