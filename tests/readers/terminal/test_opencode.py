import pytest

from cdbsh.core.events import About, Compacted, Rewind, Usage
from cdbsh.core.pages import FileFact


def export(*messages, **info):
    return {"info": {"id": "ses_1", "directory": "/p"} | info, "messages": list(messages)}


def message(number, role, *parts, **info):
    return {"info": {"id": f"m{number}", "role": role, "time": {"created": number}} | info, "parts": list(parts)}


def text(words, **flags):
    return {"type": "text", "text": words} | flags


def tool(call_id, status, name="write", **state):
    state = {"status": status, "input": {"filePath": "a", "content": ""}} | state
    return {"type": "tool", "tool": name, "callID": call_id, "state": state}


def test_only_finished_calls_have_results_and_they_follow_the_step(read):
    picture = {"type": "file", "mime": "image/png", "url": "data:image/png;base64,AAAA"}
    done = tool("a", "completed", output="ok", attachments=[picture], metadata={"exists": False})
    reading = read(export(message(1, "assistant", done, tool("b", "error", error="no"), tool("c", "running"))))
    assert reading.order()[1:] == ["call", "call", "call", "result", "result"]
    assert (reading.first("ok").pictures, reading.first("ok").facts) == (("AAAA",), (FileFact("/p/a", "before"),))
    assert reading.first("no").error


def test_each_step_has_its_usage(read):
    first, second = ({"type": "step-finish", "tokens": {"input": n, "output": 2, "reasoning": 1}} for n in (10, 20))
    reading = read(export(message(1, "assistant", text("a"), first, text("b"), second, tokens=second["tokens"])))
    assert [(usage.input, usage.output) for usage in reading.of(Usage)] == [(10, 3), (20, 3)]


def test_a_compaction_and_a_pruned_result(read):
    pruned = tool("a", "completed", output="ok", time={"compacted": 1.5})
    reading = read(
        export(
            message(1, "assistant", pruned, tokens={"input": 90}),
            message(2, "user", {"type": "compaction", "auto": True}, summary={"diffs": []}),
            message(3, "assistant", text("so far"), summary=True),
        )
    )
    assert reading.of(Compacted) == [Compacted("main", "pruned", 90, ("a",)), Compacted("main", "auto", 90)]
    assert reading.texts("summary") == ["so far"]


def test_what_the_person_did_not_type_or_took_back(read):
    asked = message(1, "user", text("fix"), text("file", synthetic=True), text("hint", ignored=True))
    reading = read(export(asked, revert={"messageID": "m1"}, title="New session - 2026"))
    assert reading.texts("prompt") == ["fix"]
    assert [note.unseen for note in reading.entries("note")] == [False, True]
    assert (reading.of(Rewind), reading.of(About)) == ([Rewind("m1")], [About("ses_1", "/p")])


def test_a_read_says_which_lines_it_shows(read):
    shown = tool("a", "completed", "read", output="<content>\n4: d\n\n(Showing lines 4-4 of 9. Use offset=5)")
    (result,) = read(export(message(1, "assistant", shown))).entries("result")
    assert result.facts == (FileFact("/p/a", "read", first_line=4, total_lines=9),)


@pytest.mark.parametrize(
    ("name", "state", "exit_code", "flag"),
    [
        ("bash", {"output": "no", "metadata": {"exit": 3}}, 3, ""),
        ("invalid", {"output": "The arguments are invalid"}, None, ""),
        ("bash", {"output": "<metadata>\nUser aborted the command\n</metadata>"}, None, "interrupted"),
        ("bash", {"output": "terminated command after exceeding timeout 5 ms\n</bash_metadata>"}, None, ""),
    ],
)
def test_a_completed_call_may_have_failed(read, name, state, exit_code, flag):
    (result,) = read(export(message(1, "assistant", tool("a", "completed", name, **state)))).entries("result")
    assert (result.error, result.exit_code, result.flag) == (True, exit_code, flag)


def test_the_words_of_a_refusal_are_a_prompt(read):
    said = "The user rejected permission to use this specific tool call with the following feedback: use make"
    reading = read(export(message(1, "assistant", tool("a", "error", error=said))))
    assert (reading.first(said).flag, reading.texts("prompt")) == ("rejected", ["use make"])


def test_a_rules_refusal(read):
    said = "The user has specified a rule which prevents you from using this specific tool call. Here are some"
    assert read(export(message(1, "assistant", tool("a", "error", error=said)))).first(said).flag == "blocked"


def test_a_stop_is_no_api_error(read):
    stopped = message(1, "assistant", error={"name": "MessageAbortedError", "data": {"message": "Aborted"}})
    (note,) = read(export(stopped)).entries("note")
    assert (note.flag, note.error) == ("interrupted", False)


def test_a_fork_s_copy_of_a_response_has_the_same_id(read):
    original = message(5, "assistant", text("a"), tokens={"input": 9}, cost=0.5)
    copy = {"info": original["info"] | {"id": "new"}, "parts": original["parts"]}
    later = message(6, "assistant", text("a"), tokens={"input": 9}, cost=0)
    first, second, third = read(export(original, copy, later)).of(Usage)
    assert first.response_id == second.response_id != third.response_id
    assert (first.usd, third.usd) == (0.5, None)


def test_the_output_of_a_headless_run(read):
    def event(number, part):
        return {"type": "any", "sessionID": "ses_1", "timestamp": number, "part": part | {"messageID": f"m{number}"}}

    reading = read(
        event(1, tool("a", "completed", "bash", output="no", metadata={"exit": 1})),
        event(1, {"type": "step-finish", "tokens": {"input": 9}}),
        event(2, text("so far")),
        event(3, text("Continue", synthetic=True, metadata={"compaction_continue": True})),
        {"type": "error", "sessionID": "ses_1", "error": {"name": "APIError", "data": {"message": "overloaded"}}},
    )
    assert reading.order() == ["About", "Usage", "call", "result", "Compacted", "summary", "note", "note"]
    assert reading.first("no").error and reading.first("overloaded").error
