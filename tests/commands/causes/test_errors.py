from cdbsh.analysis.findings.failures import open_failures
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
    assert answer["groups"][0]["outcome"] == "never ok"
