import pytest

from cdbsh.core.events import About, Compacted, Spawn
from cdbsh.readers.editors.cline import Cline
from tests.readers.reading import Reading, write


def session(*messages, **fields):
    return {"version": 1, "agent": "lead", "sessionId": "s", "messages": list(messages)} | fields


def said(role, text, **fields):
    return {"id": text, "role": role, "content": [{"type": "text", "text": text}]} | fields


def step(tool, arguments, content):
    return (
        {"role": "assistant", "content": [{"type": "tool_use", "id": "c", "name": tool, "input": arguments}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c", "content": content}]},
    )


def test_one_failed_command_fails_the_call(read):
    fine = {"query": "true", "result": "ok", "success": True}
    broken = {"query": "make", "result": "", "error": "Command exited with code 2", "success": False}
    (result,) = read(session(*step("run_commands", {"commands": ["true", "make"]}, [fine, broken]))).entries("result")
    assert (result.error, result.exit_code) == (True, 2)
    assert result.text == "query: true\nok\nquery: make\nCommand exited with code 2"


def test_the_harness_is_not_the_person(read):
    reading = read(
        session(
            said("user", '<user_input mode="act">Go</user_input>'),
            said("user", "Keep working.", metadata={"userRunSpan": 0}),
            said("assistant", "Overloaded", metadata={"displayOnly": True, "displayRole": "error"}),
        )
    )
    assert (reading.texts("prompt"), reading.texts("reply")) == (["Go"], [])
    assert [note.error for note in reading.entries("note")] == [False, True]


def test_what_lies_beside_the_session(read, tmp_path):
    spawning = step("spawn_agent", {"task": "Count"}, "Nine")
    summary = said("user", "So far", metadata={"kind": "compaction_summary"})
    write(tmp_path / "s.json", {"cwd": "/p", "metadata": {"title": "Tea"}})
    write(tmp_path / "s.compaction.json", {"source_message_count": 4, "messages": [summary, said("assistant", "Yes")]})
    write(tmp_path / "x.messages.json", session(said("user", "Count"), agent="subagent", sessionId="s__x"))
    write(tmp_path / "other.messages.json", session(said("user", "Private"), sessionId="other"))
    reading = read(session(said("user", "Go"), *spawning, said("assistant", "Yes"), said("user", "More")))
    assert reading.of(About) == [About(id="s", cwd="/p", title="Tea")]
    assert reading.order()[4:8] == ["reply", "Compacted", "summary", "prompt"]
    assert (reading.of(Compacted), reading.of(Spawn)) == ([Compacted(kept=("Yes",))], [Spawn("x", "c", apart=True)])
    assert "other.messages.json" not in reading.transcript.sources


@pytest.mark.parametrize(
    ("variable", "below"),
    [("CLINE_DIR", "data/sessions"), ("CLINE_DATA_DIR", "sessions"), ("CLINE_SESSION_DATA_DIR", "")],
)
def test_history_is_found(variable, below, tmp_path, monkeypatch):
    monkeypatch.setenv(variable, str(tmp_path))
    main = write(tmp_path / below / "s/s.messages.json", session(said("user", "Go")))
    write(main.with_name("x.messages.json"))
    assert [Reading(path).format for path in Cline().history()] == ["cline"]
