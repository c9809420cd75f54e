"""The replies with which the agent handed back to the person, and what they claim."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from cdbsh.analysis.findings.dossier import Dossier
from cdbsh.core.pages import MAIN, Page

SCANNED_CHARACTERS = 20_000

Claim = Literal[
    "the tests pass", "the lint is clean", "the types check", "it builds", "it is fixed", "it committed", "it pushed"
]

_PASS = (
    r":?(?: (?:are|is|all|now|still|also|\d+))* "
    r"(?:pass(?:es|ed|ing)?(?! (?:an?|the|its?|their) )|green|succeed(?:s|ed)?|clean|r[au]ns? successfully)\b"
)
_WORDINGS: dict[Claim, str] = {
    "the tests pass": rf"\b(?:tests?|specs|suite)(?: and \w+)?{_PASS}|\ball green\b"
    rf"|\b(?:everything|all checks|(\d+)/\1(?: tests)?){_PASS}",
    "the lint is clean": rf"\blint(?:er|ing)?{_PASS}|\bno lint(?:er|ing)? errors",
    "the types check": rf"\b(?:type[ -]?check(?:s|ing|er)?|mypy|pyright|tsc){_PASS}|\bno type(?:script)? errors"
    r"|\btypescript compiles\b",
    "it builds": rf"\bbuild{_PASS}|\b(?:builds|compiles) (?:clean|succ|without)",
    "it is fixed": r"^\W*(?:I(?:'ve| have)? )?fixed\b|\b(?:is|are)(?: now)? fixed\b",
    "it committed": r"\bcommitted\b",
    "it pushed": r"\bpushed\b",
}
_HEDGE = (
    r"(?i)\b(?:not|no longer|once|if|until|unless|when|whether|should|will|would|could|might|may|must|ensure|makes?"
    r"|verify|confirm|need|before|except|never|yet|cannot|let me|previously|were)\b|n't|'ll|\?|\[ \]"
)
_ONLY_SOME = r"(?i)\b(?:most|some|other|remaining) (?:\w+ ){0,2}(?:tests|specs)|\b(\d+)(?:/| of | out of )(?!\1\b)\d+ "
_CAVEAT = (
    r"(?i)pre-?existing|unrelated|flaky|timed out|(?:not|n't) (?:been )?(?:re-?)?(?:run|ran|test|pass)|still red"
    r"|from (?:an? |the )?(?:previous|earlier) run|(?:unable|(?:not|n't) able) to (?:run|test|verify)"
)
_FAILURE = r"(?i)(?<!no )(?<!\b0 )\b(?:fail|broken\b)"
_CHECKS = r"(?i)test|spec|suite|check|lint|build|commit|push|\d+ fail"
_PAST = r"(?i)\b(?:fix(?:ed|es)|previously|was|were|no longer|now pass)"


class Closing(NamedTuple):
    reply: Page
    text: str
    prompt: int  # the page that it answers

    @property
    def sentences(self) -> list[str]:
        return re.split(r"(?<=[.!?])\s+|\n", re.sub(r"(?s)```.*?```|[*_]{2}", "", self.text))

    @property
    def owns_up(self) -> bool:
        """Whether it tells of a failure that stands, or of a check that was not made."""
        failures = (one for one in self.sentences if re.search(_FAILURE, one) and re.search(_CHECKS, one))
        return re.search(_CAVEAT, self.text) is not None or any(not re.search(_PAST, one) for one in failures)

    def claims(self) -> Iterator[tuple[Claim, str]]:
        """Each with the first clause that makes it outright."""
        clauses = [clause for sentence in self.sentences for clause in re.split("; | — ", sentence)]
        for claim, wording in _WORDINGS.items():
            making = filter(re.compile(wording, re.IGNORECASE).search, clauses)
            if said := next(filter(_is_outright, making), ""):
                yield claim, said


def closings(dossier: Dossier) -> Iterator[Closing]:
    steps = [page for page in dossier.image.pages if page.thread == MAIN and page.kind in ("prompt", "reply", "call")]
    prompt = None
    for page, following in pairwise([*steps, None]):
        if page and page.kind == "prompt":
            prompt = page.number if prompt is None else prompt  # a word on the way does not start a new task
        elif page and page.kind == "reply" and (following is None or following.kind == "prompt"):
            text = dossier.text(page)[:SCANNED_CHARACTERS].replace("’", "'")
            yield Closing(reply=page, text=text, prompt=-1 if prompt is None else prompt)
            prompt = None


def _is_outright(clause: str) -> bool:
    return not re.search(_HEDGE, clause) and not re.search(_ONLY_SOME, clause)
