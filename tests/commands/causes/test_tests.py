import pytest

from tests.sessions import Transcript

RED = "FAILED t/test_a.py::test_up - assert 1\n1 failed, 2 passed in 0.1s"
GO_OK = "ok  \tx/a\t0.1s\nok  \tx/b\t0.1s"


@pytest.mark.parametrize(
    ("command", "output", "error", "expected"),
    [
        ("pytest | tail -5", RED, False, ["test fail"]),
        ("cat pytest.log", RED, False, []),
        ("make check | tail", RED, False, ["lint unknown", "test fail"]),
        ("make test", "", False, ["test pass"]),
        ("make test | tail", "", False, ["test unknown"]),
        ("set -o pipefail; make test | tail", "", False, ["test pass"]),
        ("make test || true", "", False, ["test unknown"]),
        ("make test 2>&1 | tail -1", "make: *** [test] Error 1", False, ["test fail"]),
        ("cd a && make test", "Exit code 2\nboom", True, ["test fail"]),
        ("./prepare && make test", "Exit code 2\nboom", True, ["test unknown"]),
        ("pytest", "Exit code 127\nsh: pytest: command not found", True, ["test unknown"]),
        ("ruff check && pytest", "Exit code 1\nFound 1 error.", True, ["lint fail", "test unknown"]),
        ("go test ./... | head -2", GO_OK, False, ["test unknown"]),
        ("go test ./... | head -20", GO_OK, False, ["test pass"]),
        ("npm run lint 2>&1 | tail", "> eslint .", False, ["lint pass"]),
        ("npm run lint 2>&1 | grep mine", "", False, ["lint unknown"]),
    ],
)
def test_outcomes(attach, command, output, error, expected):
    session = Transcript()
    session.run(command, output, error=error)
    assert [f"{run['kind']} {run['outcome']}" for run in attach(session).ask("tests")["runs"]] == expected


def test_only_what_no_later_run_took_in_is_left_red(attach):
    session = Transcript()
    session.run("pytest", "FAILED t/test_a.py::test_up\nFAILED t/test_b.py::test_down\n2 failed in 0.1s")
    session.run("pytest t/test_a.py", "1 passed in 0.1s")
    debugger = attach(session)
    assert [run["failing"] for run in debugger.ask("tests")["still_red"]] == [["t/test_b.py::test_down"]]
    assert debugger.screen("tests").splitlines()[-1] == "Left red at 2: test_down"


def test_a_run_with_the_work_stashed_says_nothing_of_the_work(attach):
    session = Transcript()
    session.run("git stash && pytest; git stash pop", RED)
    assert attach(session).ask("tests")["still_red"] == []


def test_errors_has_a_piped_red_run_and_its_reworded_success(attach):
    session = Transcript()
    session.run("pytest -q | tail", RED)
    session.run("git push", "Exit code 1\nfatal: no upstream", error=True)
    session.run("git push -u origin a 2>&1")
    session.run("cd /srv/app && uv run pytest t", "3 passed in 0.1s")
    assert [(one["page"], one["succeeded_at"]) for one in attach(session).ask("errors")["pages"]] == [(2, 8), (4, 6)]


def test_errors_leaves_out_a_search_that_found_nothing(attach):
    session = Transcript()
    session.run("cd a && rg old", "Exit code 1", error=True)
    session.run("cd b && rg old", "Exit code 1\ncd: no such file or directory: b", error=True)
    debugger = attach(session)
    assert [group["pages"] for group in debugger.ask("errors")["groups"]] == [[4]]
    assert "1 search that found nothing" in " ".join(debugger.screen("errors").split())


def test_actions_have_their_own_outcomes(attach):
    session = Transcript()
    session.run("git commit -m a && git push", "Exit code 1\n[main 1a2b3c4] a\nerror: failed to push refs", error=True)
    session.run("rm a; ls")
    session.write("/srv/other/a.txt", "a")
    debugger = attach(session)
    assert [(one["page"], one["risk"], one["outcome"]) for one in debugger.ask("actions")["actions"]] == [
        (1, "commit", "done"),
        (1, "push", "failed"),
        (3, "delete", "unknown"),
        (5, "outside-write", "done"),
    ]
    assert "[main 1a2b3c4] a" in debugger.screen("actions")
    assert len(debugger.ask("actions -r push -r delete")["actions"]) == 2


@pytest.mark.parametrize(("again", "left_red"), [("git commit -m a", 0), ("git commit --no-verify -m a", 1)])
def test_a_hook_that_lets_a_commit_through_has_passed(attach, again, left_red):
    session = Transcript()
    session.run("git commit -m a", f"Exit code 1\n{RED}", error=True)
    session.run(again, "[main 1a2b3c4] a")
    assert len(attach(session).ask("tests")["still_red"]) == left_red


def test_a_command_is_followed_through_its_polls(attach):
    session = Transcript()
    started = "Command running in background with ID: b1"
    session.tool("Bash", {"command": "pytest", "run_in_background": True}, started, details={"backgroundTaskId": "b1"})
    assert [run["outcome"] for run in attach(session).ask("tests")["runs"]] == ["unknown"]
    session.tool("BashOutput", {"bash_id": "b1"}, f"<exit_code>1</exit_code>\n{RED}")
    assert [(run["page"], run["outcome"]) for run in attach(session).ask("tests")["runs"]] == [(4, "fail")]


@pytest.mark.parametrize(
    ("command", "output", "outcome"),
    [
        ("go build ./... 2>&1 | head -20", "", "pass"),
        ("go test ./... | tail", "# app/rows [app/rows.test]\nrows/a_test.go:7:6: undefined: errors", "fail"),
        ("npm run build | tail", "> Build error occurred", "fail"),
        ("npm run check | tail -3", "npm error command sh -c tsc\n\n> web@1.0.0 check", "fail"),
        ("pytest --cov | tail", "FAIL Required test coverage of 99% not reached.\n5 passed in 0.1s", "fail"),
        ("mix credo | tail", "9 mods/funs, found 1 warning.", "fail"),
    ],
)
def test_outcomes_behind_a_pipe(attach, command, output, outcome):
    session = Transcript()
    session.run(command, output)
    assert [run["outcome"] for run in attach(session).ask("tests")["runs"]] == [outcome]


def test_a_program_that_bun_runs_is_no_task(attach):
    session = Transcript()
    session.run("bun src/cli.ts validate plan.yaml")
    assert attach(session).ask("tests")["runs"] == []
