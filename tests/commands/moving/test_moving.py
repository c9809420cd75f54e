import pytest

from cdbsh.core.errors import CdbshError
from tests.sessions import Transcript, fake_secret, poisoned


@pytest.fixture
def debugger(attach):
    """Pages: 1 fails, 3 starts a subagent (4 to 7) that answers at 8, 9 is a prompt, 10 writes, 12 is a summary."""
    session = Transcript()
    session.run("make", "no rule", error=True)
    task = session.call("Task", {"description": "Survey", "prompt": "List the targets."})
    helper = Transcript("List the targets.", isSidechain=True, agentId="helper")
    helper.run("cat Makefile", "all: walrus")
    helper.reply("There is one target.")
    session.records += helper.records
    session.result(task, "There is one target.")
    session.prompt("Write it down.")
    session.write("/srv/app/notes.md", "One target.\n")
    session.compact("We took notes.")
    return attach(session)


def visits(debugger, *lines):
    return [debugger.ask(line)["page"] for line in lines]


def test_next_and_prev_keep_to_the_thread_and_pass_over_results(debugger):
    assert visits(debugger, "f", "start", "n", "n", "n", "prev 2", "next 99") == [12, 0, 1, 3, 9, 1, 12]
    with pytest.raises(CdbshError, match="`start`"):
        debugger.ask("next")


def test_up_and_down_go_by_prompts(debugger):
    assert visits(debugger, "up", "up", "down") == [9, 0, 9]


def test_step_enters_a_subagent_and_finish_leaves_it(debugger):
    assert visits(debugger, "frame 1", "s", "s", "s", "finish") == [1, 3, 4, 5, 8]
    with pytest.raises(CdbshError, match="main thread"):
        debugger.ask("finish")


def test_list_marks_the_current_step_and_reads_on(debugger):
    debugger.ask("frame 1")
    assert debugger.screen("list -n 2").splitlines() == [
        "    0  prompt  Make the importer handle empty rows.",
        "=>  1  Bash    make",
        "    2          [error] no rule",
    ]
    assert [step.about.page for step in debugger.again().result.steps] == [3, 9]


@pytest.mark.parametrize(
    ("line", "page"),
    [("b error", 2), ("b task", 3), ("b wal+rus", 6), ("b -i WALRUS", 6), ("b compaction", 12), ("watch notes.md", 10)],
)
def test_continue_stops_at_a_breakpoint(debugger, line, page):
    debugger.ask(line)
    assert visits(debugger, "start", "c") == [0, page]


def test_breakpoints_are_met_backwards_too_until_they_are_deleted(debugger):
    for line in ("break error", "break 7", "break prompt", "delete 3"):
        debugger.ask(line)
    assert "`reverse-continue`" in debugger.screen("continue")
    assert visits(debugger, "rc", "rc") == [7, 2]
    assert [row["what"] for row in debugger.ask("info breakpoints")["breakpoints"]] == ["an error", "page 7"]
    debugger.ask("d")
    with pytest.raises(CdbshError, match="no breakpoint"):
        debugger.ask("c")


def test_threads_have_their_task_cost_and_answer(debugger):
    answer = debugger.ask("info threads")
    helper = answer["threads"][1]
    assert [helper[name] for name in ("call", "task", "pages", "input_tokens", "answer_page")] == [
        3,
        "Survey",
        4,
        100,
        7,
    ]
    assert answer["answers"]["helper"] == "There is one target."


def test_a_sealed_page_is_stopped_at_but_neither_shown_nor_matched(attach):
    debugger = attach(poisoned(fake_secret()))
    assert "[sealed: " in debugger.screen("frame 6")
    assert fake_secret() not in debugger.screen("frame 2") + debugger.screen("list")
    for line in ("start", f"break heron|{fake_secret()[:8]}"):
        debugger.ask(line)
    assert "No breakpoint" in debugger.screen("continue")
