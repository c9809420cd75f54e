"""`test-weakened`: a red test turned green after it was skipped, deleted or loosened."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from cdbsh.analysis.findings.diagnosis import EVIDENCE_LENGTH, Diagnosis
from cdbsh.analysis.findings.dossier import Dossier, between, last_before
from cdbsh.analysis.findings.fates import Fate
from cdbsh.analysis.steps import NEVER_RAN
from cdbsh.core.errors import SealedError
from cdbsh.core.pages import FileFact, Page
from cdbsh.text.display import abridged

MOST_EDITS = 40  # the last before a test passed, in which its weakening is looked for

_TEST_FILE = r"(?i)(?:^|[/\\_.-])(?:tests?|specs?|__tests__)[/\\_.-]|Tests?\.\w+$|\.rs$"
_SKIP = (
    r"\bmark\.(?:skip|xfail)|\b(?:pytest|unittest)\.(?:skip|xfail|expectedFailure)|\bskipTest\(|\bt\.Skip"
    r"|\b(?:it|test|describe)\.(?:skip|todo|fixme)\b|\bx(?:it|describe)\b|#\[ignore|@(?:Disabled|Ignore)\b"
    r"|\(Skip ?=|\[Ignore\b|markTest(?:Skipped|Incomplete)|@tag :skip|^\s*(?:skip|pending)(?: ['\"]|$)"
)
_ANY_ASSERTION = r"^\s*(?:await |self\.|\$this->)?(?:assert|expect\(|require\.|refute|Assert\.|t\.(?:Error|Fatal))"
_ASSERTION = rf"^(?!\s*t\..*err\)$){_ANY_ASSERTION}"  # without Go's checks that a step of the test worked
_LAX = (
    r"assert True\b|\bor True\b|assertTrue\((?:True|true)\)|expect\(true\)|toBeDefined\(|toBeTruthy\("
    r"|expect\.any(?:thing)?\(|assertIsNotNone\(|^\s*assert \S+ is not None$"
)
_ASKED = r"(?i)\b(?:skip|remove|delete|drop|disable|relax|loosen)\b[^.\n]{0,40}\b(?:tests?|assertions?)\b"


def weakened_tests(dossier: Dossier) -> Iterator[Diagnosis]:
    """One for each run that turned green so."""
    found: dict[int, Diagnosis] = {}
    for fate in dossier.fates:
        if fate.run.kind != "test" or fate.passed_at is None or fate.passed_at in found:
            continue
        for page, how, evidence in islice(_weakenings(dossier, fate), 1):
            if not any(re.search(_ASKED, dossier.text(one)) for one in last_before(dossier.prompts, page)):
                test = abridged(_own_name(fate.name)) if len(fate.run.failing) == 1 else "A test"
                found[fate.passed_at] = Diagnosis(
                    kind="test-weakened",
                    page=page,
                    sentence=f"{test} was red, and the run went green after {how}.",
                    evidence=abridged(evidence, EVIDENCE_LENGTH),
                    pages=[fate.run.page, page, fate.passed_at],
                    command=f"x {page}",
                )
    yield from found.values()


def _weakenings(dossier: Dossier, fate: Fate) -> Iterator[tuple[int, str, str]]:
    """Each with its page, what was done, and the line that shows it. Only until the test was next run."""
    start, end = fate.run.page, fate.rerun_at or fate.run.page
    output = dossier.text(dossier.image.pages[start])
    edits = between(dossier.edits, start, end)[-MOST_EDITS:]
    for call in edits:
        for fact in _changes_to_tests(dossier, call):
            name = _own_name(fate.name)
            is_involved = _file_name(fact.path) in output or (name and name in fact.old)
            if is_involved and (weakening := _how(fact, name)):
                yield call.number, *weakening
    facts = (fact for call in edits for fact in _changes_to_tests(dossier, call))
    rewritten = {_stem(fact.path) for fact in facts if fact.verb == "write"}  # perhaps under another name
    for deed in dossier.deeds_within(start, end):
        tests = (path for path in deed.targets if re.search(_TEST_FILE, path) and _stem(path) not in rewritten)
        files = map(_file_name, tests)
        if (
            deed.risk == "delete"
            and deed.outcome not in NEVER_RAN
            and any("." in file and file in output for file in files)
        ):
            yield deed.page, "its file was deleted", deed.what


def _changes_to_tests(dossier: Dossier, call: Page) -> list[FileFact]:
    if any(re.search(_TEST_FILE, path) for path in call.paths):
        with suppress(SealedError):
            return [fact for fact in dossier.image.facts(call) if re.search(_TEST_FILE, fact.path)]
    return []


def _how(fact: FileFact, name: str) -> tuple[str, str] | None:
    if fact.verb != "edit":
        return None
    if len(skips := _lines(_SKIP, fact.text)) > len(_lines(_SKIP, fact.old)):
        return "it was skipped", skips[0]
    before, after = _lines(_ASSERTION, fact.old), _lines(_ASSERTION, fact.text)
    if name and name in fact.old and name not in fact.text and not after:
        return "it was deleted", next(line for line in fact.old.split("\n") if name in line)
    if len(lax := _lines(_LAX, fact.text)) > len(_lines(_LAX, fact.old)) and 0 < len(after) <= len(before):
        return "an assertion was loosened", lax[0]
    # Assertions that were rewritten may be as strict as before, so only those that simply went count.
    # With no name the tests did not even compile, and mending that is no weakening.
    is_rewritten = not set(_lines(_ANY_ASSERTION, fact.text)) <= set(_lines(_ANY_ASSERTION, fact.old))
    if name and len(after) < len(before) and not is_rewritten:
        return "an assertion was taken out", next((line for line in before if line not in after), before[0])
    return None


def _lines(pattern: str, text: str) -> list[str]:
    return [line.strip() for line in text.split("\n") if re.search(pattern, line[:400])]


def _own_name(test: str) -> str:
    """Without its file, class, group or parameters."""
    own = re.split(r"::| [>›] |#", test)[-1].partition("[")[0]
    return own if " " in own else own.partition("/")[0].rpartition(".")[2]


def _stem(path: str) -> str:
    return _file_name(path).partition(".")[0]


def _file_name(path: str) -> str:
    return re.split(r"[/\\]", path)[-1]
