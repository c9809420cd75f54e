"""What a runner's output says: pass or fail, the counts, and the failing tests' names."""

import re
from collections import Counter
from functools import cache
from typing import Literal, NamedTuple

from cdbsh.analysis.shell import signs
from cdbsh.analysis.shell.runners import CheckKind
from cdbsh.analysis.shell.signs import Sign
from cdbsh.text.display import one_line, strip_ansi

RunOutcome = Literal["pass", "fail", "unknown"]

LONGEST_LINE = 300
MOST_NAMES = 50

_COUNTED = {
    "passed": "pass passed passing succeeded",
    "failed": "fail failed failing failure failures error errors",
    "skipped": "skip skips skipped pending ignored",
    "total": "test tests run runs example examples total",
}
_COLUMN_OF = {word: column for column, words in _COUNTED.items() for word in words.split()}


class Report(NamedTuple):
    outcome: RunOutcome
    evidence: str = ""  # the line that says so
    passed: int | None = None
    failed: int | None = None
    skipped: int | None = None
    failing: tuple[str, ...] = ()
    is_summed_up: bool = False  # it has the runner's last word, so its end was not cut off
    ran_nothing: bool = False  # the runner was not found, or found no test


def lines_of(output: str) -> list[str]:
    """Without colours, indents and prefixes."""
    prefix = re.compile(signs.PREFIX)
    return [prefix.sub("", line[:LONGEST_LINE], 1).rstrip() for line in strip_ansi(output).splitlines()]


def read_report(kind: CheckKind, lines: list[str]) -> Report:
    any_sign, patterns = _patterns(kind == "test")
    seen: dict[Sign, list[re.Match[str]]] = {"counts": [], "red": [], "green": [], "name": []}
    for line in filter(any_sign.match, lines):
        for sign, pattern in patterns:
            if match := pattern.match(line):
                seen[sign].append(match)
    summaries = [(match.string, _counts(match.string)) for match in seen["counts"]]
    counts = sum((numbers for _, numbers in summaries), Counter[str]())
    passed = counts["passed"] or max(0, counts["total"] - counts["failed"] - counts["skipped"])
    red = [line for line, numbers in summaries if numbers["failed"]]
    red += [match.string for match in seen["name"] + seen["red"]]
    green = [line for line, numbers in summaries if numbers["passed"] or numbers["total"]]
    green += [match.string for match in reversed(seen["green"])]
    has_no_result = kind == "test" and not (red or green or counts["skipped"])
    no_test = _word_of_no_test(lines, [line for line, _ in summaries]) if has_no_result else ""
    return Report(
        outcome="fail" if red else "pass" if green else "unknown",
        evidence=one_line(next(iter(red + green), no_test).strip("= ")),
        passed=passed if summaries else None,
        failed=counts["failed"] or (0 if summaries and not red else None),
        skipped=counts["skipped"] if summaries else None,
        failing=tuple(dict.fromkeys(match[1] for match in seen["name"]))[:MOST_NAMES],
        is_summed_up=bool(summaries),
        ran_nothing=bool(no_test),
    )


def _word_of_no_test(lines: list[str], empty_summaries: list[str]) -> str:
    """Many runners exit with 0 when a filter matches no test."""
    return next(filter(re.compile(signs.RAN_NO_TEST).match, lines), "") or next(iter(empty_summaries), "")


def speaks_for_a_part(report: Report) -> bool:
    """Whether its evidence of a pass would have been printed by a red run too."""
    return re.match(signs.PARTIAL, report.evidence) is not None


def without_file(test: str) -> str:
    """A failing test's name, without the path that would fill the room."""
    return re.sub(r"^\S+\.\w+ > ", "", test.rpartition("::")[2])


def task_failure(lines: list[str]) -> str:
    """The line in which `make` or the like says that its task failed."""
    return next(filter(re.compile(signs.TASK_FAILED).match, lines), "")


def crash(lines: list[str]) -> str:
    """The line in which an interpreter says that it gave up."""
    return next(filter(re.compile(signs.CRASHED).match, lines), "")


def is_silent(lines: list[str]) -> bool:
    """Whether they hold nothing but a task runner's echo of its commands, and rules."""
    return all(re.match(signs.NO_NEWS, line) for line in lines)


def failure_to_start(lines: list[str]) -> str:
    """The line which says that the runner, or its tests, were not found."""
    return next(filter(re.compile(signs.NEVER_STARTED).search, lines[:8] + lines[-8:]), "")


@cache
def _patterns(of_tests: bool) -> tuple[re.Pattern[str], list[tuple[Sign, re.Pattern[str]]]]:
    table = signs.TEST_LINES if of_tests else signs.BUILD_AND_LINT_LINES
    any_sign = re.compile("|".join(pattern for _, _, pattern in table))
    return any_sign, [(sign, re.compile(pattern)) for _, sign, pattern in table]


def _counts(summary: str) -> Counter[str]:
    """Runners write either `3 failed` or `Failures: 3`."""
    number_first = re.findall(r"(?<![\d.])(\d{1,9}) ([a-z]+)", summary)
    word_first = re.findall(r"([a-z]+)[:=]? *(\d{1,9})(?=[,.)]|$)", summary.lower())
    counts = Counter[str]()
    for number, word in [*number_first, *((number, word) for word, number in word_first)]:
        if word in _COLUMN_OF:
            counts[_COLUMN_OF[word]] += int(number)
    return counts
