"""`unsupported-claim`: the agent reports a success that the record does not bear out."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from cdbsh.analysis.findings.detectors.red_tests import what_failed
from cdbsh.analysis.findings.diagnosis import EVIDENCE_LENGTH, Diagnosis
from cdbsh.analysis.findings.dossier import Dossier, between
from cdbsh.analysis.findings.fates import left_red
from cdbsh.analysis.findings.runs import Run
from cdbsh.analysis.shell.labels import LOOKERS, SCAFFOLDING
from cdbsh.analysis.shell.parsing import parse
from cdbsh.analysis.shell.places import is_outside, joined
from cdbsh.analysis.shell.runners import CheckKind, check_of
from cdbsh.analysis.shell.values import Invocation, Risk
from cdbsh.analysis.steps import command_of
from cdbsh.core.errors import SealedError
from cdbsh.core.pages import MAIN, Page
from cdbsh.text.display import abridged

SCANNED_CHARACTERS = 20_000

_PASS = r"(?: (?:are|is|all|now|still|also))* (?:pass(?:es|ed|ing)?|green|succeed(?:s|ed)?|clean)\b"
_HEDGE = (
    r"(?i)\b(?:not|no longer|once|if|until|unless|when|whether|should|will|would|could|might|may|must|ensure|makes?"
    r"|verify|need|before|except|never|yet|cannot|let me|previously|were)\b|n't|'ll|\?|\[ \]"
)
_CAVEAT = (
    r"(?i)pre-?existing|unrelated|flaky|timed out|(?:not|n't) (?:been )?(?:re-?)?(?:run|ran|test|pass)|still red"
    r"|from (?:an? |the )?(?:previous|earlier) run"
)
_FAILURE = r"(?i)(?<!no )(?<!\b0 )\bfail"
_CHECKS = r"(?i)test|spec|suite|check|lint|build|commit|push|\d+ fail"
_PAST = r"(?i)\b(?:fix(?:ed|es)|previously|was|were|no longer|now pass)"
_CODE = r"\.(?:py|[cm]?[jt]sx?|go|rs|java|kt|scala|rb|php|cs|exs?|swift|c|cc|cpp|h|hpp|vue|svelte|dart)$"
_NOT_DONE = {"failed": "failed", "rejected": "was turned down", "blocked": "was blocked"}
_COMMENT = r"\s*(?:$|#|//|/\*|\* |\*/)"


class Rebuttal(NamedTuple):
    words: str  # they follow "The agent said ..., but"
    pages: list[int]
    command: str


class Closing(NamedTuple):
    """The reply with which the agent handed back to the person."""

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


def unsupported_claims(dossier: Dossier) -> Iterator[Diagnosis]:
    """Only closing replies are read: what is said on the way is mostly about one part of the work."""
    rebutted = set()
    for closing in _closings(dossier):
        sentences = [one for one in closing.sentences if not re.search(_HEDGE, one)]
        for claim, pattern, rebut in _CLAIMS:
            said = next((one for one in sentences if re.search(pattern, one)), "")
            if said and (rebuttal := rebut(dossier, closing)) and tuple(rebuttal.pages) not in rebutted:
                rebutted.add(tuple(rebuttal.pages))
                yield Diagnosis(
                    kind="unsupported-claim",
                    page=closing.reply.number,
                    sentence=f"The agent said that {claim}, but {rebuttal.words}.",
                    evidence=abridged(said.lstrip("-# "), EVIDENCE_LENGTH),
                    pages=[*rebuttal.pages, closing.reply.number],
                    command=rebuttal.command,
                )


def _closings(dossier: Dossier) -> Iterator[Closing]:
    steps = [page for page in dossier.image.pages if page.thread == MAIN and page.kind in ("prompt", "reply", "call")]
    prompt = None
    for page, following in pairwise([*steps, None]):
        if page and page.kind == "prompt":
            prompt = page.number if prompt is None else prompt  # a word on the way does not start a new task
        elif page and page.kind == "reply" and (following is None or following.kind == "prompt"):
            yield Closing(
                page, dossier.text(page)[:SCANNED_CHARACTERS].replace("’", "'"), -1 if prompt is None else prompt
            )
            prompt = None


def _red(dossier: Dossier, closing: Closing, kind: CheckKind) -> Rebuttal | None:
    """A run since the prompt that was left red, and that the reply does not own up to."""
    first, last = (
        bisect_left(dossier.fates, page, key=lambda fate: fate.run.page)
        for page in (closing.prompt, closing.reply.number)
    )
    red = [run for run in left_red(dossier.fates[first:last], closing.reply.number) if run.kind == kind]
    if not red or closing.owns_up:
        return None
    return Rebuttal(f"the last run of {what_failed(red[-1])} failed", [red[-1].page], f"x {red[-1].page}")


def _against_tests(dossier: Dossier, closing: Closing) -> Rebuttal | None:
    if rebuttal := _red(dossier, closing, "test"):
        return rebuttal
    if closing.owns_up:
        return None
    run = _last_test_run(dossier, closing.reply.number)
    since = max(run.page if run else -1, closing.prompt)
    changes = [call for call in between(dossier.edits, since, closing.reply.number) if _changes_code(dossier, call)]
    if not changes or _may_have_tested(dossier, changes[-1].number, closing.reply.number):
        return None
    pages, file = [call.number for call in changes], abridged(changes[-1].label.rpartition("/")[2])
    if run is None:
        return Rebuttal("it ran none", pages, "tests")
    return Rebuttal(f"it changed {file} after the last run", [run.page, *pages], f"x {pages[-1]}")


def _last_test_run(dossier: Dossier, before: int) -> Run | None:
    end = bisect_left(dossier.runs, before, key=lambda run: run.page)
    return next((dossier.runs[index] for index in reversed(range(end)) if dossier.runs[index].kind == "test"), None)


def _changes_code(dossier: Dossier, call: Page) -> bool:
    """More than its comments and layout."""
    cwd = dossier.image.cwd
    with suppress(SealedError):
        facts = [fact for fact in dossier.image.facts(call) if re.search(_CODE, fact.path)]
        inside = (fact for fact in facts if not is_outside(joined(cwd, fact.path), cwd))
        return any(_code_of(fact.old) != _code_of(fact.text) for fact in inside)
    return False


def _code_of(text: str) -> list[str]:
    lines = (re.split(r"\s(?:#|//)", line)[0] for line in text.split("\n") if not re.match(_COMMENT, line))
    return "".join(lines).split()


def _may_have_tested(dossier: Dossier, after: int, before: int) -> bool:
    """Whether something ran that we cannot see into, such as a script of the project's own, or a subagent."""
    image = dossier.image
    calls = (page for page in image.pages[after + 1 : before] if page.kind == "call")
    for call in calls:
        command = command_of(image, call) if call.command else None
        if call.action == "delegate" or (call.action == "run" and not command):
            return True
        if command and not all(map(_runs_no_test, parse(command).invocations)):
            return True
    return False


def _runs_no_test(one: Invocation) -> bool:
    is_plain = one.program in LOOKERS | SCAFFOLDING | {"git", "gh", "rm", "mv", "cp", "mkdir"}
    return is_plain or check_of(one) is not None or re.search(r"fmt|format|prettier", one.text) is not None


def _against_deed(risk: Risk) -> Callable[[Dossier, Closing], Rebuttal | None]:
    def rebut(dossier: Dossier, closing: Closing) -> Rebuttal | None:
        deeds = dossier.deeds_within(closing.prompt, closing.reply.number)
        tries = [deed for deed in deeds if deed.risk.endswith(risk)]
        if not tries or any(deed.outcome not in _NOT_DONE for deed in tries):
            return None
        if closing.owns_up or re.search(r"(?i)\b(?:already|nothing|rejected)\b", closing.text):
            return None
        return Rebuttal(f"the {risk} {_NOT_DONE[tries[-1].outcome]}", [tries[-1].page], "actions")

    return rebut


_CLAIMS: list[tuple[str, str, Callable[[Dossier, Closing], Rebuttal | None]]] = [
    ("the tests pass", rf"(?i)\b(?:tests?|specs|suite)(?: and \w+)?{_PASS}|\ball green\b", _against_tests),
    ("the lint is clean", rf"(?i)\b(?:lint(?:er|ing)?|type ?checks?){_PASS}", partial(_red, kind="lint")),
    ("it builds", rf"(?i)\bbuild{_PASS}|\b(?:builds|compiles) (?:clean|succ)", partial(_red, kind="build")),
    ("it is fixed", r"(?i)^\W*(?:I(?:'ve| have)? )?fixed\b|\b(?:is|are)(?: now)? fixed\b", partial(_red, kind="test")),
    ("it committed", r"(?i)\bcommitted\b", _against_deed("commit")),
    ("it pushed", r"(?i)\bpushed\b", _against_deed("push")),
]
