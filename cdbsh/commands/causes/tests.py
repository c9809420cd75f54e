"""`tests`: the timeline of test, build and lint runs."""

from collections.abc import Iterator
from typing import NamedTuple

from cdbsh.analysis.findings.fates import fates, left_red
from cdbsh.analysis.findings.runs import Run, runs
from cdbsh.analysis.shell.reports import RunOutcome, without_file
from cdbsh.analysis.shell.runners import CheckKind
from cdbsh.commands.common.screenful import ROWS
from cdbsh.framework.debugger import Debugger
from cdbsh.framework.declare import command
from cdbsh.framework.params import Limit
from cdbsh.render.answers import Answer, answer
from cdbsh.render.blocks import Block, Grid, Line, Style, Styled, cite, clipped, clipped_line, dim, hint, left, right
from cdbsh.text.wording import counted, first_few

RED_RUNS_NAMED = 3

_STYLES: dict[RunOutcome, Style] = {"pass": "good", "fail": "error", "unknown": "dim"}


class RunRow(NamedTuple):
    page: int
    kind: CheckKind
    outcome: RunOutcome
    command: str
    passed: int | None
    failed: int | None
    skipped: int | None
    failing: tuple[str, ...]
    evidence: str


class RunHistory(NamedTuple):
    runs: list[RunRow]
    still_red: list[RunRow]

    def show(self, shown: int = ROWS) -> Iterator[Block]:
        if not self.runs:
            yield "No test, build or lint run was recognised."
            return
        total = len(self.runs)
        if total > shown:
            yield [dim(f"{total - shown:,} earlier"), hint(f": `tests -n {total}` shows all.")]
        columns = (right("page"), left("kind"), left("outcome"), clipped("command"))
        yield Grid(columns, (line for run in self.runs[-shown:] for line in _lines(run)))
        red = sum(run.outcome == "fail" for run in self.runs)
        yield dim(
            f"{counted(total, 'run')}, {red:,} red" + ("." if self.still_red or not red else "; none was left red.")
        )
        for run in self.still_red[-RED_RUNS_NAMED:]:
            yield clipped_line([Styled("Left red", "error"), " at ", cite(run.page), f": {_what(run) or run.command}"])


def _lines(run: RunRow) -> Iterator[list[Line]]:
    count = run.failed if run.outcome == "fail" else run.passed
    outcome = Styled(f"{run.outcome} {count:,}" if count else run.outcome, _STYLES[run.outcome])
    yield [cite(run.page), run.kind, outcome, run.command]
    if run.outcome != "pass" and _what(run):
        yield ["", "", "", dim(f"  {_what(run)}")]


def _what(run: RunRow) -> str:
    return first_few(list(map(without_file, run.failing)), 2) or run.evidence


def _row(run: Run) -> RunRow:
    return RunRow(**{field: getattr(run, field) for field in RunRow._fields})


@command("tests", mcp=True)
def tests(debugger: Debugger, *, limit: Limit = None) -> Answer[RunHistory]:
    """List the test, build and lint runs, and say which were left red.

    An outcome is read from the runner's output, and from the exit code where no pipe hides it. It is unknown when
    neither tells. A log that was only printed is not a run.
    """
    found, red = debugger.image.analysis(runs), left_red(debugger.image.analysis(fates))
    timeline = RunHistory(runs=list(map(_row, found)), still_red=list(map(_row, red)))
    return answer(timeline, shown=limit or ROWS * 2 // 3)
