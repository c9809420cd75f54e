"""Failed calls, grouped by what went wrong, and whether each later succeeded."""

import re
from collections.abc import Hashable
from typing import NamedTuple

from cdbsh.analysis.findings.complaints import SCANNED_CHARACTERS, complaint
from cdbsh.analysis.findings.executions import Execution, executions
from cdbsh.analysis.findings.fates import Fate, fates
from cdbsh.analysis.findings.runs import Run, runs
from cdbsh.analysis.shell.labels import LOOKERS, SCAFFOLDING, last_invocation, stands_alone
from cdbsh.analysis.shell.values import Invocation, names
from cdbsh.analysis.steps import SEALED, STOPPED, aim, open_text
from cdbsh.core.pages import Page
from cdbsh.image.safe import Image

MOST_PARTS = 20  # of a line, in which a retry is looked for
_SEARCHERS = names("ag command egrep fgrep findstr grep lsof pgrep rg which")  # they exit with 1 if nothing is found
_HAS_SUBCOMMANDS = names("brew bun cargo docker dotnet gem git go kubectl npm pip pip3 pnpm uv yarn")


class Failure(NamedTuple):
    page: int  # the failed result, or a note of a failed request to the model
    call: int | None
    tool: str
    message: str
    succeeded_at: int | None  # the next result of the same attempt that did not fail
    retried: bool
    empty_search: bool = False  # the agent marked it as failed, but it only found nothing
    stopped: bool = False  # the person turned it down or interrupted it
    baseline: bool = False  # a red run with the work stashed, to see what fails without it

    @property
    def is_open(self) -> bool:
        needs_no_mending = self.empty_search or self.stopped or self.baseline
        return self.call is not None and self.succeeded_at is None and not needs_no_mending


def failures(image: Image) -> list[Failure]:
    """In order: what the agent marked as failed, and red runs whose exit code was lost in a pipe."""
    commands = {page.number: one for one in image.analysis(executions) for page in one.outputs}
    red = _RedRuns(image)
    found, later = [], _LaterTries()
    for page in reversed(image.pages):
        call, execution = image.call_of(page), commands.get(page.number)
        attempts = [] if call is page else _attempts(call, execution)
        parts = _parts(execution) if execution and attempts else {}
        if page.error or page.number in red.pages:
            failure = Failure(
                page=page.number,
                call=call.number if attempts else None,
                tool=page.tool,
                message=complaint(image, page),
                succeeded_at=later.success_of(attempts),
                retried=not later.tried.isdisjoint(attempts),
                empty_search=page.number not in red.pages and _found_nothing(image, page, execution),
                stopped=page.flag in STOPPED,
            )
            found.append(red.explained(failure))
        elif execution is None or (page is execution.result and execution.ending == "done"):  # and not still running
            worked = [*attempts, *(part for part, decides_exit in parts.items() if decides_exit)]
            later.successes.update(dict.fromkeys(worked, page.number))
        later.tried.update(attempts, parts)
    return found[::-1]


class _LaterTries:
    """What was tried after the page that a walk from the end has come to."""

    def __init__(self) -> None:
        self.tried: set[Hashable] = set()
        self.successes: dict[Hashable, int] = {}  # the first result of each attempt that did not fail

    def success_of(self, attempts: list[Hashable]) -> int | None:
        """The page by which all of them had worked."""
        if attempts and all(attempt in self.successes for attempt in attempts):
            return max(self.successes[attempt] for attempt in attempts)
        return None


class _RedRuns:
    def __init__(self, image: Image) -> None:
        red = [run for run in image.analysis(runs) if run.outcome == "fail"]
        self.pages = {run.page for run in red}
        self._baselines = {run.page: run for run in red if run.is_baseline}
        self._fates: dict[int, list[Fate]] = {}
        for fate in image.analysis(fates):
            self._fates.setdefault(fate.run.page, []).append(fate)

    def explained(self, failure: Failure) -> Failure:
        """A red run goes by its failing test, and has succeeded once each of those has passed."""
        if run := self._baselines.get(failure.page):
            return _named_by(run, failure)._replace(baseline=True, succeeded_at=None)
        if not (its_fates := self._fates.get(failure.page)):
            return failure
        passes = [fate.passed_at for fate in its_fates if fate.passed_at is not None]
        return _named_by(its_fates[0].run, failure)._replace(
            succeeded_at=max(passes) if len(passes) == len(its_fates) else None,
            retried=all(fate.rerun_at is not None for fate in its_fates),
        )


def _attempts(call: Page, execution: Execution | None) -> list[Hashable]:
    """A patch of several files that fails is often sent again a file at a time."""
    if call.action == "edit" and call.paths:
        return [(call.action, path) for path in call.paths]
    last = last_invocation(execution.command) if execution else None
    return [aim(call) if last is None or last.stdin is not None else _attempt(last)]


def _parts(execution: Execution) -> dict[Hashable, bool]:
    """What failed alone is often tried again within a longer line. Each has whether that would have failed with it."""
    found = [(index, one) for index, one in enumerate(execution.invocations[:MOST_PARTS]) if stands_alone(one)]
    return {_attempt(one): execution.decides_exit(index) for index, one in found if one.stdin is None}


def _attempt(one: Invocation) -> Hashable:
    """Equal for two tries at the same thing, even if options, pipes or folders were changed between them."""
    operands = [word.rstrip("/").rpartition("/")[2] for word in one.operands_without(("-C", "-c"))]
    if one.program in _HAS_SUBCOMMANDS and operands[:1] != ["run"]:
        return one.program, *operands[:1]
    if one.program == "gh" and operands[:1] != ["api"]:
        return one.program, *operands[:2]
    return (one.program, *operands) if operands else one.text


def _named_by(run: Run, failure: Failure) -> Failure:
    named = f"{run.failing[0]} failed" if run.failing else run.evidence
    return failure._replace(message=named) if named and failure.message != SEALED else failure


def _found_nothing(image: Image, result: Page, execution: Execution | None) -> bool:
    if execution is None or result.exit_code != 1:
        return False
    found = execution.invocations
    searches = [
        index for index, one in enumerate(found) if one.program in _SEARCHERS or one.text.startswith("git grep")
    ]
    if not searches or not execution.decides_exit(searches[-1]):
        return False
    if any(one.program not in LOOKERS | SCAFFOLDING for one in found[searches[-1] + 1 :]):
        return False
    # An earlier part of the line may be what failed, and then it will have said so.
    text = (open_text(image, result) or "")[-SCANNED_CHARACTERS:]
    return not re.search(r"(?im)^(?:\(eval\)|error|fatal|[a-z]+: .*(?:no such|denied|invalid|cannot))|^Traceback", text)


def open_failures(image: Image) -> list[Failure]:
    """The last failure of each attempt that never succeeded."""
    return [failure for failure in image.analysis(failures) if failure.is_open and not failure.retried]


def grouped(found: list[Failure]) -> list[list[Failure]]:
    """By tool and message, whatever its numbers and paths. The largest group comes first."""
    groups: dict[tuple[str, str], list[Failure]] = {}
    for failure in found:
        gist = re.sub(r"(?<!\S)[^\s:]*[/\\][^\s:]*|[\d.]+", "", failure.message)
        groups.setdefault((failure.tool, gist), []).append(failure)
    return sorted(groups.values(), key=len, reverse=True)


def failed_pages(image: Image) -> set[int]:
    """Those that `errors` lists."""
    return {failure.page for failure in image.analysis(failures) if not failure.empty_search}
