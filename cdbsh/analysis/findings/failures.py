"""Failed calls, grouped by what went wrong, and whether each later succeeded."""

import re
from collections.abc import Hashable
from typing import NamedTuple

from cdbsh.analysis.findings.executions import Execution, executions
from cdbsh.analysis.findings.runs import Fate, Run, fates, runs
from cdbsh.analysis.shell.labels import LOOKERS, SCAFFOLDING, main_invocation
from cdbsh.analysis.shell.parsing import parse
from cdbsh.analysis.shell.values import names
from cdbsh.analysis.steps import SEALED, aim, command_of, open_text
from cdbsh.core.pages import Page
from cdbsh.image.safe import Image
from cdbsh.text.display import one_line, strip_ansi

SCANNED_CHARACTERS = 20_000

_EXIT_LINE = r"(?im)^.{0,40}\bexit(?:ed with)? (?:code|status):? -?\d+\W*$"
_COMPLAINT = (
    r"(?i)\b(?:errors?|fatal|fail(?:ed|ure)?|panic|cannot|denied|not found|no such|undefined)\b|(?-i:[a-z]Error\b)"
    r"|^\S+:\d+:\d+: "
)
_RULING = "[\b\u2500-\u257f]+"  # and the backspaces of a spinner
_HARMLESS = r"(?i)^\$ |^> |\] \$ |\b(?:0|no) (?:errors?|fail)|^\W*(?:pass|ok|warn|✓)"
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
    all_runs = image.analysis(runs)
    red: dict[int, list[Fate]] = {run.page: [] for run in all_runs if run.outcome == "fail"}
    for fate in fates(all_runs):
        red[fate.run.page].append(fate)
    baselines = {run.page: run for run in all_runs if run.is_baseline and run.outcome == "fail"}
    found = []
    successes: dict[Hashable, int] = {}
    tried: set[Hashable] = set()
    for page in reversed(image.pages):
        call, execution = image.call_of(page), commands.get(page.number)
        attempts = _attempts(call, execution) if page.kind == "result" and call is not page else []
        has_failed = page.error or page.number in red
        if has_failed:
            later = [successes[attempt] for attempt in attempts if attempt in successes]
            failure = Failure(
                page=page.number,
                call=call.number if attempts else None,
                tool=page.tool,
                message=complaint(image, page),
                succeeded_at=max(later) if later and len(later) == len(attempts) else None,
                retried=not tried.isdisjoint(attempts),
                empty_search=page.number not in red and _found_nothing(image, page, execution),
                stopped=page.flag in ("rejected", "interrupted"),
            )
            if page.number in baselines:
                failure = _named_by(baselines[page.number], failure)._replace(baseline=True, succeeded_at=None)
            found.append(_as_red_run(failure, red[page.number]) if red.get(page.number) else failure)
        tried.update(attempts)
        if not has_failed:
            successes.update(dict.fromkeys(attempts, page.number))
    return found[::-1]


def _attempts(call: Page, execution: Execution | None) -> list[Hashable]:
    """A patch of several files that fails is often sent again a file at a time."""
    if call.action == "edit" and call.paths:
        return [(call.action, path) for path in call.paths]
    return [_attempt(call, execution)]


def _attempt(call: Page, execution: Execution | None) -> Hashable:
    """Equal for two tries at the same thing, even if options, pipes or folders were changed between them."""
    main = main_invocation(execution.command) if execution else None
    if main is None or main.stdin is not None:
        return aim(call)
    operands = [word.rstrip("/").rpartition("/")[2] for word in main.operands_without(("-C", "-c"))]
    if main.program in _HAS_SUBCOMMANDS and operands[:1] != ["run"]:
        return main.program, *operands[:1]
    if main.program == "gh" and operands[:1] != ["api"]:
        return main.program, *operands[:2]
    return (main.program, *operands) if operands else main.text


def _as_red_run(failure: Failure, its_fates: list[Fate]) -> Failure:
    """It has succeeded once each of its failing tests has passed."""
    passes = [fate.passed_at for fate in its_fates if fate.passed_at is not None]
    return _named_by(its_fates[0].run, failure)._replace(
        succeeded_at=max(passes) if len(passes) == len(its_fates) else None,
        retried=all(fate.rerun_at is not None for fate in its_fates),
    )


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
    return [failure for failure in failures(image) if failure.is_open and not failure.retried]


def grouped(found: list[Failure]) -> list[list[Failure]]:
    """By tool and message, whatever its numbers and paths. The largest group comes first."""
    groups: dict[tuple[str, str], list[Failure]] = {}
    for failure in found:
        gist = re.sub(r"(?<!\S)[^\s:]*[/\\][^\s:]*|[\d.]+", "", failure.message)
        groups.setdefault((failure.tool, gist), []).append(failure)
    return sorted(groups.values(), key=len, reverse=True)


def complaint(image: Image, page: Page) -> str:
    """The line of a failed result that best says what went wrong."""
    text = open_text(image, page)
    if text is None:
        return SEALED
    if page.action == "run" and (own := _lookers_complaint(image, page, text)):
        return own
    text = re.sub(r"</?\w*_error>", "", strip_ansi(text[:SCANNED_CHARACTERS]))
    text = re.sub(_RULING, " ", re.sub(_EXIT_LINE, "", text))
    lines = [one_line(line) for line in text.splitlines() if line.strip()]
    telling = (line for line in lines if re.search(_COMPLAINT, line) and not re.search(_HARMLESS, line))
    return (page.action == "run" and next(telling, "")) or next(iter(lines), "") or "(no output)"


def _lookers_complaint(image: Image, result: Page, text: str) -> str:
    """`cat` and `grep` print other people's words, in which "error" means nothing. They sign their own complaints."""
    programs = {one.program for one in parse(command_of(image, image.call_of(result)) or "").invocations}
    if not programs <= LOOKERS | SCAFFOLDING:
        return ""
    signatures = tuple(f"{program}: " for program in programs)
    lines = (*text[:SCANNED_CHARACTERS].splitlines(), *text[-SCANNED_CHARACTERS:].splitlines())
    return next((one_line(line) for line in lines if line.startswith(signatures)), "")


def failed_pages(image: Image) -> set[int]:
    """Those that `errors` lists."""
    return {failure.page for failure in image.analysis(failures) if not failure.empty_search}
