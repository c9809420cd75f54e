"""Claude Code's usage, in sessions and in the streams that `claude -p` prints."""

import json
from collections import Counter

import pytest

from tests.readers.reading import Reading, write
from tests.sessions import Transcript


def outputs(image):
    by_thread = Counter()
    for turn in image.turns:
        by_thread[turn.thread, turn.model] += turn.output
    return +by_thread


def test_a_turn_that_only_reads_the_cache_keeps_its_lifetime(attach):
    session = Transcript()
    session.reply(
        "One", id="m1", usage={"cache_creation_input_tokens": 9, "cache_creation": {"ephemeral_1h_input_tokens": 9}}
    )
    session.reply("Two", id="m2", usage={"cache_read_input_tokens": 9})
    turns = attach(session).image.turns
    assert [(turn.response_id, turn.hour_cache_write, turn.cache_seconds) for turn in turns] == [
        ("m1", 9, 3600),
        ("m2", 0, 3600),
    ]


def test_an_advisor_is_paid_for_and_does_not_swell_the_window(attach):
    own = {"type": "message", "input_tokens": 500, "output_tokens": 10}
    advice = {"type": "advisor_message", "model": "model-b", "input_tokens": 600, "output_tokens": 70}
    session = Transcript()
    session.reply("Agreed.", usage={"input_tokens": 1000, "output_tokens": 20, "iterations": [own, advice, own]})
    image = attach(session).image
    assert outputs(image) == {("main", "model-a"): 20, ("advisor", "model-b"): 70}
    assert [turn.window for turn in image.turns if not turn.aside] == [500]


@pytest.mark.parametrize(("last_input", "total"), [(50, 300), (70, 305)], ids=["begun", "missing"])
def test_a_subagents_last_response_is_in_its_parents_result(attach, last_input, total):
    session = Transcript()
    call = session.call("Agent", {"prompt": "Count."})
    agent = Transcript("Count.", isSidechain=True, agentId="a1")
    agent.reply("Counting.")
    session.records += agent.records
    session.result(call, "Nine.")
    used = {"input_tokens": last_input, "output_tokens": 300}
    session.records[-1]["toolUseResult"] = {"agentId": "a1", "totalToolUseCount": 0, "usage": used}
    assert outputs(attach(session).image)["a1", "model-a"] == total


def streamed(kind, parent=None, **fields):
    return {"type": kind, "session_id": "s", "parent_tool_use_id": parent} | fields


def reply(message_id, block, parent=None):
    message = {"id": message_id, "model": "m", "content": [block], "usage": {"input_tokens": 5, "output_tokens": 1}}
    return streamed("assistant", parent, message=message)


def result(name, output, **fields):
    return streamed("result", uuid=name, num_turns=1, usage={"input_tokens": 5, "output_tokens": output}, **fields)


INIT = streamed("system", subtype="init", cwd="/p", tools=[])
TEXT = {"type": "text", "text": "Done."}


@pytest.mark.parametrize("as_array", [False, True], ids=["stream", "action"])
def test_a_stream(attach, as_array):
    records = [
        INIT,
        *(streamed("system", subtype="thinking_tokens") for _ in range(20)),
        reply("m1", {"type": "tool_use", "id": "t", "name": "Agent", "input": {"prompt": "Count."}}),
        reply("m2", TEXT, parent="t"),
        streamed("rate_limit_event"),
        streamed("system", subtype="compact_boundary", compact_metadata={"pre_tokens": 900}),
        result("r", 80, subtype="error_max_turns", total_cost_usd=0.5),
    ]
    debugger = attach((json.dumps(records) if as_array else "\n".join(map(json.dumps, records))).encode())
    image = debugger.image
    assert (image.id, image.cwd, debugger.ask("info")["skipped"]) == ("s", "/p", {})
    assert outputs(image) == {("main", "m"): 80, ("t", "m"): 1}
    assert sum(turn.usd for turn in image.turns) == 0.5
    assert [(thread.call, one.tokens_before) for thread in image.threads for one in image.compactions] == [(0, 900)]
    assert [image.text(page) for page in image.pages if page.error] == ["error_max_turns"]


@pytest.mark.parametrize("by_model", [True, False])
def test_running_totals_count_once(attach, by_model):
    def total(number):
        used = {"inputTokens": 5 * number, "outputTokens": 100 * number, "costUSD": 0.25 * number}
        models = {"modelUsage": {"m[1m]": used}} if by_model else {}
        return result(f"r{number}", 80, total_cost_usd=0.25 * number, **models)

    records = [INIT, reply("m1", TEXT), total(1), reply("m2", TEXT), total(2)]
    image = attach("\n".join(map(json.dumps, records)).encode()).image
    assert outputs(image) == {("main", "m"): 160} | ({("overhead", "m"): 40} if by_model else {})
    assert sum(turn.usd for turn in image.turns) == 0.5


def test_a_lone_result_is_a_reply(attach):
    debugger = attach(json.dumps(result("r", 80, result="Done.")).encode())
    assert (debugger.ask("x 0")["text"], debugger.ask("info")["output_tokens"]) == ("Done.", 80)


def test_a_stream_keeps_no_folder_that_happens_to_share_its_name(tmp_path):
    write(tmp_path / "build/private.json", {})
    reading = Reading(write(tmp_path / "build.jsonl", {"type": "keep_alive"}, INIT, result("r", 80, result="Done.")))
    assert (list(reading.transcript.sources), reading.texts("reply")) == (["build.jsonl"], ["Done."])
