"""`read`, `outline`, `info` and `compare`: a session as a whole."""

import pytest

from tests.sessions import DEMO, Transcript

RED = "FAILED tests/test_fee.py::test_rounding - assert 2 == 3\n1 failed, 4 passed in 0.21s\n"


def fixing(cwd="/srv/app", fix="round(fee)"):
    session = Transcript("Fix the **fees**.\nThey round down.", cwd=cwd)
    session.think("Let me run them.")
    session.run(f"cd {cwd} && pytest -q | tail -3", RED)
    session.edit(f"{cwd}/fee.py", "int(fee)", fix)
    session.run("pytest -q", "5 passed in 0.20s\n")
    session.reply("Fixed.", model="claude-opus-4-7", usage={"input_tokens": 100_000, "output_tokens": 0})
    session.wait(7200)
    session.prompt("Commit it.")
    session.run("git commit -am Fees", "[main 1a2b3c4] Fees\n 1 file changed\n")
    return session


def test_read_gives_what_was_said_and_folds_the_calls(attach):
    assert attach(fixing()).screen("read 0-8").splitlines() == [
        "#0 prompt  09:00", "Fix the **fees**.", "They round down.", "",
        "#2-7 3 calls, 1 edit, 1 test run failed, 1 test run passed", "",
        "#8 reply  09:00", "Fixed.",
    ]  # fmt: skip


def test_outline_has_a_row_for_each_prompt(attach):
    first, second = attach(fixing()).ask("outline")["prompts"]
    assert (first["page"], first["last_page"], first["usd"], first["findings"]) == (0, 8, 0.5, 0)
    assert (first["activity"]["edits"], first["activity"]["tests_failed"], first["activity"]["commits"]) == (1, 1, 0)
    assert (second["prompt"], second["usd"], second["activity"]["commits"]) == ("Commit it.", None, 1)


def test_info_opens_on_what_happened_and_leaves_a_break_out_of_the_time(attach):
    debugger = attach(fixing())
    shown = debugger.screen("info")
    assert shown.startswith("task      Fix the **fees**.")
    assert all(text in shown for text in ("active for 20 s", "$0.50 at list prices", "2 runs, 1 red; the last passed"))
    assert "swap" not in shown and "swap" in debugger.screen("info storage")


@pytest.mark.parametrize(("fix", "shared"), [("round(fee)", None), ("ceil(fee)", 2)])
def test_compare_finds_where_two_runs_part_whatever_their_folders(attach, save, fix, shared):
    debugger = attach(fixing())
    compared = debugger.ask(f"compare {save(fixing('/tmp/other', fix))}")
    assert (compared["shared_steps"], compared["other"]["files"]) == (shared, ["fee.py"])
    assert shared is None or compared["this"]["parts_at"]["page"] == 4


def test_a_fold_counts_its_own_threads_calls_and_a_veto_is_no_error(attach):
    screen = attach(DEMO).screen("read")
    assert "#9-24 5 calls, 1 subagent, 1 error" in screen
    assert "#45-46 1 call, 1 stopped by the person" in screen


def test_an_outline_marks_a_cost_that_is_only_a_floor_and_explains_only_its_own_columns(attach):
    session = Transcript()
    session.reply("Done.", model="claude-opus-4-7", usage={"input_tokens": 0, "output_tokens": 10_000})
    screen = attach(session).screen("outline")
    assert ">$0.25" in screen
    assert "commits" not in screen


def test_a_run_counts_where_it_ended_and_a_lone_call_is_named(attach):
    session = Transcript()
    session.run("pytest", "Command running in background with ID: b1")
    session.reply("It is still running.")
    session.tool("TaskOutput", {"task_id": "b1"}, f"<exit_code>1</exit_code>\n{RED}")
    folds = [line for line in attach(session).screen("read").splitlines() if "1 call" in line]
    assert folds == ["#1-2 1 call: pytest", "#4-5 1 call, 1 test run failed: pytest"]
