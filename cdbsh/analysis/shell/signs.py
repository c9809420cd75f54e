"""The lines by which runners say how they fared."""

from typing import Literal

Sign = Literal["counts", "red", "green", "name"]

_SOME = r"[1-9]\d*"
_PYTEST_COUNT = r"\d+ (?:passed|failed|skipped|deselected|xfailed|xpassed|errors?|warnings?|rerun|subtests \w+)"

# Each pattern is matched at the start of a line, without its indent. A "counts" line is a summary, whose numbers
# give the outcome. A "name" line is red, and its group names the test.
TEST_LINES: list[tuple[str, Sign, str]] = [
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
BUILD_AND_LINT_LINES: list[tuple[str, Sign, str]] = [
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
PREFIX = r"\s*(?:\[[\w:./ -]+\] +(?:\| +)?|[\w@/-]+[: ](?:test|lint|build|typecheck): +)?"
TASK_FAILED = (
    r"make(?:\[\d+\])?: \*\*\* .*Error|ELIFECYCLE|npm (?:ERR!|error) (?:Lifecycle|command )|ERROR task failed"
    r'|error: (?:script "\S+" exited with|Recipe `\S+` failed)'
    r"|BUILD FAIL(?:URE|ED)|FAILURE: Build failed|\[Help 1\] http|ninja: build stopped"
)
CRASHED = r"Exception during run:|PHP (?:Fatal|Parse) error: |.*\((?:Load|Syntax)Error\)$|Node\.js v\d+\.[\d.]+$"
RAN_NO_TEST = r"ok\s.*\[no tests to run\]|No tests executed!|No tests were found!|No examples found"
# Good news that stands on a line of its own, whatever else failed: a count of passes, or one package of several.
PARTIAL = r"\d+ pass(?:ing)?\b|[#ℹ] pass |ok |PASS$|--- PASS|test result: |Ran "
NO_NEWS = r"$|[$>] |[-=]{3}|\((?:\w+ completed with )?no output\)$|Shell cwd was reset to "
NEVER_STARTED = (
    r"(?i)command not found|: not found$|is not recognized as|no module named '?pytest|missing script|no such task"
    r"|script not found|no rule to make target|unrecognized (?:subcommand|arguments)|no tests? (?:ran|found|collected)"
    r"|no test files found|failed to spawn|cd: .*no such file|cd:\d+: no such file"
)
