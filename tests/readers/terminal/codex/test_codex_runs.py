import json

import pytest

from cdbsh.core.pages import UNKNOWN_FOLDER, FileFact
from cdbsh.readers.common.tools.outcomes import DID_RUN
from tests.readers.terminal.codex.records import HEADER, call, event, output, patched, printed, ran, script

UPDATE = {"type": "update", "unified_diff": "@@ -4,2 +4,2 @@\n one\n-two\n+TWO\n"}
PATCH = "*** Begin Patch\n*** Update File: a\n@@\n-old\n+new\n*** End Patch"


def header(status):
    return f"Chunk ID: 1\nWall time: 1 seconds\nProcess {status}\nOutput:\n"


def outcomes(reading):
    return [(result.error, result.exit_code) for result in reading.entries("result")]


def commands(reading):
    return [(entry.command, entry.flag) for entry in reading.entries("call")]


def test_a_script_has_the_commands_and_the_outcome_that_were_recorded(read):
    looping = script("c", "for (const cmd of all) text((await tools.exec_command({cmd})).output)")
    reading = read(HEADER, looping, ran("make", 0), ran("make test", 2), ran("ls", 0), printed("c"))
    assert commands(reading) == [("make\nmake test\nls", "")]
    assert outcomes(reading) == [(True, 2)]
    assert reading.order() == ["About", "call", "result"]


def test_scripts_that_run_side_by_side_get_their_own_commands(read):
    calls = [script(name, f'await tools.exec_command({{cmd: "make {name}"}})') for name in "ab"]
    reading = read(HEADER, *calls, ran("make b", 1), ran("make a", 0), printed("a"), printed("b"))
    assert outcomes(reading) == [(False, 0), (True, 1)]


def test_a_script_that_patches_and_runs_is_an_edit_with_a_command(read):
    reading = read(HEADER, script("c", "work()"), patched({"/p/a": UPDATE}), ran("make", 2), printed("c"))
    (edit,), (result,) = reading.entries("call"), reading.entries("result")
    assert (edit.action, edit.paths, edit.command) == ("edit", ("/p/a",), "make")
    assert edit.facts == (FileFact("/p/a", "edit", "one\nTWO\n", "one\ntwo\n"),)
    assert result.error and result.facts == (FileFact("/p/a", "hunk", "one\nTWO\n", "one\ntwo\n", first_line=4),)


def test_two_patches_to_one_file_give_no_hunks(read):
    added = patched({"/p/a": {"type": "add", "content": "one\ntwo\n"}})
    reading = read(HEADER, script("c", "work()"), added, patched({"/p/a": UPDATE}), printed("c"))
    assert [fact.verb for fact in reading.entries("call")[0].facts] == ["write", "edit"]
    assert reading.entries("result")[0].facts == (FileFact("/p/a", "before"),)


def test_a_patch_that_failed_changed_nothing(read):
    reading = read(HEADER, script("c", "work()"), patched({"/p/a": UPDATE}, "failed"), printed("c"))
    assert outcomes(reading) == [(True, None)]
    assert not any(entry.facts for entry in reading.entries("call") + reading.entries("result"))


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        ("const patch = %s;\ntext(await tools.apply_patch(patch));\n", 1),
        ("const r = await tools.apply_patch(%s); text(r);", 1),
        ("if (ok) await tools.apply_patch(%s);", 0),
        ("const p = %s; await tools.apply_patch(p.replace('a', 'b'));", 0),
    ],
)
def test_with_no_record_only_a_lone_patch_is_replayed(read, text, facts):
    (edit,) = read(HEADER, script("c", text % json.dumps(PATCH)), printed("c")).entries("call")
    assert (edit.action, edit.paths, len(edit.facts)) == ("edit", ("/p/a",), facts)


def test_a_script_of_other_tools_runs_no_command(read):
    (entry,) = read(HEADER, script("c", 'await tools.mcp__db__ask({command: "drop"})')).entries("call")
    assert (entry.action, entry.label, entry.command) == ("", "mcp__db__ask", "")


def test_a_slow_command_fails_in_the_call_that_waits_for_it(read):
    reading = read(
        *(HEADER, call("a", "exec_command", cmd="make"), output("a", header("running with session ID 7"))),
        *(call("b", "write_stdin", session_id=7, chars=""), output("b", header("running with session ID 7"))),
        event("exec_command_end", call_id="a", process_id="7", exit_code=2),
        *(call("c", "write_stdin", session_id=7, chars=""), output("c", header("exited with code 2"))),
    )
    assert commands(reading) == [("make", ""), ("make", "poll"), ("make", "poll")]
    assert outcomes(reading) == [(False, None), (False, None), (True, 2)]


def test_a_command_that_ends_during_another_script_is_not_blamed_on_it(read):
    reading = read(
        *(HEADER, script("a", 'tools.exec_command({cmd: "make"})'), printed("a", '{"session_id":7}')),
        *(script("b", "tools.exec_command({cmd: 'ls'})"), ran("make", 2, process_id="7"), ran("ls", 0), printed("b")),
        *(script("c", "tools.write_stdin({session_id: 7})"), printed("c")),
    )
    assert commands(reading) == [("make", ""), ("ls", ""), ("make", "poll")]
    assert outcomes(reading) == [(False, None), (False, 0), (True, 2)]


def test_a_command_of_an_earlier_turn_is_not_blamed_on_this_one(read):
    killed = ran("sleep 30", 137)
    killed["payload"]["turn_id"] = "one"
    reading = read(HEADER, event("task_started", turn_id="two"), script("c", "work()"), killed, printed("c"))
    assert outcomes(reading) == [(False, None)]


def test_what_a_script_printed_starts_after_the_preamble(read):
    blocks = [{"text": "Script completed\nWall time 0.1 seconds\nOutput:\n"}, {"text": "one\n"}]
    (result,) = read(HEADER, output("c", blocks)).entries("result")
    assert result.text[result.preamble :] == "one\n"


def test_a_slow_script_goes_on_in_the_call_that_waits_for_it(read):
    reading = read(
        *(HEADER, script("a", 'tools.exec_command({cmd: "make"})'), printed("a", status="running with cell ID 4")),
        *(call("b", "wait", cell_id="4"), ran("make", 2), printed("b")),
    )
    assert commands(reading) == [("make", ""), ("make", "poll")]
    assert outcomes(reading) == [(False, None), (True, 2)]


def test_what_a_slow_script_does_between_calls_shows_in_the_next_wait(read):
    reading = read(
        *(HEADER, script("a", "work()"), printed("a", status="running with cell ID 4")),
        *(patched({"/p/a": UPDATE}), ran("make", 2), call("b", "wait", cell_id="4"), printed("b")),
    )
    assert outcomes(reading) == [(False, None), (True, 2)]
    assert reading.entries("call")[1].paths == ("/p/a",)


@pytest.mark.parametrize(
    ("records", "flag"),
    [
        ([output("c", "patch rejected by user")], "rejected"),
        ([output("c", 'exec_command failed for `ls`: CreateProcess { "Rejected("rejected by user")" }')], "rejected"),
        ([ran("ls", -1, status="declined"), printed("c", "Script error: rejected by user", "failed")], "rejected"),
        ([output("c", "Wall time: 2.5 seconds\naborted by user")], "interrupted"),
        ([output("c", "patch rejected: writing outside of the project")], "blocked"),
        ([output("c", "collab spawn failed: agent thread limit reached")], ""),
    ],
)
def test_a_call_that_was_stopped_says_by_whom(read, records, flag):
    (result,) = read(HEADER, script("c", "work()"), *records).entries("result")
    assert (result.error, result.flag) == (True, flag)


HOOK_SAID = "Command blocked by PreToolUse hook: not here"


@pytest.mark.parametrize(
    ("said", "flag"),
    [
        (HOOK_SAID, "blocked"),
        ('exec_command failed: CreateProcess { message: "Rejected(`rm a` rejected: policy forbids it)" }', "blocked"),
        ("patch rejected: writing outside of the project; rejected by user approval settings", "blocked"),
        ('exec_command failed: CreateProcess { message: "Rejected(rejected by user)" }', "rejected"),
    ],
)
def test_a_refusal_is_the_persons_or_a_rules(read, said, flag):
    (result,) = read(HEADER, call("c", "exec_command", cmd="rm a"), output("c", said)).entries("result")
    assert (result.error, result.flag) == (True, flag)


@pytest.mark.parametrize(("before", "flag"), [([], "blocked"), ([ran("make", 0)], "")])
def test_a_script_is_blocked_only_if_none_of_it_ran(read, before, flag):
    ending = printed("c", f"\nScript error:\n{HOOK_SAID}", "failed")
    assert read(HEADER, script("c", "work()"), *before, ending).entries("result")[0].flag == flag


@pytest.mark.parametrize("exit_code", [0, 1])
def test_a_result_that_our_hook_changed_ends_as_its_command_did(read, exit_code):
    ending = printed("c", f"\nScript error:\n{DID_RUN}\nmasked", "failed")
    assert outcomes(read(HEADER, script("c", "work()"), ran("make", exit_code), ending)) == [(exit_code > 0, exit_code)]


def test_a_script_has_the_folder_that_was_recorded(read):
    here, there = ran("make", 0, cwd="file:///p/my%20app"), ran("ls", 0, cwd="/q")
    reading = read(HEADER, script("a", "work()"), here, printed("a"), script("b", "work()"), here, there, printed("b"))
    assert [entry.folder for entry in reading.entries("call")] == ["/p/my app", UNKNOWN_FOLDER]
