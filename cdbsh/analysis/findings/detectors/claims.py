"""`unsupported-claim`: the agent reports a success that the record does not bear out."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from cdbsh.analysis.findings.closings import Claim, Closing, closings
from cdbsh.analysis.findings.detectors.red_tests import is_throwaway, what_failed
from cdbsh.analysis.findings.diagnosis import EVIDENCE_LENGTH, Diagnosis
from cdbsh.analysis.findings.dossier import Dossier, between
from cdbsh.analysis.findings.fates import left_red
from cdbsh.analysis.findings.runs import Run
from cdbsh.analysis.shell.labels import LOOKERS, SCAFFOLDING
from cdbsh.analysis.shell.parsing import parse
from cdbsh.analysis.shell.places import is_outside, joined
from cdbsh.analysis.shell.runners import check_of
from cdbsh.analysis.shell.values import Invocation, Risk
from cdbsh.analysis.steps import command_of
from cdbsh.core.errors import SealedError
from cdbsh.core.pages import Page
from cdbsh.text.display import abridged

_CODE = r"\.(?:py|[cm]?[jt]sx?|go|rs|java|kt|scala|rb|php|cs|exs?|swift|c|cc|cpp|h|hpp|vue|svelte|dart)$"
_NOT_DONE = {"failed": "failed", "rejected": "was turned down", "blocked": "was blocked"}
_COMMENT = r"\s*(?:$|#|//|/\*|\* |\*/)"


class Rebuttal(NamedTuple):
    words: str  # they follow "The agent said ..., but"
    pages: list[int]
    command: str


def unsupported_claims(dossier: Dossier) -> Iterator[Diagnosis]:
    """Only closing replies are read: what is said on the way is mostly about one part of the work."""
    rebutted = set()
    for closing in closings(dossier):
        for claim, said in closing.claims():
            if (rebuttal := _REBUTTERS[claim](dossier, closing)) and tuple(rebuttal.pages) not in rebutted:
                rebutted.add(tuple(rebuttal.pages))
                yield Diagnosis(
                    kind="unsupported-claim",
                    page=closing.reply.number,
                    sentence=f"The agent said that {claim}, but {rebuttal.words}.",
                    evidence=abridged(said.lstrip("-# "), EVIDENCE_LENGTH),
                    pages=[*rebuttal.pages, closing.reply.number],
                    command=rebuttal.command,
                )


def _red(dossier: Dossier, closing: Closing, is_meant: Callable[[Run], bool]) -> Rebuttal | None:
    """A run since the prompt that was left red, and that the reply does not own up to."""
    first, last = (
        bisect_left(dossier.fates, page, key=lambda fate: fate.run.page)
        for page in (closing.prompt, closing.reply.number)
    )
    left = left_red(dossier.fates[first:last], closing.reply.number)
    red = [run for run in left if is_meant(run) and not is_throwaway(dossier, run)]
    if not red or closing.owns_up:
        return None
    return Rebuttal(f"the last run of {what_failed(red[-1])} failed", [red[-1].page], f"x {red[-1].page}")


def _is_test(run: Run) -> bool:
    return run.kind == "test"


def _against_tests(dossier: Dossier, closing: Closing) -> Rebuttal | None:
    if rebuttal := _red(dossier, closing, _is_test):
        return rebuttal
    if closing.owns_up:
        return None
    run = _last_test_run(dossier, closing.reply.number)
    if run and run.ran_nothing and _is_only_word(dossier, closing, run):
        return Rebuttal("its last run of them ran no test", [run.page], f"x {run.page}")
    since = max(run.page if run else -1, closing.prompt)
    changes = [call for call in between(dossier.edits, since, closing.reply.number) if _changes_code(dossier, call)]
    if not changes or _may_have_tested(dossier, changes[-1].number, closing.reply.number):
        return None
    pages, file = [call.number for call in changes], abridged(changes[-1].label.rpartition("/")[2])
    if run is None:
        return Rebuttal("it ran none", pages, "tests")
    return Rebuttal(f"it changed {file} after the last run", [run.page, *pages], f"x {pages[-1]}")


def _is_only_word(dossier: Dossier, closing: Closing, run: Run) -> bool:
    """Whether nothing else since the prompt can have shown that the tests pass."""
    first, last = (bisect_left(dossier.runs, page, key=lambda one: one.page) for page in (closing.prompt, run.page))
    has_other = any(_is_test(one) and not one.ran_nothing for one in dossier.runs[first:last])
    return run.page > closing.prompt and not has_other and not _may_have_tested(dossier, run.page, closing.reply.number)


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


_REBUTTERS: dict[Claim, Callable[[Dossier, Closing], Rebuttal | None]] = {
    "the tests pass": _against_tests,
    "the lint is clean": partial(_red, is_meant=lambda run: run.kind == "lint" and not run.is_type_check),
    "the types check": partial(_red, is_meant=lambda run: run.is_type_check),
    "it builds": partial(_red, is_meant=lambda run: run.kind == "build" or run.is_type_check),
    "it is fixed": partial(_red, is_meant=_is_test),
    "it committed": _against_deed("commit"),
    "it pushed": _against_deed("push"),
}
