"""Where answers tend to be, whatever their words: on which pages, and in what shape of text.

The weights are log odds, fitted to questions on real sessions. docs/retrieval.md has the method.
"""

import re
from functools import lru_cache
from math import log

from cdbsh.core.pages import Page
from cdbsh.core.ranking import Question
from cdbsh.text.encoding import encode
from cdbsh.text.words import spaced

WEIGHTS = {
    "match": 4.1,  # the question's words in and around a chunk, as a share of the best chunk's
    "match squared": 2.9,
    "next page": 0.7,  # that share, on the best page within three of its own
    "page size": -0.4,  # for each factor of e
    "prompt": 1.0,  # a page's kind, or what a result's call did
    "reply": 1.9,
    "thinking": -0.7,
    "call": -0.6,
    "run": 1.3,
    "read": 1.3,
    "search": -0.8,
    "own prompt": 3.5,  # if the question asks what the person said
    "short own prompt": 3.5,
    "reply to why": 1.1,
    "run for failure": 1.6,
    "error for failure": 2.2,
    "moment": 1.6,  # from the start of the session to its end, if the question says "last"; the other way for "first"
    "prose": 0.8,
    "prose for keywords": -0.6,
    "chunk size": 0.9,
    "value": 2.7,  # a chunk has the shape of what is asked for
    "failure": 0.8,
    "reason": 2.0,
    "assignment": 1.2,
}
SHORT_PROMPT_BYTES = 1500
FULL_CHUNK_BYTES = 240

# Phrases of a question, parted by commas.
_FAILURE = " error, fail, broke, reject, complain, warn, flag ,錯誤,错误,失敗,失败,エラー"
_REASON = " why , cause , reason ,為什麼,为什么,根因,原因,なぜ"
_EARLY = " first , initial, original, start , started , before , began ,一開始,一开始,最初"
_LATE = " final, last , end , eventually , latest ,最後,最后"
# Such phrases, each with a pattern that their answer has.
_VALUES = {
    " hash , sha , which commit , what commit ": rb"[ \[`][0-9a-f]{7,40}\b",
    " version,版本,バージョン": rb"\.(?<=\d.)\d",
    " how long , how often , duration , timeout ,多久": rb"\d ?(?:ms|s|h|m)",
    " how many , how much , count , number , value ,幾,几,多少": rb"[ =:(]\d++[^\t\xe2:]",
    " percent, coverage ": rb"%(?<=\d.)",
    " url , link , which pr , what pr , which issue ": rb"://|#\d",
}
_FAILURE_TEXT = rb"rror|ERROR|ail(?:ed|ure)|FAIL|atal|xception|arning|panic|annot|nvalid|ndefined|nexpected"
_REASON_TEXT = rb"(?:cause|ince|ssue|roblem|eason| bug| so)\b"
_ASSIGNMENT_TEXT = rb"""[=:](?: ?["'^]*\d| ")"""
_PROSE = frozenset(b"the a an is are was were to of that it we i you this but so because when with for not be".split())
_PROSE_WORDS = 4  # so many of those make a chunk prose


class Priors:
    """Of one question."""

    def __init__(self, question: Question) -> None:
        wording = spaced(encode(question.text)).decode()

        def asks(phrases: str) -> bool:
            return any(phrase in wording for phrase in phrases.split(","))

        self._personal = question.personal
        self._failure, self._reason = asks(_FAILURE), asks(_REASON)
        self._lateness = asks(_LATE) - asks(_EARLY)
        self._prose = WEIGHTS["prose for keywords" if question.is_keywords else "prose"]
        shapes = [(pattern, "value") for phrases, pattern in _VALUES.items() if asks(phrases)]
        if self._failure:
            shapes.append((_FAILURE_TEXT, "failure"))
        if self._reason:
            shapes.append((_REASON_TEXT, "reason"))
        if question.is_keywords:
            shapes.append((_ASSIGNMENT_TEXT, "assignment"))
        self._shapes = [(re.compile(pattern).search, WEIGHTS[name]) for pattern, name in shapes]

    def is_own_prompt(self, page: Page) -> bool:
        """People remember what they said in other words than they used."""
        return self._personal and page.is_request

    def of_page(self, page: Page, progress: float) -> float:
        """`progress` is how late it is in its session, from 0 to 1."""
        sort = page.action if page.kind == "result" else page.kind
        odds = WEIGHTS.get(sort, 0) + WEIGHTS["page size"] * log(page.size + 200)
        odds += WEIGHTS["moment"] * self._lateness * progress
        if self.is_own_prompt(page):
            odds += WEIGHTS["own prompt"] + WEIGHTS["short own prompt"] / (1 + page.size / SHORT_PROMPT_BYTES)
        if self._reason and sort in ("reply", "thinking"):
            odds += WEIGHTS["reply to why"]
        if self._failure and sort == "run":
            odds += WEIGHTS["run for failure"]
        if self._failure and (page.error or page.exit_code):
            odds += WEIGHTS["error for failure"]
        return odds

    def of_text(self, text: bytes) -> float:
        prose, fullness = _texture(text)
        odds = self._prose * prose + WEIGHTS["chunk size"] * fullness
        for has_shape, weight in self._shapes:
            if has_shape(text):
                odds += weight
        return odds


@lru_cache(maxsize=1 << 15)
def _texture(text: bytes) -> tuple[float, float]:
    """How much a chunk is like prose, and how full of words it is; each from 0 to 1."""
    words = spaced(text)
    return min(len(_PROSE.intersection(words.split())) / _PROSE_WORDS, 1), min(len(words) / FULL_CHUNK_BYTES, 1)
