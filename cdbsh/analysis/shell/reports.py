"""What a runner's output says: pass or fail, the counts, and the failing tests' names."""

import re
from collections import Counter
from functools import cache
from typing import Literal, NamedTuple

from cdbsh.analysis.shell.runners import CheckKind
from cdbsh.text.display import one_line, strip_ansi

RunOutcome = Literal["pass", "fail", "unknown"]
Sign = Literal["counts", "red", "green", "name"]

LONGEST_LINE = 300
MOST_NAMES = 50

_SOME = r"[1-9]\d*"
_PYTEST_COUNT = r"\d+ (?:passed|failed|skipped|deselected|xfailed|xpassed|errors?|warnings?|rerun|subtests \w+)"

# Each pattern is matched at the start of a line, without its indent. A "counts" line is a summary, whose numbers
# give the outcome. A "name" line is red, and its group names the test.
_TEST_LINES: list[tuple[str, Sign, str]] = [
    ("pytest", "counts", rf"(?:=+ )?{_PYTEST_COUNT}(?:, {_PYTEST_COUNT})*(?: in [\d.]+ ?s.*| =+)$"),
    ("pytest, playwright", "counts", rf"(?=\d+ (?:passed|failed|skipped)){_PYTEST_COUNT}(?:, {_PYTEST_COUNT})*$"),
    ("pytest", "name", r"(?:FAILED|ERROR) (\S+\.py(?:::.+?)?)(?: - .*)?$"),
    ("pytest", "name", r"(\S+\.py::\S+) (?:FAILED|ERROR)\b"),
    ("pytest", "red", r"=+ (?:FAILURES|ERRORS) =+$"),
    ("pytest-cov, jest", "red", r"FAIL Required test coverage|Jest: .*coverage threshold"),
    ("tox, nox", "red", r"evaluation failed :\(|nox > (?:Session \S+|\* \S+:) failed"),
    ("tox", "green", r"congratulations :\)"),
    ("unittest", "counts", r"Ran \d+ tests? in |FAILED \((?:failures|errors)=|OK \(skipped="),
    ("unittest", "green", r"OK(?: \(.*\))?$"),
    ("unittest", "name", r"(?:FAIL|ERROR): (\w+) \([\w.]+\)"),
    ("jest, vitest, pest", "counts", r"Tests:? +\d+ (?:passed|failed|skipped|todo)"),
    ("jest, vitest", "red", rf"Test (?:Suites:|Files) +{_SOME} failed|FAIL +\S+\.[cm]?[jt]sx?\b(?! >)"),
    ("vitest", "red", rf"Errors +{_SOME} errors?$"),
    ("jest", "name", r"● (?!Console|Deprecation|Validation|Test suite)(\S.*)"),
    ("vitest", "name", r"FAIL +(?:\|\S+\| +)?(\S+ > .+)"),
    ("mocha, playwright", "counts", r"\d+ (?:passing|failing|pending)(?: \(.*\))?$|\d+ passed \(.*\)$"),
    ("bun", "counts", r"\d+ (?:pass|fail|skip)$"),
    ("bun, node", "green", r"0 fail$|[#ℹ] fail 0$"),
    ("bun", "name", r"\(fail\) (.+?)(?: \[[\d.]+m?s\])?$"),
    ("node", "counts", r"[#ℹ] (?:pass|fail|skipped) \d+$"),
    ("node, bats", "name", r"not ok \d+ (?:- )?([^#]+)$"),
    ("node", "name", r"✖ (.+) \([\d.]+ms\)$"),
    ("deno", "counts", r"(?:ok|FAILED) \| \d+ passed"),
    ("go", "green", r"ok\s+\S+\s+(?:\(cached\)|[\d.]+s)(?!.*no tests to run)|PASS$|--- PASS: "),
    ("go", "red", r"FAIL(?:$|\t| +\S+/)|panic: test timed out|\S+_test\.go:\d+:\d+: "),
    ("go", "name", r"--- FAIL: (\S+)"),
    ("go -json", "red", r'\{.*"Action":"(?:build-)?fail"'),
    ("gotestsum", "counts", r"DONE \d+ tests?"),
    ("cargo", "counts", r"test result: |Summary \[.*\] +\d+ tests? run:"),
    ("cargo", "red", r"error: (?:test failed|could not compile|\d+ targets? failed)|error\[E\d+\]: "),
    ("cargo", "name", r"(?:test )?(\S+) (?:\.\.\.|---) FAILED$"),
    ("maven", "counts", r"Tests run: \d+, +Failures: \d+(?!.*Time elapsed)"),
    ("maven", "name", r"([\w.$]+)(?:\([\w.$]+\))? +(?:-- )?Time elapsed.*<<< (?:FAILURE|ERROR)"),
    ("maven, gradle", "red", r"COMPILATION ERROR|> Task \S*[tT]est\w* FAILED"),
    ("maven, gradle", "green", r"BUILD SUCCESS"),
    ("gradle", "counts", r"\d+ tests? completed, "),
    ("gradle", "name", r"(\w\S* > .+) FAILED$"),
    ("sbt", "counts", r"(?:Passed|Failed): Total \d+|Tests: succeeded \d+"),
    ("rspec, minitest", "counts", r"\d+ examples?, \d+ failures?|\d+ (?:runs|tests), \d+ assertions, "),
    ("rspec", "name", r"rspec \S+ # (.+)"),
    ("minitest", "name", r"(\w[\w:]*#test_\S+?)(?: \[\S+\])?:$"),
    ("dotnet", "counts", r"(?:Passed|Failed)! +- Failed:|Test summary: total: "),
    ("dotnet", "name", r"Failed (\S.*) \[(?:< )?\d+ m?s\]$"),
    ("phpunit", "counts", r"Tests: \d+, Assertions: |OK \(\d+ tests?, "),
    ("phpunit", "name", r"\d+\) ([\w\\]+Test::\w+)"),
    ("exunit", "counts", r"(?:\d+ \w+, )*\d+ tests?, \d+ failures?"),
    ("exunit", "name", r"\d+\) test (.+) \([\w.]+\)$"),
    ("xctest", "counts", r"Executed \d+ tests?, with "),
    ("ctest", "red", rf"\d+% tests passed, {_SOME} tests failed|Errors while running CTest"),
    ("ctest", "name", r"\d+ - (\S.*) \((?:Failed|Timeout|SEGFAULT|Not Run|Subprocess aborted)\)"),
    ("ctest", "green", r"100% tests passed"),
]
_BUILD_AND_LINT_LINES: list[tuple[str, Sign, str]] = [
    ("ruff, mypy, tsc, biome", "red", rf"Found {_SOME} errors?(?!.* 0 remaining)|Would reformat: "),
    ("ruff, mypy", "green", r"All checks passed!|Success: no issues|Found \d+ errors? \(\d+ fixed, 0 remaining"),
    ("ruff, black", "red", r"\d+ files? would (?:be reformatted|fail to reformat)"),
    ("ruff, black", "green", r"\d+ files? (?:already formatted|would be left unchanged\.)$"),
    ("flake8", "red", r"\S+\.py:\d+:\d+: [A-Z]+\d+ "),
    ("prettier", "red", r"Code style issues found"),
    ("prettier", "green", r"All matched files use Prettier code style"),
    ("pyright", "red", rf"{_SOME} errors?, \d+ warnings?"),
    ("pyright", "green", r"0 errors, \d+ warnings?"),
    ("tsc, dotnet", "red", r"(?:\S+ )?(?:- )?error (?:TS|CS|MSB)\d+: "),
    ("eslint", "red", rf"✖ \d+ problems? \({_SOME} errors?"),
    ("eslint", "green", r"✖ \d+ problems? \(0 errors"),
    ("eslint", "red", r"ESLint found too many warnings|\d+:\d+ +error +\S"),
    ("biome", "green", r"Checked \d+ files? in "),
    ("go", "red", r"(?:vet: )?\S+\.go:\d+:\d+: "),
    ("golangci-lint", "red", rf"{_SOME} issues?:$"),
    ("golangci-lint", "green", r"0 issues\.$"),
    ("cargo", "red", r"error(?:\[E\d+\]: |: could not compile)"),
    ("cargo", "green", r"Finished `?\w+`? (?:profile )?\["),
    ("mypy, gcc, clang, javac", "red", r"\S+:\d+(?::\d+)?: (?:fatal )?error: "),
    ("maven, gradle, dotnet", "red", r"(?:BUILD|Build) FAIL(?:URE|ED)"),
    ("maven, gradle, dotnet", "green", r"BUILD SUCCESS|Build succeeded"),
    ("vite, next", "red", r"error during build|Failed to compile|> Build error occurred"),
    ("vite, next", "green", r"✓ (?:built in|Compiled successfully)"),
    ("credo", "red", rf"\d+ mods/funs, found {_SOME} "),
    ("credo", "green", r"\d+ mods/funs, found no issues"),
    ("rubocop", "red", rf"\d+ files? inspected, {_SOME} offenses? detected(?!.* corrected)"),
    ("rubocop, phpstan", "green", r"\d+ files? inspected, no offenses|No errors$"),
]
# What task runners and loggers put before a line: `[lint:go] `, `[INFO] `, `web:test: `, `app test: `.
_PREFIX = r"\s*(?:\[[\w:./ -]+\] +(?:\| +)?|[\w@/-]+[: ](?:test|lint|build|typecheck): +)?"
_TASK_FAILED = (
    r"make(?:\[\d+\])?: \*\*\* .*Error|ELIFECYCLE|npm (?:ERR!|error) (?:Lifecycle|command )|ERROR task failed"
    r'|error: (?:script "\S+" exited with|Recipe `\S+` failed)'
    r"|BUILD FAIL(?:URE|ED)|FAILURE: Build failed|\[Help 1\] http|ninja: build stopped"
)
_CRASHED = r"Exception during run:|PHP (?:Fatal|Parse) error: |.*\((?:Load|Syntax)Error\)$|Node\.js v\d+\.[\d.]+$"
_RAN_NO_TEST = r"ok\s.*\[no tests to run\]|No tests executed!|No tests were found!|No examples found"
# Good news that stands on a line of its own, whatever else failed: a count of passes, or one package of several.
_PARTIAL = r"\d+ pass(?:ing)?\b|[#ℹ] pass |ok |PASS$|--- PASS|test result: |Ran "
_NO_NEWS = r"$|[$>] |[-=]{3}|\((?:\w+ completed with )?no output\)$|Shell cwd was reset to "
_NEVER_STARTED = (
    r"(?i)command not found|: not found$|is not recognized as|no module named '?pytest|missing script|no such task"
    r"|script not found|no rule to make target|unrecognized (?:subcommand|arguments)|no tests? (?:ran|found|collected)"
    r"|no test files found|failed to spawn|cd: .*no such file|cd:\d+: no such file"
)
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
    prefix = re.compile(_PREFIX)
    return [prefix.sub("", line[:LONGEST_LINE], 1).rstrip() for line in strip_ansi(output).splitlines()]


def read_report(kind: CheckKind, lines: list[str]) -> Report:
    any_sign, signs = _patterns(kind == "test")
    seen: dict[Sign, list[re.Match[str]]] = {"counts": [], "red": [], "green": [], "name": []}
    for line in filter(any_sign.match, lines):
        for sign, pattern in signs:
            if match := pattern.match(line):
                seen[sign].append(match)
    summaries = [(match.string, _counts(match.string)) for match in seen["counts"]]
    counts = sum((numbers for _, numbers in summaries), Counter[str]())
    passed = counts["passed"] or max(0, counts["total"] - counts["failed"] - counts["skipped"])
    red = [line for line, numbers in summaries if numbers["failed"]]
    red += [match.string for match in seen["name"] + seen["red"]]
    green = [line for line, numbers in summaries if numbers["passed"] or numbers["total"]]
    green += [match.string for match in reversed(seen["green"])]
    has_no_result = kind == "test" and not red and not green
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
    """Many runners exit with 0 when a filter matches no test, or all were skipped."""
    return next(filter(re.compile(_RAN_NO_TEST).match, lines), "") or next(iter(empty_summaries), "")


def speaks_for_a_part(report: Report) -> bool:
    """Whether its evidence of a pass would have been printed by a red run too."""
    return re.match(_PARTIAL, report.evidence) is not None


def without_file(test: str) -> str:
    """A failing test's name, without the path that would fill the room."""
    return re.sub(r"^\S+\.\w+ > ", "", test.rpartition("::")[2])


def task_failure(lines: list[str]) -> str:
    """The line in which `make` or the like says that its task failed."""
    return next(filter(re.compile(_TASK_FAILED).match, lines), "")


def crash(lines: list[str]) -> str:
    """The line in which an interpreter says that it gave up."""
    return next(filter(re.compile(_CRASHED).match, lines), "")


def is_silent(lines: list[str]) -> bool:
    """Whether they hold nothing but a task runner's echo of its commands, and rules."""
    return all(re.match(_NO_NEWS, line) for line in lines)


def failure_to_start(lines: list[str]) -> str:
    """The line which says that the runner, or its tests, were not found."""
    return next(filter(re.compile(_NEVER_STARTED).search, lines[:8] + lines[-8:]), "")


@cache
def _patterns(of_tests: bool) -> tuple[re.Pattern[str], list[tuple[Sign, re.Pattern[str]]]]:
    table = _TEST_LINES if of_tests else _BUILD_AND_LINT_LINES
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
