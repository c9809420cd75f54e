import json

import pytest

from cdbsh.core.events import About, Compacted, Rewind, Skipped, Usage
from cdbsh.core.pages import FileFact
from cdbsh.readers.terminal.pi import Pi
from tests.readers.reading import write

HEADER = {"type": "session", "id": "s", "cwd": "/p", "timestamp": "2026-03-01T09:00:00Z"}


def message(role, **fields):
    return {"type": "message", "message": {"role": role} | fields}


def prompt(name, parent):
    return message("user", content=name) | {"id": name, "parentId": parent}


def test_the_last_branch_stands_even_if_it_was_once_left(read):
    reading = read(HEADER, prompt("a", None), prompt("b", "a"), prompt("x", "a"), prompt("y", "x"), prompt("c", "b"))
    assert reading.order()[1:] == ["prompt"] * 4 + ["Rewind", "prompt"]
    assert reading.of(Rewind) == [Rewind(reading.first("x").id)]


def test_a_missing_parent_abandons_nothing(read):
    assert not read(HEADER, prompt("a", None), prompt("c", "lost")).of(Rewind)


@pytest.mark.parametrize("first_kept", [{"firstKeptEntryId": "b"}, {"firstKeptEntryIndex": 2}])
def test_a_compaction_names_what_it_kept(read, first_kept):
    compaction = {"type": "compaction", "summary": "so far", "tokensBefore": 900} | first_kept
    reading = read(HEADER, prompt("a", None), prompt("b", "a"), prompt("c", "b"), compaction)
    assert reading.of(Compacted) == [Compacted(tokens_before=900, kept=tuple(reading.first(n).id for n in "bc"))]
    assert reading.texts("summary") == ["so far"]


def test_commands_and_extensions_give_notes(read):
    reading = read(
        HEADER,
        message("bashExecution", command="ls", output="a", exitCode=0),
        {"type": "custom_message", "customType": "todo", "content": "seen"},
        {"type": "custom", "data": "state"},
        message("assistant", content=[], stopReason="error", errorMessage="overloaded"),
    )
    assert reading.texts("note") == ["$ ls\na", "seen", "overloaded"]


@pytest.mark.parametrize(
    ("shown", "facts"),
    [
        ("d\ne", (FileFact("/p/a", "read", first_line=4, total_lines=5),)),
        ("d\n\n[7 more lines in file. Use offset=5 to continue.]", ()),
    ],
)
def test_only_a_bare_read_gives_a_fact(read, shown, facts):
    call = {"type": "toolCall", "id": "c", "name": "read", "arguments": {"path": "a", "offset": 4}}
    reading = read(HEADER, message("assistant", content=[call]), message("toolResult", toolCallId="c", content=shown))
    assert reading.first(shown).facts == facts


def calling(name, **arguments):
    return message("assistant", content=[{"type": "toolCall", "id": "c", "name": name, "arguments": arguments}])


def test_the_system_prompt_outlasts_a_compaction(read):
    system = message("system", content="", sections={"rules": "Be brief", "gone": None}, toolsAdded=[{"name": "ls"}])
    reading = read(HEADER, system, message("user", content="a"), {"type": "compaction", "summary": "so far"})
    assert reading.of(Compacted)[0].kept == (reading.first("Be brief\n\nname: ls").id,)


def test_a_compaction_on_an_abandoned_branch_drops_nothing(read):
    compaction = {"type": "compaction", "summary": "so far", "id": "x", "parentId": "a"}
    assert not read(HEADER, prompt("a", None), compaction, prompt("b", "a")).of(Compacted)


def test_an_edit_of_the_context_trims_a_result(read):
    result = message("toolResult", toolCallId="c", content="long") | {"id": "r"}
    edit = {"type": "context_edit", "targetId": "r", "replacement": {"content": "short"}}
    reading = read(HEADER, calling("bash", command="ls"), result, edit)
    assert (reading.of(Compacted), reading.texts("note")) == ([Compacted(trigger="edited", trimmed=("c",))], ["short"])


def test_usage_has_its_cost_and_the_cache_s_lifetime(read):
    used = {"input": 1, "cacheWrite": 9, "cacheWrite1h": 9, "cost": {"total": 0.5}}
    answer = message("assistant", content="a", model="m", usage=used, responseId="r")
    own, warming = read(HEADER, answer, {"type": "usage", "usage": {"cacheRead": 9}}).of(Usage)
    assert (own.usd, own.hour_cache_write, own.response_id, own.aside) == (0.5, 9, "r", False)
    assert (warming.model, warming.aside) == ("m", True)


@pytest.mark.parametrize(
    ("output", "failed", "exit_code", "flag"),
    [
        ("no\n\nCommand exited with code 3", True, 3, ""),
        ("Command exited with code 3", False, 0, ""),
        ("so far\n\nCommand aborted", True, None, "interrupted"),
    ],
)
def test_how_a_command_ended(read, output, failed, exit_code, flag):
    result = message("toolResult", toolCallId="c", content=output, isError=failed)
    entry = read(HEADER, calling("bash", command="make"), result).first(output)
    assert (entry.error, entry.exit_code, entry.flag) == (failed, exit_code, flag)


def test_an_edit_s_patch_gives_hunks(read):
    result = message("toolResult", toolCallId="c", content="ok", details={"patch": "--- a\n@@ -7 +7 @@\n-x\n+y\n"})
    facts = read(HEADER, calling("edit", path="a"), result).first("ok").facts
    assert facts == (FileFact("/p/a", "hunk", text="y\n", old="x\n", first_line=7),)


def test_attached_files_are_not_the_prompt(read):
    reading = read(HEADER, message("user", content='<file name="/p/a">\nits text\n</file>\nFix it'))
    assert (reading.texts("prompt"), reading.entries("note")[0].tool) == (["Fix it"], "attachment")


def test_the_output_of_a_headless_run_gives_each_message_once(read):
    asked = {"role": "user", "content": "a", "timestamp": 1777629600000}
    events = [{"type": kind, "message": asked} for kind in ("message_start", "message_end", "turn_end")]
    compacted = {"type": "compaction_end", "reason": "threshold", "result": {"summary": "so far"}}
    reading = read(HEADER, {"type": "agent_start"}, *events, {"type": "compaction_start"}, compacted)
    assert (reading.texts("prompt"), reading.first("a").time, reading.of(Skipped)) == (["a"], 1777629600, [])
    assert (reading.of(Compacted), reading.texts("summary")) == ([Compacted(trigger="threshold")], ["so far"])


def test_a_fork_names_its_base(read):
    fork = HEADER | {"parentSession": "/s/2026-03-01T09-00-00-000Z_base_1.jsonl"}
    assert read(fork, prompt("a", None)).of(About)[0].forked_from == "base_1"


def test_sessions_that_were_moved_are_found(scratch_home, tmp_path, monkeypatch):
    write(scratch_home / ".pi/agent/settings.json", {"sessionDir": "~/kept"})
    monkeypatch.setenv("PI_CODING_AGENT_SESSION_DIR", str(tmp_path))
    paths = {write(scratch_home / "kept/a.jsonl"), write(tmp_path / "b.jsonl")}
    assert set(Pi().history()) == paths


def test_a_script_s_calls_were_not_seen_and_their_output_is_no_file(attach):
    calls = [
        {"id": "c/1", "name": "write", "arguments": {"path": "a", "content": "new\n"}, "status": "ok"},
        {"id": "c/2", "name": "bash", "arguments": {"command": "cat a"}, "status": "ok"},
        {"id": "c/3", "name": "bash", "arguments": {"command": "false"}, "status": "error", "error": "no rule"},
    ]
    result = message("toolResult", toolCallId="c", content="done", nestedCalls={"calls": calls})
    debugger = attach("\n".join(map(json.dumps, [HEADER, calling("codemode", code="..."), result])).encode())
    assert [page.unseen for page in debugger.image.pages] == [False, *[True] * 6, False]
    assert [debugger.image.label(page) for page in debugger.image.pages if page.error] == ["false"]
    assert debugger.ask("file a")["text"] == "new\n"
