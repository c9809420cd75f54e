from cdbsh.core.events import About, Compacted, Rewind, Spawn, Usage
from cdbsh.readers.terminal.qwen import Qwen
from tests.readers.reading import Reading, write


def record(uuid, kind, *parts, parent=None, **fields):
    message = {"message": {"parts": [{"text": part} if isinstance(part, str) else part for part in parts]}}
    return {"uuid": uuid, "parentUuid": parent, "sessionId": "s", "type": kind} | (message if parts else {}) | fields


def answer(**response):
    return {"functionResponse": {"id": "c", "name": "edit", "response": response}}


EDIT = {"functionCall": {"id": "c", "name": "edit", "args": {"file_path": "/a", "old_string": "1", "new_string": "2"}}}


def test_only_the_person_prompts(read):
    reading = read(
        record("a", "user", "See @a", "\n--- Content from referenced files ---", "1"),
        record("b", "user", "A job fired", subtype="cron"),
        record("c", "user", "Go on", provenance="goal_runtime"),
        record("d", "user", "And hurry", subtype="mid_turn_user_message"),
    )
    assert reading.texts("prompt") == ["See @a", "And hurry"]
    assert [note.tool for note in reading.entries("note")] == ["attachment", "cron", "goal_runtime"]


def test_a_rewind_goes_back_to_its_parent(read):
    story = [record("a", "user", "One"), record("b", "assistant", "Yes"), record("c", "user", "Two")]
    rewind = record("e", "system", parent="b", subtype="rewind", systemPayload={})
    assert read(*story, record("d", "user", "Three"), rewind).of(Rewind) == [Rewind("c")]


def test_a_compression_and_a_title(read):
    payload = {"info": {"originalTokenCount": 900}, "compressedHistory": [{"parts": [{"text": "So far"}]}]}
    reading = read(
        record("a", "system", subtype="chat_compression", systemPayload=payload),
        record("b", "system", subtype="custom_title", systemPayload={"customTitle": "Tea"}),
    )
    assert (reading.of(Compacted), reading.texts("summary")) == ([Compacted(tokens_before=900)], ["So far"])
    assert reading.of(About)[-1].title == "Tea"


def test_a_file_that_was_cut_short_is_not_taken_for_the_whole(read):
    display = {"originalContent": "0", "originalContentTruncated": True, "fileDiff": "@@ -9,1 +9,1 @@\n-1\n+2\n"}
    result = record("b", "tool_result", answer(output="ok"), toolCallResult={"resultDisplay": display})
    (fact,) = read(record("a", "assistant", EDIT), result).first("ok").facts
    assert (fact.verb, fact.first_line, fact.old, fact.text) == ("hunk", 9, "1\n", "2\n")


def test_a_refusal(read):
    refused = answer(error="[Operation Cancelled] Reason: User did not allow tool call")
    (result,) = read(record("a", "tool_result", refused, toolCallResult={"status": "cancelled"})).entries("result")
    assert (result.error, result.flag) == (True, "rejected")


def test_a_rules_refusal(read):
    refused = answer(error='Qwen Code requires permission to use "edit", but that permission was declined.')
    assert [result.flag for result in read(record("a", "tool_result", refused)).entries("result")] == ["blocked"]


def test_thoughts_count_once_in_the_output(read):
    used = {"promptTokenCount": 100, "candidatesTokenCount": 10, "thoughtsTokenCount": 4}
    replies = [record(str(n), "assistant", "Yes", usageMetadata=used | {"totalTokenCount": n}) for n in (110, 114)]
    assert [usage.output for usage in read(*replies).of(Usage)] == [10, 14]


def test_subagents_are_found_in_place_and_beside_a_copy(tmp_path, monkeypatch):
    for main, folder in (("projects/p/chats/s.jsonl", "projects/p/subagents/s"), ("copy/s.jsonl", "copy")):
        write(tmp_path / folder / "agent-x.jsonl", record("b", "user", "Count", isSidechain=True, agentId="x"))
        write(tmp_path / folder / "agent-x.meta.json", {"parentSessionId": "s", "toolUseId": "c"})
        reading = Reading(write(tmp_path / main, record("a", "user", "Go")))
        assert (reading.of(Spawn), reading.first("Count").thread) == ([Spawn("x", "c", apart=True)], "x")
    monkeypatch.setenv("QWEN_HOME", str(tmp_path))
    assert list(Qwen().history()) == [tmp_path / "projects/p/chats/s.jsonl"]
