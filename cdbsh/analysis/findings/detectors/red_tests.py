"""`tests-red` and `build-red`: the last run of some test, or of some build, failed."""

from collections.abc import Iterator

from cdbsh.analysis.findings.diagnosis import Diagnosis
from cdbsh.analysis.findings.dossier import Dossier
from cdbsh.analysis.findings.fates import left_red
from cdbsh.analysis.findings.runs import Run
from cdbsh.analysis.shell.places import is_outside, is_scratch, joined
from cdbsh.analysis.shell.reports import without_file
from cdbsh.text.display import abridged
from cdbsh.text.wording import counted, first_few


def tests_left_red(dossier: Dossier) -> Iterator[Diagnosis]:
    """One for the session, at the last such run."""
    red = [run for run in left_red(dossier.fates) if run.kind == "test" and not is_throwaway(dossier, run)]
    if red:
        earlier = f", and so did {counted(len(red) - 1, 'earlier run')} of other tests" if len(red) > 1 else ""
        yield Diagnosis(
            kind="tests-red",
            page=red[-1].page,
            sentence=f"The last run of {what_failed(red[-1])} failed{earlier}.",
            evidence=red[-1].evidence,
            pages=[run.page for run in red],
            command="tests",
        )


def build_left_red(dossier: Dossier) -> Iterator[Diagnosis]:
    """One for the session. A type check counts as a build, since in many projects it is the only one."""
    red = [run for run in left_red(dossier.fates) if run.kind == "build" or run.is_type_check]
    if red:
        yield Diagnosis(
            kind="build-red",
            page=red[-1].page,
            sentence=f"The last run of {what_failed(red[-1])} failed.",
            evidence=red[-1].evidence,
            pages=[run.page for run in red],
            command="tests",
        )


def is_throwaway(dossier: Dossier, run: Run) -> bool:
    """Whether it ran only a probe: in a temporary folder, or a script that was run by itself and then deleted."""
    cwd = dossier.image.cwd
    paths = [joined(joined(cwd, check.folder), target) for check in run.checks for target in check.targets]
    if paths and all(is_scratch(path) and is_outside(path, cwd) for path in paths):
        return True
    return all(dossier.last_deletions.get(check.runner, -1) >= run.call for check in run.checks)


def what_failed(run: Run) -> str:
    tests = [abridged(without_file(name)) for name in run.failing]
    return first_few(tests, 1) if tests else f"`{abridged(run.command)}`"
