"""Test, build and lint runs."""

from collections.abc import Iterator
from typing import NamedTuple

from cdbsh.analysis.findings.baselines import stashed_places
from cdbsh.analysis.findings.executions import Execution, executions, output_of
from cdbsh.analysis.findings.outcomes import CheckedLine, settled, without_echoes
from cdbsh.analysis.shell.coverage import checks_types
from cdbsh.analysis.shell.reports import RunOutcome, lines_of, read_report
from cdbsh.analysis.shell.runners import Check, CheckKind, check_of
from cdbsh.image.safe import Image
from cdbsh.text.display import one_line

_HOOK = Check(kind="test", runner="git", is_task=True)


class Run(NamedTuple):
    page: int  # the result
    call: int
    kind: CheckKind
    command: str
    outcome: RunOutcome
    passed: int | None
    failed: int | None
    skipped: int | None
    failing: tuple[str, ...]
    evidence: str  # the line of its output that gave the outcome; empty if the exit code did
    checks: tuple[Check, ...]
    is_baseline: bool  # the work was stashed first, to see what fails without it
    ran_nothing: bool  # the runner was not found, or found no test

    @property
    def is_type_check(self) -> bool:
        return self.kind == "lint" and all(map(checks_types, self.checks))


def runs(image: Image) -> list[Run]:
    """In order. A command line gives one for each kind that it ran."""
    found: list[Run] = []
    hook_is_red = False
    for execution in image.analysis(executions):
        for run in _runs_of(image, execution, hook_is_red):
            found.append(run)
            if _HOOK in run.checks:
                hook_is_red = run.outcome == "fail"
    return sorted(found, key=lambda run: run.page)


def _runs_of(image: Image, execution: Execution, hook_is_red: bool) -> Iterator[Run]:
    found = execution.invocations
    checks = {index: check for index, one in enumerate(found) if (check := check_of(one))}
    checks |= dict.fromkeys(_places_of_hooks(execution), _HOOK)
    if not checks or execution.result is None or execution.never_ran:
        return
    lines = lines_of(output_of(image, execution))
    # A hook that has stopped a commit is known to run tests, even when it passes in silence.
    has_hook_passed = _HOOK in checks.values() and hook_is_red and execution.ending == "done"
    places = _places_by_kind(checks, lines, has_hook_passed)
    reports = {kind: read_report(kind, without_echoes(execution, lines)) for kind in places}
    is_explained = any(report.outcome == "fail" for report in reports.values())
    for kind, report in reports.items():
        if report.outcome != "fail":
            # Tests that a hook or `make check` ran may have passed, though the whole of it failed.
            is_whole = all(check.kind == kind and check is not _HOOK for check in checks.values())
            takes_the_blame = not is_explained and (is_whole or not report.is_summed_up)
            seen = CheckedLine(execution=execution, kind=kind, places=places[kind], lines=lines)
            report = settled(seen, report, takes_the_blame=takes_the_blame)
        yield Run(
            page=execution.result.number,
            call=execution.call.number,
            kind=kind,
            command=one_line("; ".join(dict.fromkeys(found[index].text for index in places[kind]))),
            outcome=report.outcome,
            passed=report.passed,
            failed=report.failed,
            skipped=report.skipped,
            failing=report.failing,
            evidence=report.evidence,
            checks=tuple(checks[index]._replace(kind=kind) for index in places[kind]),
            is_baseline=any((execution.call.number, index) in image.analysis(stashed_places) for index in places[kind]),
            ran_nothing=report.outcome == "unknown" and report.ran_nothing,
        )


def _places_by_kind(checks: dict[int, Check], lines: list[str], has_hook_passed: bool) -> dict[CheckKind, list[int]]:
    """The indexes of the invocations that ran each kind of check."""
    places: dict[CheckKind, list[int]] = {}
    for index, check in checks.items():
        if check is not _HOOK:
            places.setdefault(check.kind, []).append(index)
    # `make check` or a hook may run the tests too.
    tasks = [index for index, check in checks.items() if check.is_task]
    if tasks and "test" not in places and (has_hook_passed or read_report("test", lines).is_summed_up):
        places["test"] = tasks
    return places


def _places_of_hooks(execution: Execution) -> list[int]:
    """Of the commits and pushes in a line in which nothing else could print a runner's summary."""
    found = execution.invocations
    hooked = {index for index, one in enumerate(found) if one.text.startswith(("git commit", "git push"))}
    others = (one for index, one in enumerate(found) if index not in hooked and one.feeds is None)
    is_quiet = all(one.joint == "|" or one.text.startswith(("cd ", "git add", "git status")) for one in others)
    return [index for index in sorted(hooked) if is_quiet and not found[index].has("--no-verify", "-n")]
