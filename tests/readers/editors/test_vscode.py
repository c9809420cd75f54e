import json

from cdbsh.core.events import About, Entry, Rewind
from cdbsh.readers.editors.vscode import VSCode
from tests.readers.reading import Reading, write


def chat(*requests):
    return {"version": 3, "sessionId": "s", "creationDate": 1, "requests": list(requests)}


def request(text, *response, **metadata):
    return {"requestId": text, "message": {"text": text}, "response": response, "result": {"metadata": metadata}}


def calling(tool, text, *shown, **arguments):
    rounds = [{"toolCalls": [{"id": "c__vscode-1", "name": tool, "arguments": json.dumps(arguments)}]}]
    return request("Go", *shown, toolCallRounds=rounds, toolCallResults={"c__vscode-1": {"content": [{"value": text}]}})


def test_chats_are_found_with_their_project(scratch_home):
    workspace = scratch_home / ".config/Code/User/workspaceStorage/abc"
    write(workspace / "workspace.json", {"folder": "file:///c%3A/my%20tea"})
    write(workspace / "chatSessions/s.json", chat())
    log = write(workspace / "chatSessions/s.jsonl", {"kind": 0, "v": chat(request("Go"))})
    assert list(VSCode().history()) == [log]
    assert Reading(log).of(About)[0].cwd == "c:/my tea"


def test_requests_that_a_change_took_away_are_rewound(read):
    replaced = {"kind": 2, "k": ["requests"], "i": 1, "v": [request("c")]}
    reading = read({"kind": 0, "v": chat(request("a"), request("b"))}, replaced)
    assert reading.order()[1:] == ["prompt", "prompt", "Rewind", "prompt"]
    assert reading.of(Rewind) == [Rewind(reading.first("b").id)]


def test_a_cancelled_response_is_read_as_it_was_shown(read):
    terminal = {"commandLine": {"original": "make"}, "terminalCommandOutput": {"text": "no"}}
    shown = {"kind": "toolInvocationSerialized", "toolId": "run_in_terminal", "toolCallId": "c"}
    parts = {"value": "See "}, {"kind": "inlineReference", "name": "a.py"}, shown | {"toolSpecificData": terminal}
    reading = read(chat(request("Go", *parts) | {"modelState": {"value": 2}}))
    assert reading.order()[1:] == ["prompt", "reply", "call", "result", "note"]
    assert (reading.texts("reply"), reading.entries("call")[0].command) == (["See a.py"], "make")
    assert reading.entries("note")[0].flag == "interrupted"


def test_the_prompt_is_not_repeated_in_what_the_editor_added(read):
    rendered = [{"type": 1, "text": "<context>Monday</context>\n<userRequest>\nGo\n</userRequest>\n"}, {"type": 3}]
    reading = read(chat(request("Go", renderedUserMessage=rendered)))
    assert [entry.text for entry in reading.of(Entry)] == ["<context>Monday</context>", "Go"]


def test_a_summary_follows_the_round_that_it_names(read):
    first = request("a", toolCallRounds=[{"id": "r", "response": "one"}])
    reading = read(chat(first, request("b", summaries=[{"toolCallRoundId": "r", "text": "So far"}])))
    assert reading.order()[1:] == ["prompt", "reply", "Compacted", "summary", "prompt"]


def test_several_replacements_are_one_edit(read):
    edits = [{"filePath": f"/p/{name}", "oldString": "x", "newString": "y"} for name in "ab"]
    (call,) = read(chat(calling("multi_replace_string_in_file", "", replacements=edits))).entries("call")
    assert (call.action, call.paths, len(call.facts)) == ("edit", ("/p/a", "/p/b"), 2)


def test_failures_and_refusals(read):
    skipped = {"kind": "toolInvocationSerialized", "toolCallId": "c", "isConfirmed": {"type": 5}}
    requests = [
        calling("apply_patch", "Applying patch failed with error: no such lines"),
        calling("read_file", "Applying patch failed, says this file") | {"requestId": "2"},
        calling("run_in_terminal", "Skipped", skipped, command="rm a") | {"requestId": "3"},
    ]
    outcomes = [(result.error, result.flag) for result in read(chat(*requests)).entries("result")]
    assert outcomes == [(True, ""), (False, ""), (True, "rejected")]
