"""Test, build and lint runs."""

from collections.abc import Iterator
from typing import NamedTuple

from cdbsh.analysis.findings.executions import Execution, executions, output_of
from cdbsh.analysis.shell.labels import LOOKERS, SCAFFOLDING
from cdbsh.analysis.shell.reports import (
    Report,
    RunOutcome,
    failure_to_start,
    is_silent,
    lines_of,
    read_report,
    task_failure,
)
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
    reports = {kind: read_report(kind, lines) for kind in places}
    is_explained = any(report.outcome == "fail" for report in reports.values())
    for kind, report in reports.items():
        if report.outcome != "fail":
            report = _by_exit(execution, kind, places[kind], report, lines, is_explained)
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
            is_baseline=any(one.text.startswith("git stash") and "pop" not in one.arguments for one in found),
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


def _by_exit(
    execution: Execution, kind: CheckKind, places: list[int], report: Report, lines: list[str], is_explained: bool
) -> Report:
    """What the exit code adds to an output that shows no failure. `is_explained`: another check of the line failed."""
    decides = all(map(execution.decides_exit, places))
    if report.outcome == "unknown" and (cause := failure_to_start(lines)):
        return report._replace(evidence=one_line(cause))
    if execution.ending == "done" and (decides or (kind != "test" and _said_nothing(execution, places, lines))):
        return report._replace(outcome="pass")
    others = (one for index, one in enumerate(execution.invocations) if index not in places)
    is_alone = all(one.program in SCAFFOLDING | LOOKERS for one in others)
    has_failed = execution.ending == "failed" and decides and execution.result and execution.result.exit_code
    if is_alone and not is_explained and not report.is_summed_up and (task_failure(lines) or has_failed):
        return report._replace(outcome="fail", evidence=one_line(task_failure(lines)))
    is_cut = _is_cut_by_head(execution, places[-1], lines) or execution.ending == "interrupted"
    return Report("unknown") if is_cut and not report.is_summed_up else report


def _said_nothing(execution: Execution, places: list[int], lines: list[str]) -> bool:
    """A `tail` hides a compiler's or a linter's exit code, but would have let its complaints through."""
    filters = {one.program for index in places for one in execution.pipe_from(index)}
    is_diverted = any(one.written for one in execution.invocations) or not filters <= {"head", "tail", "tee"}
    return not is_diverted and is_silent(lines)


def _is_cut_by_head(execution: Execution, index: int, lines: list[str]) -> bool:
    for following in execution.pipe_from(index):
        if following.program == "head":
            limit = "".join(filter(str.isdecimal, "".join(following.arguments)))[:9]
            return len(lines) >= int(limit or "10")
    return False
