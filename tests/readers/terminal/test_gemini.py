from hashlib import sha256

import pytest

from cdbsh.core.events import About, Compacted, Rewind, Spawn
from cdbsh.core.pages import FileFact
from cdbsh.readers.common.tools.outcomes import DID_RUN
from cdbsh.readers.terminal.gemini import Gemini
from tests.readers.reading import Reading, write

HEADER = {"sessionId": "s", "projectHash": sha256(b"/p/q").hexdigest()}


def user(name, *parts):
    return {"id": name, "type": "user", "content": list(parts) or name}


def response(call_id, output):
    return {"functionResponse": {"id": call_id, "response": {"output": output}}}


def tool(call_id, *parts, **fields):
    return {"id": call_id, "name": "read_file", "args": {"file_path": "/p/q/a"}, "result": list(parts)} | fields


def model(name, *calls):
    return {"id": name, "type": "gemini", "content": name, "toolCalls": list(calls), "tokens": {"input": 70}}


@pytest.mark.parametrize("change", [lambda it: {"$set": {"messages": [it]}}, lambda it: {"$patch": {"updates": [it]}}])
def test_masking_does_not_replace_a_result(read, change):
    masked = change(model("m", tool("c", response("c", "<tool_output_masked>"))))
    reading = read(HEADER, model("m", tool("c", response("c", "whole"))), masked, masked)
    assert reading.texts("result") == ["whole"]
    assert reading.of(Compacted) == [Compacted(trigger="masked", tokens_before=70, trimmed=("c",))]


def test_a_rewrite_that_drops_turns_is_a_compaction(read):
    notice, summary = {"id": "i", "type": "info", "content": "hi"}, "<state_snapshot>so far</state_snapshot>"
    reading = read(
        *(HEADER, notice, user("a"), model("m"), user("b"), {"$set": {"messages": [user("a"), model("m"), user("b")]}}),
        {"$set": {"messages": [user("z", {"text": summary}), user("b")]}},
    )
    assert reading.order()[1:] == ["note", "prompt", "Usage", "reply", "prompt", "Compacted", "summary"]
    assert reading.of(Compacted)[0].kept == ("b",)


def test_responses_that_are_logged_again_count_once(read):
    both = response("c", "one"), {"inlineData": {"data": "AAAA"}}, response("d", "two")
    reading = read(
        HEADER, model("m", tool("c", *both), tool("d", *both), tool("e")), user("u", *both, response("e", "3"))
    )
    results = [(result.call_id, result.text, result.pictures) for result in reading.entries("result")]
    assert results == [("c", "one", ("AAAA",)), ("d", "two", ()), ("e", "3", ())]
    assert not reading.entries("prompt") and not reading.of(Compacted)


@pytest.mark.parametrize(("target", "first_gone"), [("b", "b"), ("unknown", "a")])
def test_a_rewind_keeps_what_it_abandons(read, target, first_gone):
    reading = read(HEADER, user("a"), user("b"), {"$rewindTo": target}, user("c"))
    assert (reading.texts("prompt"), reading.of(Rewind)) == (["a", "b", "c"], [Rewind(first_gone)])


def test_reads_say_which_lines_they_show(read):
    header = (
        "\nIMPORTANT: The file content has been truncated.\nStatus: Showing lines 4-5 of 9 total lines.\n"
        "Action: read on.\n\n--- FILE CONTENT (truncated) ---\n"
    )
    outputs = {"c": header + "d\ne", "d": "a\nb", "e": header + "long... [truncated]"}
    reading = read(HEADER, model("m", *(tool(name, response(name, text)) for name, text in outputs.items())))
    ranged, whole, cut = reading.entries("result")
    assert ranged.text[ranged.preamble :] == "d\ne"
    assert ranged.facts == (FileFact("/p/q/a", "read", first_line=4, total_lines=9),)
    assert (whole.facts[0].total_lines, cut.facts) == (2, ())
    assert reading.of(About)[0].cwd == "/p/q"


def test_two_calls_with_one_id_keep_their_own_results(read):
    other = tool("c", response("c", "two"), args={"file_path": "b"})
    reading = read(HEADER, model("m", tool("c", response("c", "one"))), model("n", other))
    assert reading.texts("result") == ["one", "two"] and not reading.of(Compacted)


def test_attached_files_are_not_the_prompt(read):
    parts = [{"text": text} for text in ("see @a", "\n--- Content from referenced files ---", "the file")]
    reading = read(HEADER, user("u", *parts))
    assert (reading.texts("prompt"), reading.entries("note")[0].tool) == (["see @a"], "attachment")


def test_a_subagent_is_a_thread(read, tmp_path):
    write(tmp_path / "s/child.jsonl", HEADER | {"sessionId": "child"}, user("task"))
    reading = read(HEADER, model("m", tool("c", name="invoke_agent", agentId="child")))
    assert (reading.of(Spawn), reading.first("task").thread) == ([Spawn("child", "c", apart=True)], "child")


def shell(call_id, output, **fields):
    return tool(call_id, response(call_id, output), name="run_shell_command", args={"command": "make"}, **fields)


def wrapped(text):
    return f"<untrusted_context>\n{text}\n</untrusted_context>"


@pytest.mark.parametrize(
    ("output", "error", "exit_code", "flag"),
    [
        (wrapped("Output: no\nExit Code: 2\nProcess Group PGID: 7"), True, 2, ""),
        (wrapped("Output: Exit Code: 1\nExit Code: 1\nall well\nProcess Group PGID: 7"), False, 0, ""),
        (wrapped("Output: (empty)\nSignal: 9\nProcess Group PGID: 7"), True, None, ""),
        ("Output: ok\nExit Code: 0\nSignal: (none)\nBackground PIDs: (none)\nProcess Group PGID: 7", False, 0, ""),
        (wrapped("Command was automatically cancelled because it exceeded the timeout"), True, None, ""),
        (wrapped("Command was cancelled by user before it could complete."), True, None, "interrupted"),
        ("[Operation Cancelled] Reason: User denied execution.", True, None, "rejected"),
    ],
)
def test_how_a_command_ended(read, output, error, exit_code, flag):
    result = read(HEADER, model("m", shell("c", output))).first(output)
    assert (result.error, result.exit_code, result.flag) == (error, exit_code, flag)


def test_the_wrapper_is_a_preamble(read):
    (result,) = read(HEADER, model("m", shell("c", wrapped("Output: no rule")))).entries("result")
    assert result.text[result.preamble :].startswith("no rule")


@pytest.mark.parametrize("patched", [True, False])
def test_what_a_compression_copies_under_new_ids_counts_once(read, patched):
    before = user("a"), model("m"), user("b"), model("n", shell("c", "ok"))
    after = [
        user("s", {"text": "<state_snapshot>so far</state_snapshot>"}),
        {"id": "ack", "type": "gemini", "content": [{"text": "Got it."}]},
        user("b2", {"text": "b"}),
        {"id": "n2", "type": "gemini", "content": [{"text": "n"}, {"functionCall": {"id": "c"}}]},
    ]
    rewrite = [*after, {"$patch": {"removeIds": list("ambn")}}] if patched else [{"$set": {"messages": after}}]
    reading = read(HEADER, *before, *rewrite, {"$rewindTo": "b2"})
    assert reading.order()[-4:] == ["Compacted", "summary", "note", "Rewind"]
    assert (reading.texts("prompt"), reading.texts("reply")) == (["a", "b"], ["m", "n"])
    assert (set(reading.of(Compacted)[0].kept), reading.of(Rewind)) == ({"b", "n"}, [Rewind("b")])


def test_the_project_folder_is_noted_beside_the_chats(tmp_path):
    path = write(tmp_path / "shop/chats/session-1.jsonl", HEADER, user("a"))
    (tmp_path / "shop/.project_root").write_text("/p/shop/.gemini/worktrees/fix")
    (about,) = Reading(path).of(About)
    assert (about.cwd, about.project) == ("/p/shop/.gemini/worktrees/fix", "/p/shop")


def test_a_session_from_the_sandbox_belongs_to_the_project_of_its_name(tmp_path):
    path = write(tmp_path / ".cache/.gemini/tmp/shop/chats/session-1.jsonl", HEADER, user("a"))
    write(tmp_path / ".gemini/tmp/shop/.project_root").write_text("/p/shop")
    (about,) = Reading(path).of(About)
    assert (about.cwd, about.project) == ("", "/p/shop")


def test_sessions_from_the_sandbox_are_found(scratch_home):
    path = write(scratch_home / ".cache/.gemini/tmp/shop/chats/session-1.jsonl")
    assert list(Gemini().history()) == [path]


def test_an_old_qwen_file_is_not_half_read():
    assert not Gemini().recognises([HEADER | {"messages": [user("a"), {"id": "m", "type": "qwen", "content": "hi"}]}])


def test_a_command_s_template_is_not_the_prompt(read):
    reading = read(HEADER, user("u", {"text": "Brew with care: tea"}) | {"displayContent": [{"text": "/brew tea"}]})
    assert (reading.texts("prompt"), reading.texts("note")) == (["/brew tea"], ["Brew with care: tea"])


@pytest.mark.parametrize(
    ("said", "error", "flag"),
    [
        ("Tool execution blocked: not here", True, "blocked"),
        ("Tool execution denied by policy.", True, "blocked"),
        (f"{DID_RUN}\nOutput: masked\nProcess Group PGID: 7", False, ""),
        (f"{DID_RUN}\nOutput: masked\nExit Code: 1\nProcess Group PGID: 7", True, ""),
    ],
)
def test_an_error_may_be_a_hooks_doing(read, said, error, flag):
    result = read(HEADER, model("m", shell("c", said) | {"status": "error"})).first(said)
    assert (result.error, result.flag) == (error, flag)
