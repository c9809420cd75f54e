import json
import struct
import zipfile

import pytest
import zstandard

from cdbsh.core.errors import CdbshError
from cdbsh.core.events import About, Compacted, Entry, Spawn, Usage
from cdbsh.readers.harnesses.inspect_ai import InspectAI
from tests.readers.storing import readings

HEADER = {"version": 2, "status": "success", "eval": {"task": "tea", "eval_id": "e", "model_args": {"key": "hush"}}}


def message(role, text, **fields):
    return {"id": text, "role": role, "content": text, **fields}


def sample(*events, messages=(), **fields):
    return {"id": 1, "epoch": 1, "input": "", "target": "", "messages": list(messages), "events": events} | fields


def exported(*events, **fields):
    return {"eval": {}, "sample": sample(*events, **fields)}


def asked(request, response, **fields):
    output = {"choices": [{"message": response}], "usage": {"input_tokens": 9, "total_cost": 0.5}}
    return {"event": "model", "input": request, "output": output, **fields}


TASK = message("user", "Count", source="input")
CALLING = message("assistant", "Asking", tool_calls=[{"id": "c", "function": "helper", "arguments": {}}])


def save_zip(path, members):
    """With each member in two frames of zstd, which `zipfile` can neither write nor read."""
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            data = json.dumps(content).encode()
            archive.writestr(name, zstandard.compress(data[:9]) + zstandard.compress(data[9:]))
    data, position = bytearray(path.read_bytes()), 0
    for content in members.values():
        position = data.index(b"PK\1\2", position + 1)
        struct.pack_into("<H", data, position + 10, 93)
        struct.pack_into("<I", data, position + 24, len(json.dumps(content)))
    path.write_bytes(data)


def save_deflated(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, json.dumps(content))


def save_json(path, members):
    path.write_text(json.dumps(HEADER | {"samples": list(members.values())[1:]}, indent=2))


@pytest.mark.parametrize(("name", "save"), [("a.eval", save_zip), ("a.eval", save_deflated), ("a.json", save_json)])
def test_each_sample_is_a_session_without_the_models_arguments(tmp_path, name, save):
    samples = {f"samples/1_epoch_{n}.json": sample(messages=[TASK], epoch=n) for n in (1, 2)}
    save(tmp_path / name, {"_journal/start.json": HEADER} | samples)
    found = readings(InspectAI(), tmp_path / name, tmp_path)
    assert {key: reading.of(About) for key, reading in found.items()} == {
        "1_epoch_1": [About(id="e-1-1", title="tea, sample 1")],
        "1_epoch_2": [About(id="e-1-2", title="tea, sample 1, epoch 2")],
    }
    assert "hush" not in found["1_epoch_1"].transcript.path.read_text()


def test_a_cut_log_is_a_clear_error(tmp_path):
    (tmp_path / "a.eval").write_bytes(b"PK\3\4 and no more")
    with pytest.raises(CdbshError, match="damaged, or still being written"):
        InspectAI().sessions_in(tmp_path / "a.eval")


def test_an_agent_inside_a_tool_and_a_grader_are_threads(read):
    reading = read(
        exported(
            asked([TASK], CALLING),
            {"event": "span_begin", "id": "tool", "type": "tool"},
            {"event": "tool", "id": "c", "result": "Nine"},
            {"event": "span_begin", "id": "agent", "type": "agent", "parent_id": "tool"},
            asked([message("user", "Zebras?")], message("assistant", "Nine"), span_id="agent"),
            {"event": "span_begin", "id": "all", "type": "scorers"},
            {"event": "span_begin", "id": "grader", "type": "scorer", "parent_id": "all"},
            asked([message("user", "Right?")], message("assistant", "Yes"), span_id="grader"),
        )
    )
    assert [(entry.thread, entry.kind) for entry in reading.of(Entry)][3:] == [
        *[("tool", "prompt"), ("tool", "reply"), ("main", "result"), ("grader", "prompt"), ("grader", "reply")]
    ]
    assert reading.of(Spawn) == [Spawn("tool", "c"), Spawn("grader")]
    assert [usage.usd for usage in reading.of(Usage)] == [0.5] * 3


def test_a_compaction_keeps_what_the_next_request_holds(read):
    summary, nudge = message("user", "So far", metadata={"summary": True}), message("user", "Go on")
    reading = read(
        exported(
            asked([TASK], message("assistant", "One")),
            {"event": "compaction", "tokens_before": 70},
            asked([TASK, summary, nudge], message("assistant", "Two"), cache="read"),
        )
    )
    assert reading.order()[1:] == ["prompt", "Usage", "reply", "Compacted", "summary", "note", "reply"]
    assert reading.of(Compacted) == [Compacted(tokens_before=70, kept=("Count", "So far", "Go on"))]


def test_a_hand_off_is_answered_in_its_own_thread_and_edited_copies_are_left_out(read):
    handed = message("tool", "Transferred", tool_call_id="c")
    reading = read(
        exported(
            asked([TASK], CALLING),
            {"event": "span_begin", "id": "other", "type": "handoff"},
            asked([TASK, CALLING | {"id": "copy"}, handed], message("assistant", "Nine"), span_id="other"),
            messages=[TASK, message("assistant", "Nine, as it was edited")],
        )
    )
    steps = [(entry.thread, entry.text) for entry in reading.of(Entry) if entry.kind in ("reply", "result")]
    assert steps == [("main", "Asking"), ("main", "Transferred"), ("other", "Nine")]


def test_failures(read):
    refused = message("tool", "", tool_call_id="c", error={"type": "approval", "message": "Not allowed"})
    failing = asked([TASK, CALLING, refused], message("assistant", ""), error="over quota")
    reading = read(exported(asked([TASK], CALLING), failing, error={"message": "over quota"}))
    failures = [(entry.text, entry.flag) for entry in reading.of(Entry) if entry.error]
    assert failures == [("Not allowed", "rejected"), ("over quota", "")]
