"""BM25 over chunks, in which a word also counts, for less, if it stands nearby or in the call that gave the page."""

from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from cdbsh.core.pages import MAIN, Kind, Page
from cdbsh.core.ranking import Chunk, Question, Term
from cdbsh.rankers.answer_shapes import answer_shapes
from cdbsh.text.encoding import encode
from cdbsh.text.words import is_unspaced, spaced

SATURATION, LENGTH_EFFECT, USUAL_BYTES = 0.6, 0.3, 170  # BM25's k1, b and mean length
NEAR, FAR, IN_CALL = 0.35, 0.12, 0.45  # what a word is worth one chunk away, two away, and in the call
PHRASE, PHRASE_BYTES = 0.3, 24  # the bonus for two of the question's words in order, and how close they must be
SHAPE = 1.5  # for a chunk that looks like the kind of answer asked for
NEXT_PAGES, NEXT_PAGE_SHARE = 3, 0.25  # an answer often follows, or precedes, the page that has the question's words
PROMPT_SHARE, SHORT_PROMPT_BYTES = 0.7, 1500  # people remember what they said in other words than they used
KINDS: dict[Kind, float] = {"prompt": 1.1, "reply": 1.1, "call": 0.8, "note": 0.9}
_GAP = 3  # chunks left empty between those that are not neighbours


class _PageRun(NamedTuple):
    """The chunks of one page."""

    session: int
    page: Page
    label: bytes
    slots: list[int]


class Bm25:
    exhaustive = False

    def score(self, question: Question, chunks: Sequence[Chunk]) -> list[float]:
        texts, runs = _laid_out(chunks)
        scores = [0.0] * (max(texts, default=0) + _GAP)
        holders = [_add_term(scores, term, texts, runs) for term in question.terms]
        words = [pair for pair in zip(question.terms, holders, strict=True) if len(pair[0].parts) == 1]
        for (first, with_first), (second, with_second) in pairwise(words):
            for slot in set(with_first).intersection(with_second):
                if _follows(texts[slot], _needle(first), _needle(second)):
                    scores[slot] += PHRASE * min(first.weight, second.weight)
        flat = [scores[slot] for slot in texts]
        contender = max(flat, default=0) / 4
        for looks_right in answer_shapes(question):
            flat = [
                s * SHAPE if s > contender and looks_right(c.body) else s for s, c in zip(flat, chunks, strict=True)
            ]
        return _weighed_by_page(flat, runs, question)


def _laid_out(chunks: Sequence[Chunk]) -> tuple[dict[int, bytes], list[_PageRun]]:
    """Each chunk's words by its slot on a line, where only neighbours stand side by side."""
    texts, runs, slot = {}, [], 0
    for (session, page, label), group in groupby(chunks, lambda chunk: (chunk.session, chunk.page, chunk.label)):
        slots, end = [], -1
        for chunk in group:
            slot, end = slot + (1 if chunk.start == end else _GAP), chunk.end
            texts[slot] = spaced(chunk.body)
            slots.append(slot)
        runs.append(_PageRun(session=session, page=page, label=spaced(encode(label)), slots=slots))
    return texts, runs


def _needle(term: Term) -> bytes:
    text = " ".join(term.parts)
    return (text if is_unspaced(text) else f" {text}" if term.open_ended else f" {text} ").encode()


def _add_term(scores: list[float], term: Term, texts: dict[int, bytes], runs: list[_PageRun]) -> list[int]:
    """Returns the slots that hold the term."""
    needle = _needle(term)
    holders = [slot for slot, text in texts.items() if text.find(needle) >= 0]
    counts = {slot: IN_CALL for run in runs if needle in run.label for slot in run.slots}
    so_far = counts.get
    for slot in holders:
        text = texts[slot]
        counts[slot] = so_far(slot, 0) + text.count(needle) / (1 + LENGTH_EFFECT * (len(text) / USUAL_BYTES - 1))
        counts[slot - 1] = so_far(slot - 1, 0) + NEAR
        counts[slot + 1] = so_far(slot + 1, 0) + NEAR
        counts[slot - 2] = so_far(slot - 2, 0) + FAR
        counts[slot + 2] = so_far(slot + 2, 0) + FAR
    weight = term.weight
    for slot, count in counts.items():
        scores[slot] += weight * count / (count + SATURATION)
    return holders


def _follows(text: bytes, first: bytes, second: bytes) -> bool:
    return any(second in b" " + after[:PHRASE_BYTES] for after in text.split(first)[1:])


def _weighed_by_page(scores: list[float], runs: list[_PageRun], question: Question) -> list[float]:
    by_page, start = {}, 0
    for run in runs:
        by_page[run.session, run.page.number] = scores[start : (start := start + len(run.slots))]
    best = {key: max(some) for key, some in by_page.items()}
    top, weighed = max(best.values(), default=0), []
    for session, page, _, _ in runs:
        around = range(page.number - NEXT_PAGES, page.number + NEXT_PAGES + 1)
        floor = NEXT_PAGE_SHARE * max([best.get((session, other), 0) for other in around if other != page.number])
        if question.personal and page.kind == "prompt" and page.thread == MAIN:
            floor += top * PROMPT_SHARE / (1 + page.size / SHORT_PROMPT_BYTES)
        if page.number in question.pages:
            floor += top + 1
        factor = KINDS.get(page.kind, 1)
        weighed += [score * factor + floor for score in by_page[session, page.number]]
    return weighed


PLUGIN = Bm25
