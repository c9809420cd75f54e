"""What the agent did in a stretch of pages, in a few counts."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from cdbsh.analysis.files.effects.commands import command_effects
from cdbsh.analysis.findings.actions import actions
from cdbsh.analysis.findings.failures import failed_pages
from cdbsh.analysis.findings.runs import runs
from cdbsh.analysis.steps import STOPPED, result_of, succeeded
from cdbsh.core.pages import Page
from cdbsh.image.safe import Image
from cdbsh.text.wording import counted

IDLE_SECONDS = 300  # a longer wait for the person is a break, and no part of the work
LONGEST_STEP_SECONDS = 1800  # a step that took longer was waiting for the person's approval


class Activity(NamedTuple):
    calls: int
    edits: int
    tests_passed: int  # runs
    tests_failed: int
    other_errors: int
    stopped: int  # by the person, who turned them down or interrupted them
    commits: int
    subagents: int

    def phrases(self) -> dict[str, str]:
        """Each count in words, by its field's name. Those of zero are left out."""
        every = {
            "calls": counted(self.calls, "call"),
            "edits": counted(self.edits, "edit"),
            "subagents": counted(self.subagents, "subagent"),
            "tests_failed": f"{counted(self.tests_failed, 'test run')} failed",
            "tests_passed": f"{counted(self.tests_passed, 'test run')} passed",
            "other_errors": counted(self.other_errors, "error"),
            "stopped": f"{self.stopped:,} stopped by the person",
            "commits": counted(self.commits, "commit"),
        }
        return {field: phrase for field, phrase in every.items() if getattr(self, field)}

    def __str__(self) -> str:
        return ", ".join(self.phrases().values())


class Activities:
    """The calls of each sort, in every thread, so that any stretch can be counted quickly."""

    def __init__(self, image: Image) -> None:
        calls = [page for page in image.pages if page.kind == "call"]
        tests = [run for run in image.analysis(runs) if run.kind == "test"]
        # A run counts at the call that got its outcome, which may be a later one that waited for it.
        ended = {image.call_of(image.pages[run.page]).number: run.outcome for run in tests}
        red = {call for call, outcome in ended.items() if outcome == "fail"}
        results = {call.number: result for call in calls if (result := result_of(image, call))}
        stopped = {call for call, result in results.items() if result.flag in STOPPED}
        failed, explained = image.analysis(failed_pages), red | stopped
        self._calls = [call.number for call in calls]
        by_tools = {call.number for call in calls if call.action == "edit" and succeeded(image, call)}
        self._edits = sorted(by_tools.union(_writing_commands(image)))
        self._passed = sorted(call for call, outcome in ended.items() if outcome == "pass")
        self._failed = sorted(red)
        self._errors = [call for call, result in results.items() if result.number in failed and call not in explained]
        self._stopped = sorted(stopped)
        self._commits = [
            deed.page for deed in image.analysis(actions) if (deed.risk, deed.outcome) == ("commit", "done")
        ]
        self._subagents = [call.number for call in calls if call.action == "delegate"]

    def within(self, pages: range) -> Activity:
        return Activity(
            calls=count_within(self._calls, pages),
            edits=count_within(self._edits, pages),
            tests_passed=count_within(self._passed, pages),
            tests_failed=count_within(self._failed, pages),
            other_errors=count_within(self._errors, pages),
            stopped=count_within(self._stopped, pages),
            commits=count_within(self._commits, pages),
            subagents=count_within(self._subagents, pages),
        )

    def of(self, pages: Iterable[Page]) -> Activity:
        """Call by call, for pages between which other threads' may lie."""
        each = (self.within(range(page.number, page.number + 1)) for page in pages if page.kind == "call")
        return Activity._make(map(sum, zip(self.within(range(0)), *each, strict=True)))


def _writing_commands(image: Image) -> Iterator[int]:
    """Some agents have no tool but the shell, and write their files with here-documents and `sed -i`."""
    for effect in image.analysis(command_effects):
        if effect.rewritten or any(fact.verb in ("write", "edit") for fact in effect.facts):
            yield effect.call.number


def count_within(numbers: Sequence[int], pages: range) -> int:
    """The numbers must be in order."""
    return bisect_left(numbers, pages.stop) - bisect_left(numbers, pages.start)


def active_seconds(pages: Iterable[Page]) -> float | None:
    """The time from the first page to the last, without the breaks. None if no time was recorded."""
    timed = sorted((page.time, page.kind) for page in pages if page.time)
    gaps = ((end - start, kind) for (start, _), (end, kind) in pairwise(timed))
    spent = (gap for gap, kind in gaps if gap <= (IDLE_SECONDS if kind in ("prompt", "note") else LONGEST_STEP_SECONDS))
    return round(sum(spent), 3) if timed else None


def models_used(image: Image) -> list[str]:
    """The most used first."""
    used = Counter(turn.model for turn in image.turns if turn.model and (turn.output or turn.window))
    return [model for model, _ in used.most_common()]
