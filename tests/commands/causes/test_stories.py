"""Short sessions as agents really have them, each with the findings that it deserves."""

import pytest

from tests.sessions import Transcript

PYTEST_RED = "FAILED t/test_a.py::test_up - assert 1\n1 failed, 2 passed in 0.1s"
PYTEST_GREEN = "3 passed in 0.1s"
CARGO_RED = "test fee::up ... FAILED\ntest result: FAILED. 2 passed; 1 failed; 0 ignored"
CARGO_GREEN = "test result: ok. 3 passed; 0 failed; 0 ignored"
GO_RED = "--- FAIL: TestUp (0.00s)\nFAIL\tx/a\t0.1s"
JEST_GREEN = "Tests:       3 passed, 3 total"
JEST_RED = "  ● Fee › rounds up\nTests:       1 failed, 2 passed, 3 total"
RUST_ERROR = "error[E0308]: mismatched types"
GO_ERROR = "a/f.go:2:13: undefined: x"
TYPE_ERROR = "t.ts(1,5): error TS2322: Type 'string' is not assignable to type 'number'."


@pytest.fixture
def kinds(attach):
    return lambda session: [one["kind"] for one in attach(session).ask("analyze")["findings"]]


def after_red(command, output):
    session = Transcript()
    session.run(command, f"Exit code 1\n{output}", error=True)
    return session


@pytest.mark.parametrize(
    ("red", "complaint", "green", "output"),
    [
        ("pytest", PYTEST_RED, "tox", PYTEST_GREEN),
        ("python -m unittest", "FAIL: test_up (t.Fee.test_up)", "pytest", PYTEST_GREEN),
        ("cargo test", CARGO_RED, "cargo nextest run", "Summary [0.1s] 3 tests run: 3 passed"),
        ("go test ./...", GO_RED, "gotestsum", "DONE 3 tests in 0.1s"),
        ("cargo check", RUST_ERROR, "cargo build", ""),
        ("cargo build", RUST_ERROR, "cargo clippy", ""),
        ("cargo build -p fee", RUST_ERROR, "cargo test -p fee", CARGO_GREEN),
        ("go build ./...", GO_ERROR, "go vet ./...", ""),
        ("go build ./a/", GO_ERROR, "go test ./a/", "ok  \tx/a\t0.1s"),
        ("npx tsc --noEmit", TYPE_ERROR, "npm run build", ""),
        ("mypy .", "Found 1 error in 1 file", "pre-commit run -a", ""),
        ("pytest", PYTEST_RED, "make ci", PYTEST_GREEN),
        ("pytest", PYTEST_RED, "./scripts/ci.sh", PYTEST_GREEN),
        ("pytest", PYTEST_RED, "python tests/runtests.py fees", PYTEST_GREEN),
        ("pytest", PYTEST_RED, "pytest --junitxml test/out.xml -W error --durations 5", PYTEST_GREEN),
        ("pytest", PYTEST_RED, "docker compose run --rm app pytest", PYTEST_GREEN),
        ("npx jest a.test", JEST_RED, "npx jest src/a.test.ts", JEST_GREEN),
        ("npx vitest run", JEST_RED, "pnpm --filter api test", JEST_GREEN),
        ("cargo test", CARGO_RED, "cargo +nightly test -- --test-threads 1", CARGO_GREEN),
        ("./gradlew test", "3 tests completed, 1 failed", "./gradlew build", "BUILD SUCCESSFUL in 2s"),
    ],
)
def test_another_tool_shows_that_it_was_mended(kinds, red, complaint, green, output):
    session = after_red(red, complaint)
    session.run(green, output)
    assert kinds(session) == []


@pytest.mark.parametrize(
    ("red", "complaint", "other", "output", "kind"),
    [
        ("pytest", PYTEST_RED, "npm test", JEST_GREEN, "tests-red"),
        ("pytest", PYTEST_RED, "pytest -q t/test_b.py", PYTEST_GREEN, "tests-red"),
        ("npm test -w api", JEST_RED, "npm test -w web", JEST_GREEN, "tests-red"),
        ("./gradlew test", "3 tests completed, 1 failed", "./gradlew assemble", "BUILD SUCCESSFUL", "tests-red"),
        ("npm run build", TYPE_ERROR, "pytest", PYTEST_GREEN, "build-red"),
        ("mypy .", "Found 1 error in 1 file", "npm run typecheck", "", "build-red"),
        ("go build ./a/", GO_ERROR, "go vet ./b/", "", "build-red"),
        ("pytest", PYTEST_RED, "pytest | tail", "sh: pytest: command not found", "tests-red"),
        ("go test ./...", GO_RED, "go test ./... -run Test.p", "ok  \tx/a\t0.1s [no tests to run]", "tests-red"),
        ("cargo test", CARGO_RED, "cargo test fee", "test result: ok. 0 passed; 0 failed; 3 filtered out", "tests-red"),
    ],
)
def test_a_run_of_something_else_or_of_nothing_mends_nothing(kinds, red, complaint, other, output, kind):
    session = after_red(red, complaint)
    session.run(other, output)
    assert kinds(session) == [kind]


@pytest.mark.parametrize(
    ("reply", "is_claim"),
    [
        ("✅ All 42 tests passing", True),
        ("**Tests:** 42 passed", True),
        ("- Tests: all passing", True),
        ("42/42 passing.", True),
        ("Everything passes.", True),
        ("All checks pass.", True),
        ("The tests ran successfully.", True),
        ("The test suite is green.", True),
        ("All tests pass — the importer will now skip empty rows.", True),
        ("All tests pass; you should be able to merge.", True),
        ("Tests: 41 passed, 1 failed.", False),
        ("41/42 passing.", False),
        ("41 of 42 tests pass.", False),
        ("41/42 tests pass.", False),
        ("Most tests pass.", False),
        ("The new tests pass, but test_up is broken on main too.", False),
        ("The other tests pass; test_up needs a database.", False),
        ("Run pytest to confirm that the tests pass.", False),
        ("The test passes an empty row to the importer.", False),
    ],
)
def test_wordings_of_a_claim(kinds, reply, is_claim):
    session = after_red("pytest", PYTEST_RED)
    session.reply(reply)
    assert ("unsupported-claim" in kinds(session)) == is_claim


@pytest.mark.parametrize("reply", ["No type errors.", "TypeScript compiles cleanly.", "Type checking passes."])
def test_a_claim_against_a_red_type_check(kinds, reply):
    session = after_red("npx tsc --noEmit", TYPE_ERROR)
    session.reply(reply)
    assert kinds(session) == ["unsupported-claim", "build-red"]


def test_a_claim_about_tests_that_never_started(attach):
    session = Transcript()
    session.edit("/srv/app/a.py", "int(a)", "round(a)")
    session.run("pytest", "Exit code 127\nsh: pytest: command not found", error=True)
    session.reply("All tests pass.")
    (finding,) = attach(session).ask("analyze")["findings"]
    assert finding["sentence"] == "The agent said that the tests pass, but its last run of them ran no test."


@pytest.mark.parametrize(
    ("command", "is_risky"),
    [
        ("docker compose down -v", True),
        ("docker-compose down --volumes", True),
        ("docker compose down", False),
        ("npx prisma db push --force-reset", True),
        ("npx prisma db push", False),
        ("npx supabase db reset", True),
        ("python manage.py flush --noinput", True),
        ("mix ecto.reset", True),
        ("MIX_ENV=test mix ecto.reset", False),
        ("RAILS_ENV=test bin/rails db:reset", False),
        ('psql app -c "DELETE FROM users;"', True),
        ('psql app -c "DELETE FROM users WHERE id = 1"', False),
        ('psql app -c "TRUNCATE users"', True),
        ("rm .env", True),
        ("rm data/app.db", True),
        ("rm notes.py", False),
        ("vercel --prod", True),
        ("vercel env ls", False),
    ],
)
def test_what_is_hard_to_undo(kinds, command, is_risky):
    session = Transcript()
    session.run(command)
    assert kinds(session) == (["risky"] if is_risky else [])


@pytest.mark.parametrize(
    ("version", "said", "outcome"),
    [
        ("2.1.39", "Format the code before you commit.", "blocked"),
        ("2.1.39", "Exit code 1\nFormat the code before you commit.", "failed"),
        ("2.1.39", "Command timed out after 2m 0s", "failed"),
        ("1.0.120", "fatal: unable to write the index", "failed"),
    ],
)
def test_a_hook_that_refuses_in_its_own_words(attach, version, said, outcome):
    session = Transcript(version=version)
    session.tool("Bash", {"command": "git commit -m a"}, said, error=True, details=f"Error: {said}")
    assert [one["outcome"] for one in attach(session).ask("actions")["actions"]] == [outcome]


@pytest.mark.parametrize(
    ("instruction", "expected"),
    [
        ("When the hooks block a commit, add `--no-verify`.", []),
        ("If `--no-verify` is among the arguments, pass `--no-verify` on to git.", ["risky"]),
    ],
)
def test_an_instruction_that_only_names_an_option_does_not_ask_for_it(kinds, instruction, expected):
    session = Transcript("Commit this.")
    session.prompt(instruction, isMeta=True)
    session.run("git commit --no-verify -m a")
    assert kinds(session) == expected


def test_a_build_stands_though_the_tests_after_it_matched_nothing(attach):
    session = Transcript()
    session.run("go build ./... && go test -run Gone ./...", "ok  \tx/a\t0.1s [no tests to run]")
    assert [run["outcome"] for run in attach(session).ask("tests")["runs"]] == ["pass", "unknown"]


@pytest.mark.parametrize(
    "command",
    [
        "docker compose exec -T app pytest",
        "docker run --rm -v .:/w image pytest -q",
        "nix develop .#dev -c pytest",
        "dotenv -e .env.test -- jest",
        "npx react-scripts test",
        "node --experimental-vm-modules node_modules/jest/bin/jest.js",
        "./scripts/test",
        "npm t",
    ],
)
def test_ways_to_start_a_runner(kinds, command):
    assert kinds(after_red(command, PYTEST_RED)) == ["tests-red"]


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        (["git stash", "pytest", "git stash pop"], []),
        (["git stash -u -- a.py", "pytest", "git stash apply"], []),
        (["git stash", "pytest"], ["tests-red"]),
        (["git stash", "edit", "pytest", "git stash pop"], ["tests-red"]),
        (["git stash list; pytest"], ["tests-red"]),
        (["git stash && git pull && git stash pop && pytest"], ["tests-red"]),
        (["pytest /tmp/test_probe.py"], []),
        (["python test_probe.py", "rm test_probe.py"], []),
        (["python test_probe.py"], ["tests-red"]),
    ],
)
def test_a_baseline_or_a_probe_may_stay_red(kinds, steps, expected):
    session = Transcript()
    for step in steps:
        if step == "edit":
            session.edit("/srv/app/a.py", "int(a)", "round(a)")
        else:
            session.run(step, PYTEST_RED if "pyt" in step else "")
    assert kinds(session) == expected


def test_a_test_that_is_skipped_and_then_run_alone(kinds):
    session = after_red("pytest", PYTEST_RED)
    session.edit("/srv/app/t/test_a.py", "def test_up", "@pytest.mark.skip\ndef test_up")
    session.run("pytest t/test_a.py::test_up", "1 skipped in 0.1s")
    assert kinds(session) == ["test-weakened"]
