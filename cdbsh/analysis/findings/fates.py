"""What became of each test or check that failed."""

from typing import NamedTuple

from cdbsh.analysis.findings.runs import Run, runs
from cdbsh.analysis.shell.coverage import covers
from cdbsh.analysis.shell.runners import Check
from cdbsh.image.safe import Image

MOST_OPEN = 200  # failures that are followed at once; the oldest is given up


class Fate(NamedTuple):
    """Of one failing test, or of a red run that named none."""

    run: Run
    name: str
    rerun_at: int | None  # the next run that took it in
    passed_at: int | None


def fates(image: Image) -> list[Fate]:
    """For each failure of the runs, in order."""
    result: list[Fate] = []
    still_open: dict[tuple[tuple[Check, ...], str], list[int]] = {}
    for run in image.analysis(runs):
        if run.is_baseline or run.ran_nothing:
            continue
        for (checks, name), indexes in list(still_open.items()):
            if any(covers(later, earlier, name) for later in run.checks for earlier in checks):
                if result[indexes[-1]].rerun_at is None:
                    result[indexes[-1]] = result[indexes[-1]]._replace(rerun_at=run.page)
                if _shows_passing(run, name):
                    for index in still_open.pop((checks, name)):
                        fate = result[index]
                        result[index] = fate._replace(rerun_at=fate.rerun_at or run.page, passed_at=run.page)
        if run.outcome == "fail":
            for name in run.failing or [""]:
                still_open.setdefault((run.checks, name), []).append(len(result))
                result.append(Fate(run=run, name=name, rerun_at=None, passed_at=None))
        while len(still_open) > MOST_OPEN:
            del still_open[next(iter(still_open))]
    return result


def _shows_passing(run: Run, name: str) -> bool:
    """A red run shows it too, if it names all of its failures and this is not one."""
    names_all = bool(run.passed) and len(run.failing) >= (run.failed or 0) > 0
    return run.outcome == "pass" or (names_all and bool(name) and not any(name in other for other in run.failing))


def left_red(all_fates: list[Fate], before: int | None = None) -> list[Run]:
    """The red runs that were the last word on some test, before a page or at the end. `failing` has only those."""
    names: dict[tuple[int, str], tuple[Run, list[str]]] = {}
    for fate in all_fates:
        is_last = fate.rerun_at is None or (before is not None and fate.rerun_at > before)
        if is_last and (before is None or fate.run.page < before):
            names.setdefault((fate.run.page, fate.run.kind), (fate.run, []))[1].append(fate.name)
    return [run._replace(failing=tuple(filter(None, failing))) for run, failing in names.values()]
