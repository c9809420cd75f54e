import json

from cdbsh.core.events import Compacted, Entry, Rewind, Spawn, Usage
from cdbsh.readers.harnesses.openhands import OpenHands
from tests.readers.reading import write
from tests.readers.storing import readings

STATE = {"id": "s", "workspace": {"working_dir": "/p"}, "stats": {}}


def said(text, parent=None, role="user"):
    content = [{"type": "text", "text": text}]
    fields = {"source": "user" if role == "user" else "agent", "llm_message": {"role": role, "content": content}}
    return {"id": text, "parent_id": parent, "kind": "MessageEvent", **fields}


def acted(call_id, tool, **action):
    return {"id": call_id, "kind": "ActionEvent", "tool_name": tool, "tool_call_id": call_id, "action": action}


def conversation(folder, *events, **state):
    write(folder / "base_state.json", STATE | state)
    for number, event in enumerate(events, 99_999):  # where the numbers get another digit
        write(folder / f"events/event-{number}-x.json").write_text(json.dumps(event, indent=1))
    return folder / "base_state.json"


def test_a_folder_is_a_session_with_its_subagents_and_without_its_secrets(scratch_home, tmp_path):
    folder = scratch_home / ".openhands/conversations/abc"
    secrets = {"agent": {"llm": {"api_key": "hush"}}, "secret_registry": {"x": "hush"}}
    store = conversation(folder, said("Go"), acted("c", "task", prompt="Count"), **secrets)
    child = conversation(folder / "subagents/def", said("Count"), id="child")
    assert OpenHands().stores() == [store] and not OpenHands().sessions_in(child)
    reading = readings(OpenHands(), store, tmp_path)["abc"]
    threads = [(entry.thread, entry.kind) for entry in reading.of(Entry)]
    assert threads == [("main", "prompt"), ("main", "call"), ("child", "prompt")]
    assert reading.of(Spawn)[-1] == Spawn("child", "c")
    assert "hush" not in reading.transcript.path.read_text()


def test_the_stamp_follows_the_folder(tmp_path):
    store = conversation(tmp_path, said("Go"))
    before = OpenHands().sessions_in(store)
    assert OpenHands().sessions_in(tmp_path) == before
    conversation(tmp_path / "subagents/def", said("Count"))
    assert OpenHands().sessions_in(store) != before


def test_an_event_with_an_earlier_parent_abandons_what_came_between(read):
    reading = read(STATE, said("a"), said("b", "a"), said("c", "b"), said("d", "a"), said("e", "d"))
    assert reading.of(Rewind) == [Rewind("b")]


def test_a_condensation_keeps_what_it_does_not_forget_and_its_cost_is_aside(read):
    metrics = {"token_usages": [{"prompt_tokens": 7, "response_id": "r"}], "costs": [{"cost": 0.5}]}
    condensed = {"id": "x", "kind": "Condensation", "forgotten_event_ids": ["b"], "summary": "So far"}
    reading = read(STATE | {"stats": {"usage_to_metrics": {"condenser": metrics}}}, said("a"), said("b"), condensed)
    assert (reading.of(Compacted), reading.texts("summary")) == ([Compacted(kept=("a",))], ["So far"])
    assert [(usage.input, usage.usd, usage.aside) for usage in reading.of(Usage)] == [(7, 0.5, True)]


def test_a_subagents_usage_counts_once(read):
    stats = {"stats": {"usage_to_metrics": {"task": {"token_usages": [{"prompt_tokens": 7, "response_id": "r"}]}}}}
    answer = said("Nine", role="assistant") | {"llm_response_id": "r"}
    reading = read(STATE | stats, said("Go"), STATE | stats | {"id": "child"}, answer)
    assert [(usage.thread, usage.aside) for usage in reading.of(Usage)] == [("child", False)]


def test_the_persons_reason_for_a_refusal_is_a_prompt(read):
    refused = {"id": "r", "kind": "UserRejectObservation", "tool_call_id": "c", "rejection_reason": "Not that file"}
    reading = read(STATE, acted("c", "terminal", command="rm a"), refused, refused | {"rejection_source": "hook"})
    assert [result.flag for result in reading.entries("result")] == ["rejected", "blocked"]
    assert reading.texts("prompt") == ["Not that file"]


def test_an_empty_command_waits_for_the_last(read):
    reading = read(STATE, acted("a", "terminal", command="make"), acted("b", "terminal", command=""))
    assert [(call.command, call.flag) for call in reading.entries("call")] == [("make", ""), ("make", "poll")]
