"""What a pipe, a redirection or an `echo` lets us know of a run. The outputs are the real programs' own."""

import pytest

from tests.sessions import Transcript

TOX = "1 passed in 0.05s\n  a: FAIL code 1 (1.3 seconds)\n  b: OK (1.2 seconds)\n  evaluation failed :( (2.77 seconds)"
MAVEN = "[ERROR] [Help 1] http://cwiki.apache.org/confluence/display/MAVEN/MojoFailureException"


@pytest.fixture
def run_of(attach):
    def run(command, output):
        session = Transcript()
        session.run(command, output, error=output.startswith("Exit code"))
        (only,) = attach(session).ask("tests")["runs"]
        return only

    return run


@pytest.mark.parametrize(
    ("command", "output", "outcome"),
    [
        ("go test ./... | grep ^ok", "ok  \tx/z\t(cached)", "unknown"),
        ("go test ./... | grep -E '^ok|FAIL'", "ok  \tx/z\t(cached)", "pass"),
        ("go test ./... | grep -v 'no test files'", "ok  \tx/z\t(cached)", "pass"),
        ("mocha | grep passing", "  2 passing (47ms)", "unknown"),
        ("pytest | grep passed", "3 passed in 0.1s", "pass"),
        ("cargo test -q | head -3", "running 1 test\n.\ntest result: ok. 1 passed; 0 failed", "unknown"),
        ("go build ./... 2>/dev/null | tail", "", "unknown"),
        ("python -m unittest 2>&1 | grep -E 'Ran|OK'", "Ran 3 tests in 0.001s", "unknown"),
        ("biome check | grep -E 'error|Checked'", "Checked 3 files in 3ms. No fixes applied.", "pass"),
        ("go test ./... | sed -n 1,2p", "ok  \tx/y\t(cached)\nok  \tx/z\t(cached)", "unknown"),
        ("eslint . | tail -1", "", "unknown"),
        ("npm run lint | head -5", "> f@1.0.0 lint\n> eslint e.js", "unknown"),
        ("tsc --noEmit 2>&1 | head", "(Bash completed with no output)", "pass"),
    ],
)
def test_a_filter_that_may_have_hidden_a_failure_shows_no_pass(run_of, command, output, outcome):
    assert run_of(command, output)["outcome"] == outcome


@pytest.mark.parametrize(
    ("command", "output", "outcome"),
    [
        ('make test >log; echo "exit: $?"', "exit: 2", "fail"),
        ("make test >log; echo $?", "0", "pass"),
        ("make test; echo $?", "7\n0", "unknown"),
        ('make test | tail; echo "exit: $?"', "exit: 0", "unknown"),
        ('make test | tail; echo "rc=${PIPESTATUS[0]}"', "rc=2", "fail"),
        ('make test | tail; echo "rc=${PIPESTATUS[0]}"', "rc=", "unknown"),
        ('./prepare && make test; echo "exit: $?"', "exit: 1", "unknown"),
        ("tsc >log && echo OK || echo BAD", "OK", "pass"),
        ("tsc >log && echo OK || echo BAD", "BAD", "fail"),
        ("make test | tail && echo OK", "OK", "unknown"),
    ],
)
def test_an_exit_code_that_was_echoed(run_of, command, output, outcome):
    assert run_of(command, output)["outcome"] == outcome


@pytest.mark.parametrize(
    ("command", "output", "outcome"),
    [
        ("tox | tail -5", TOX, "fail"),
        ("mvn test | tail -5", MAVEN, "fail"),
        ("gradle test | tail -5", "BUILD FAILED in 6s", "fail"),
        ("gradle test | head -5", "FAILURE: Build failed with an exception.", "fail"),
        ("pytest | head -9", "======= FAILURES =======", "fail"),
        ("cargo test | head", "error[E0308]: mismatched types", "fail"),
        ("flake8 | tail", "m.py:1:1: F401 'os' imported but unused", "fail"),
        ("ctest | tail -3", "Errors while running CTest", "fail"),
        ("cargo test --no-fail-fast | tail -5", "error: 1 target failed:", "fail"),
        ("go test -json ./... | tail", '{"Time":"1","Action":"fail","Package":"x/a"}', "fail"),
        ("mocha | tail -30", " Exception during run: Error: Cannot find module './nowhere'", "fail"),
        ("phpunit | tail", "PHP Fatal error:  Uncaught ParseError: Unmatched '}'", "fail"),
        ("ruff format --check . | tail", "1 file would be reformatted", "fail"),
        ("cmake --build build | tail", "a.c:1:19: error: 'x' undeclared", "fail"),
        ("eslint . | tail", "✖ 1 problem (0 errors, 1 warning)", "pass"),
        ("node --test | tail -5", "# fail 0\n# cancelled 0\n# skipped 0", "pass"),
        ("pytest", "Exit code 139\n3 passed in 0.1s\nSegmentation fault", "fail"),
        ("timeout 5 jest --watch", "Exit code 124\nTests: 3 passed", "pass"),
        ("pytest && grep x a.py", "Exit code 1\n3 passed in 0.1s", "pass"),
        ("pytest -k nothing", "Exit code 5\n3 deselected in 0.1s", "unknown"),
    ],
)
def test_last_words(run_of, command, output, outcome):
    assert run_of(command, output)["outcome"] == outcome


@pytest.mark.parametrize(
    ("command", "output", "failed"),
    [
        ("bun test", " 2 pass\n 1 fail\n 1 error", 1),
        ("gradle assemble", "Fee.java:1: error: incompatible types\n1 error", None),
        ("jest", "FAIL test/a.test.js\nTests:       1 passed, 1 total", None),
    ],
)
def test_only_failed_tests_are_counted(run_of, command, output, failed):
    assert run_of(command, output)["failed"] == failed


@pytest.mark.parametrize(
    ("command", "output", "outcome"),
    [
        ("make test > log 2>&1 &", "", "unknown"),
        ("bash -c 'make test' &", "", "unknown"),
        ("tsc & echo $?", "0", "unknown"),
        ("./serve & make test", "", "pass"),
        ("! make test", "", "unknown"),
        ("(make test && echo done) 2>&1 | tail -3", "boom", "unknown"),
        ("{ make test && echo done; } | tail -3", "boom", "unknown"),
        ("bash -c 'make test && echo done' | tail -3", "boom", "unknown"),
        ("make test && echo done 2>&1 | tail -3", "done", "pass"),
        ("(cd a && make test) 2>&1 | tail -3", "make: *** [test] Error 1", "fail"),
        ("(cd a && go test ./...) 2>&1 | head -1", "ok  \tx/z\t(cached)", "unknown"),
    ],
)
def test_an_exit_code_that_is_not_the_checks_own(run_of, command, output, outcome):
    assert run_of(command, output)["outcome"] == outcome
