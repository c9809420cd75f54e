import pytest

from cdbsh.analysis.shell.coverage import covers
from cdbsh.analysis.shell.parsing import parse
from cdbsh.analysis.shell.reports import lines_of, read_report
from cdbsh.analysis.shell.runners import check_of


def check(command):
    return check_of(parse(command).invocations[-1])


# A command; a red output, in which one test of three fails; that test's name; and a green output.
TEST_RUNS = [
    (
        "uv run pytest",
        "FAILED t/test_fee.py::test_up[a b] - assert 1\n==== 1 failed, 2 passed in 0.03s ====",
        "t/test_fee.py::test_up[a b]",
        "3 passed, 1 warning in 61.02s (0:01:01)",
    ),
    (
        "python -m unittest",
        "FAIL: test_up (test_fee.Fee.test_up)\nRan 3 tests in 0.001s\n\nFAILED (failures=1)",
        "test_up",
        "Ran 3 tests in 0.001s\n\nOK",
    ),
    ("npx jest", "  ● Fee › rounds up\nTests:       1 failed, 2 passed, 3 total", "Fee › rounds up", "Tests: 3 passed"),
    (
        "pnpm vitest run",
        " FAIL  fee.test.ts > up\n\x1b[2m      Tests \x1b[22m 1 failed | 2 passed (3)",
        "fee.test.ts > up",
        "      Tests  3 passed (3)",
    ),
    ("mocha", "  2 passing (5ms)\n  1 failing", None, "  3 passing (5ms)"),
    ("bun test", "(fail) fee > up [0.12ms]\n 2 pass\n 1 fail", "fee > up", " 3 pass\n 0 fail"),
    ("node --test", "✖ up (1.2ms)\nℹ pass 2\nℹ fail 1", "up", "# pass 3\n# fail 0"),
    (
        "cargo test",
        "test fee::up ... FAILED\ntest result: FAILED. 2 passed; 1 failed; 0 ignored; 0 measured",
        "fee::up",
        "test result: ok. 3 passed; 0 failed; 0 ignored\ntest result: ok. 0 passed; 0 failed; 0 ignored",
    ),
    (
        "./mvnw verify",
        "[ERROR] Tests run: 3, Failures: 1, Errors: 0, Skipped: 0, Time elapsed: 0.1 s <<< FAILURE! - in FeeTest\n"
        "[ERROR] up(FeeTest)  Time elapsed: 0.01 s  <<< FAILURE!\n[ERROR] Tests run: 3, Failures: 1, Errors: 0",
        "up",
        "[INFO] Tests run: 3, Failures: 0, Errors: 0, Skipped: 0",
    ),
    (
        "./gradlew test",
        "FeeTest > up() FAILED\n3 tests completed, 1 failed",
        "FeeTest > up()",
        "BUILD SUCCESSFUL in 2s",
    ),
    ("bundle exec rspec", "3 examples, 1 failure\nrspec ./a_spec.rb:4 # Fee up", "Fee up", "3 examples, 0 failures"),
    (
        "ruby fee_test.rb",
        "FeeTest#test_up [fee_test.rb:4]:\n3 runs, 3 assertions, 1 failures, 0 errors, 0 skips",
        "FeeTest#test_up",
        "3 runs, 3 assertions, 0 failures, 0 errors, 0 skips",
    ),
    (
        "dotnet test",
        "  Failed Shop.FeeTest.Up [3 ms]\nFailed!  - Failed:     1, Passed:     2, Skipped:     0, Total:     3, Dur",
        "Shop.FeeTest.Up",
        "Passed!  - Failed:     0, Passed:     3, Skipped:     0, Total:     3, Duration: 9 ms",
    ),
    (
        "vendor/bin/phpunit",
        "1) FeeTest::testUp\nTests: 3, Assertions: 3, Failures: 1.",
        "FeeTest::testUp",
        "OK (3 tests, 3 assertions)",
    ),
    ("mix test", "  1) test rounds up (Shop.FeeTest)\n3 tests, 1 failure", "rounds up", "3 tests, 0 failures"),
]


@pytest.mark.parametrize(("command", "red", "name", "green"), TEST_RUNS, ids=[row[0] for row in TEST_RUNS])
def test_each_runner_is_read(command, red, name, green):
    assert check(command).kind == "test"
    report = read_report("test", lines_of(red))
    assert (report.outcome, report.passed, report.failed, report.failing) == ("fail", 2, 1, (name,) if name else ())
    report = read_report("test", lines_of(green))
    assert report.outcome == "pass"
    assert report.passed in (3, None)


@pytest.mark.parametrize(
    ("command", "kind", "red", "green"),
    [
        ("go test ./...", "test", "ok  \tx/a\t0.1s\n--- FAIL: TestUp (0.00s)", "ok  \tx/a\t(cached)"),
        ("mise run test:ci", "test", "[test:ci] FAIL\tx/a [build failed]", "[test:ci] ok  \tx/a\t1.2s"),
        ("ruff check --fix", "lint", "Found 2 errors (1 fixed, 1 remaining).", "Found 1 error (1 fixed, 0 remaining)."),
        ("mypy .", "lint", "a.py:1: error: Name is not defined", "Success: no issues found in 1 source file"),
        ("npm run typecheck", "lint", "a.ts(1,5): error TS2322: Wrong type.", "Checked 3 files in 2ms."),
        ("cargo build", "build", "error[E0308]: mismatched types", "    Finished `dev` profile [unoptimized]"),
        ("mvn package -DskipTests", "build", "[INFO] BUILD FAILURE", "[INFO] BUILD SUCCESS"),
    ],
)
def test_runners_without_counts(command, kind, red, green):
    assert check(command).kind == kind
    assert [read_report(kind, lines_of(text)).outcome for text in (red, green, "hello")] == ["fail", "pass", "unknown"]


@pytest.mark.parametrize(
    "command",
    ["cat test.log", "pytest --collect-only", "npm install jest", "npm run test:watch", "test -f a", "pip show pytest"],
)
def test_what_is_no_run(command):
    assert check(command) is None


@pytest.mark.parametrize(
    ("earlier", "name", "later", "expected"),
    [
        ("pytest -q", "t/test_a.py::test_up", "python -m pytest t -x", True),
        ("pytest -q", "t/test_a.py::test_up", "pytest t/test_b.py", False),
        ("pytest -q", "t/test_a.py::test_up", "pytest t/test_a.py::test_down", False),
        ("pytest -q", "t/test_a.py::test_up", "pytest -k 'up or sideways'", True),
        ("pytest -q", "t/test_a.py::test_up", "pytest -k 'not test_up'", False),
        ("pytest -q", "t/test_a.py::test_up", "pytest --deselect t/test_a.py::test_up", False),
        ("pytest -q", "t/test_a.py::test_up", "make test", True),
        ("pytest -q", "t/test_a.py::test_up", "npx jest", False),
        ("go test ./a/...", "TestUp/big", "go test ./a -run 'TestDown|TestUp'", True),
        ("go test ./a/...", "TestUp", "go test ./b", False),
        ("make test-integration", "TestUp", "make test", False),
        ("make test-integration", "TestUp", "make test-all", True),
        ("bun test t/a.test.ts", "Finder.info > gives a path", "bun test t", True),
        ("cd web && npm test", "", "cd api && npm test", False),
        ("cd web && npm test", "", "cd /srv/app/web && npm test", True),
        ("mypy", "", "ruff check", False),
        ("npm run typecheck", "", "npm run lint", False),
        ("npm run typecheck", "", "npx tsc", True),
    ],
)
def test_whether_a_run_takes_in_a_failure(earlier, name, later, expected):
    assert covers(check(later), check(earlier), name) == expected
