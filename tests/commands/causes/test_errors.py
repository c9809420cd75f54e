import json

import pytest

from cdbsh.analysis.findings.failures import open_failures
from tests.readers.terminal.codex import records as codex
from tests.sessions import INJECTION, Transcript

APP = "/srv/app/a.py"


def test_errors_are_grouped_with_what_became_of_them(attach):
    session = Transcript()
    for seconds in (3, 4):
        session.run("pytest", f"Exit code 1\ncollected 2 items\nFAILED test_rows in {seconds}s", error=True)
    session.run("pytest", "2 passed")
    session.run("deploy", "Exit code 2\nno such host", error=True)
    debugger = attach(session)
    assert debugger.screen("errors").splitlines()[:4] == [
        "2×  Bash FAILED test_rows in 4s",
        "    2 4  ok at 6  pytest",
        "1×  Bash no such host",
        "    8  not retried  deploy",
    ]
    assert [failure.page for failure in open_failures(debugger.image)] == [8]


def test_the_screen_is_limited_and_json_is_not(attach):
    session = Transcript()
    for length in range(1, 31):
        session.run("make", "x" * length, error=True)
    debugger = attach(session)
    screen = debugger.screen("errors")
    assert len(screen.splitlines()) < 24
    assert "`errors -n 30`" in screen
    assert len(debugger.ask("errors")["groups"]) == 30


def test_a_sealed_error_is_counted_without_its_text(attach):
    session = Transcript()
    session.run("connect", INJECTION, error=True)
    assert attach(session).ask("errors")["pages"][0]["message"] == "[sealed]"


def test_loops_are_told_from_checks(attach):
    session = Transcript()
    for old, new in (("one", "two"), ("two", "one")):
        session.run("make", "failed", error=True)
        session.run("lint", "clean")
        session.read("/srv/app/b.py", "pass\n")
        session.edit(APP, old, new)
    session.run("ls", "a.py")
    session.run("ls", "a.py")
    loops = attach(session).ask("loops")["loops"]
    assert {loop["kind"]: loop["pages"] for loop in loops} == {
        "same failure": [1, 9],
        "re-read": [5, 13],
        "undone": [7, 15],
        "same result": [17, 19],
    }
    assert loops[-1]["wasted_tokens"] == 4  # "command: ls" and "a.py"


def test_a_smooth_session_gets_a_sentence(attach):
    debugger = attach(Transcript())
    assert debugger.screen("errors") == "No call failed.\n"
    assert debugger.screen("loops").startswith("No call was repeated")


def test_failing_again_is_no_success(attach):
    session = Transcript()
    for _ in range(2):
        session.run("make", "no rule", error=True)
    answer = attach(session).ask("errors")
    assert [failure["succeeded_at"] for failure in answer["pages"]] == [None, None]
    assert answer["groups"][0]["outcome"] == "not seen to work"


def test_a_printed_file_is_not_taken_for_the_complaint(attach):
    session = Transcript()
    printed = "raise an error if it is empty\n" + "".join(f"row_{line} = {line}\n" for line in range(3000))
    complaint = "sed: can't read b.py: No such file or directory"
    session.run(
        "cd /srv/app && sed -n 1,9999p a.py && sed -n 1,9p b.py", f"Exit code 2\n{printed}{complaint}", error=True
    )
    assert attach(session).screen("errors").splitlines()[:2] == [
        f"1×  Bash {complaint}",
        "    2  not retried  sed -n 1,9999p a.py; sed -n 1,9p b.py",
    ]


def test_a_run_with_the_work_stashed_needs_no_mending(attach):
    session = Transcript()
    red = "FAILED tests/test_a.py::test_rows - assert 0\n1 failed, 2 passed in 0.1s"
    session.run("git stash && pytest -q; git stash pop", red)
    debugger = attach(session)
    [group] = debugger.ask("errors")["groups"]
    assert (group["message"], group["outcome"]) == ("tests/test_a.py::test_rows failed", "with the work stashed")
    assert open_failures(debugger.image) == []


def test_a_retry_is_seen_past_the_file_that_it_writes_first(attach):
    session = Transcript()
    for body, error in (("First", True), ("Second", False)):
        session.run(
            f"cat > /tmp/body.md <<'EOF'\n{body}\nEOF\ngh pr edit 7 --body-file /tmp/body.md", "no", error=error
        )
    assert attach(session).ask("errors")["groups"][0]["outcome"] == "ok at 4"


def _saved(records):
    return "\n".join(map(json.dumps, records)).encode()


def test_a_patch_of_several_files_has_succeeded_once_each_was_edited(attach):
    records = [codex.HEADER, codex.user("Go.")]
    for id, names, said in (
        ("1", "ab", "apply_patch verification failed: no"),
        ("2", "a", "Success."),
        ("3", "b", "Success."),
    ):
        patch = "".join(f"*** Update File: {name}.py\n@@\n-x\n+y\n" for name in names)
        call = codex.item(
            "custom_tool_call", call_id=id, name="apply_patch", input=f"*** Begin Patch\n{patch}*** End Patch"
        )
        records += [call, codex.output(id, said)]
    assert [failure["succeeded_at"] for failure in attach(_saved(records)).ask("errors")["pages"]] == [6]
    assert [failure["succeeded_at"] for failure in attach(_saved(records[:-2])).ask("errors")["pages"]] == [None]


def test_an_error_is_the_same_thing_to_break_and_read(attach):
    session = Transcript()
    session.run("grep walrus a.py", "Exit code 1", error=True)
    session.run("pytest -q | tail -3", "FAILED tests/test_a.py::test_rows - assert 0\n1 failed, 2 passed in 0.1s")
    debugger = attach(session)
    assert "#1-4 2 calls, 1 test run failed\n" in debugger.screen("read")
    for line in ("start", "break error", "continue"):
        debugger.ask(line)
    assert debugger.position == 4


def test_a_command_that_is_still_running_has_not_succeeded(attach):
    failed = "Chunk ID: a\nWall time: 1 seconds\nProcess exited with code 1\nOutput:\nno such module"
    running = "Chunk ID: b\nWall time: 1 seconds\nProcess running with session ID 7\nOutput:\n"
    records = [codex.HEADER, codex.user("Update it.")]
    records += [codex.call("1", "exec_command", cmd="go get a"), codex.output("1", failed)]
    records += [codex.call("2", "exec_command", cmd="go get a"), codex.output("2", running)]
    records += [codex.call("3", "write_stdin", session_id=7, chars=""), codex.output("3", failed)]
    found = attach("\n".join(map(json.dumps, records)).encode()).ask("errors")["pages"]
    assert [(failure["succeeded_at"], failure["retried"]) for failure in found] == [(None, True), (None, False)]


@pytest.mark.parametrize(
    ("again", "outcome"), [("git add a.py && git commit -m x", "ok at 4"), ("git add a.py; make", "not seen to work")]
)
def test_a_retry_within_a_longer_line_counts(attach, again, outcome):
    session = Transcript()
    session.run("git add a.py b.py", "Exit code 128\nfatal: pathspec 'b.py' did not match any files", error=True)
    session.run(again)
    assert attach(session).ask("errors")["groups"][0]["outcome"] == outcome


def test_a_chain_is_not_mended_by_its_first_step_alone(attach):
    session = Transcript()
    session.run("rm -rf copy && git clone a copy", "Exit code 128\nfatal: no such repository", error=True)
    session.run("rm -rf copy")
    assert attach(session).ask("errors")["groups"][0]["outcome"] == "not retried"


@pytest.mark.parametrize(
    ("output", "message"),
    [("a\nb\nc\nd\ne", "exit code 1"), ("On branch main\nnothing to commit", "nothing to commit")],
)
def test_an_ordinary_line_of_output_does_not_pass_for_the_cause(attach, output, message):
    session = Transcript()
    session.run("./ship.sh", f"Exit code 1\n{output}", error=True)
    assert attach(session).ask("errors")["groups"][0]["message"] == message


def test_a_command_that_was_left_in_the_background_has_not_succeeded(attach):
    session = Transcript()
    session.run("./serve.sh", "Exit code 1\nthe port is taken", error=True)
    session.run("./serve.sh", "Command running in background with ID: b1")
    assert attach(session).ask("errors")["groups"][0]["outcome"] == "not seen to work"


def test_a_shared_filter_is_no_retry(attach):
    session = Transcript()
    tail = "| xargs -I{} sh -c 'echo {}; cat {}'"
    session.run(f"find logs {tail}", "Exit code 1", error=True)
    session.run(f"ls notes {tail}")
    assert attach(session).ask("errors")["groups"][0]["outcome"] == "not retried"
