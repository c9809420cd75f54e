"""`tests-red`: the last run of some test failed."""

from collections.abc import Iterator

from cdbsh.analysis.findings.diagnosis import Diagnosis
from cdbsh.analysis.findings.dossier import Dossier, shortened
from cdbsh.analysis.findings.runs import Run, left_red
from cdbsh.text.wording import counted, first_few


def tests_left_red(dossier: Dossier) -> Iterator[Diagnosis]:
    """One for the session, at the last such run."""
    red = [run for run in left_red(dossier.fates) if run.kind == "test"]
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


def what_failed(run: Run) -> str:
    tests = [shortened(name.rpartition("::")[2]) for name in run.failing]
    return first_few(tests, 1) if tests else f"`{shortened(run.command)}`"
