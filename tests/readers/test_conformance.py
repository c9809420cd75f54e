"""What holds for every reader. Each fixture tells one story: a prompt, a read, a failing test, an edit, a reply."""

import json
import random
import subprocess
import sys
from codecs import BOM_UTF8
from contextlib import suppress

import msgspec
import pytest
import zstandard

from cdbsh.core.errors import CdbshError, NotASessionError
from cdbsh.core.events import About, Entry, Skipped, Usage
from cdbsh.sources.transcript import Transcript
from cdbsh.system import plugins
from tests.readers.reading import FIXTURES, Reading, write

READERS = {name: plugins.load("reader", name) for name in plugins.built_in_names("reader")}
ODD_VALUES = (None, True, -1, 10**30, 1.5, "", "\ud800", "../x", [], [None], [[]], {}, {"type": 7})

every_fixture = pytest.mark.parametrize("path", sorted(FIXTURES.iterdir()), ids=lambda path: path.name)


def format_of(path):
    return path.name.partition(".")[0]


def records_of(path):
    text = path.read_text()
    return [json.loads(text)] if path.suffix == ".json" else list(map(json.loads, text.splitlines()))


def check_types(events):
    for event in events:
        assert msgspec.convert(event, type(event)) == event


def survives(path):
    with suppress(CdbshError):
        check_types(Reading(path).events)


def slots(value):
    """Each container with each of its keys."""
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    for key in keys:
        yield value, key
        yield from slots(value[key])


def test_every_reader_has_a_fixture():
    assert set(map(format_of, FIXTURES.iterdir())) == set(READERS)


@every_fixture
def test_exactly_one_reader_recognises_it(path):
    head = Transcript(path).main.head()
    assert [name for name, reader in READERS.items() if reader.recognises(head)] == [format_of(path)]


@every_fixture
def test_the_story_is_told(path):
    reading = Reading(path)
    check_types(reading.events)
    assert not reading.of(Skipped) and not reading.transcript.main.damaged
    assert reading.texts("prompt") == ["The tea timer rings too early. Fix it."]
    assert reading.texts("reply")[-1] == "The timer now steeps for 180 seconds."
    look, test, fix = reading.entries("call")
    assert (look.action, look.label) in [("read", "/home/ada/kettle/timer.py"), ("run", "cat timer.py")]
    assert (test.action, test.label) == ("run", "pytest -q")
    if reading.format != "mini-swe":  # whose only tool is the shell
        (fact,) = fix.facts
        assert (fix.action, fix.paths) == ("edit", ("/home/ada/kettle/timer.py",))
        assert "# seconds\nSTEEP = 18\n".replace(fact.old, fact.text) == "# seconds\nSTEEP = 180\n"


@every_fixture
def test_each_result_follows_its_call_once(path):
    reading = Reading(path)
    if reading.format == "cursor":
        assert "no tool results" in reading.of(About)[0].caveat
        return
    tied = [(entry.kind, entry.call_id) for entry in reading.of(Entry) if entry.call_id]
    assert tied == [(kind, call.call_id) for call in reading.entries("call") for kind in ("call", "result")]
    assert [result.error for result in reading.entries("result")] == [False, True, False]
    assert "assert 18 == 180" in reading.texts("result")[1]


@every_fixture
def test_usage_comes_before_its_response_and_leaves_out_the_cache(path):
    reading = Reading(path)
    for position, event in enumerate(reading.events):
        if isinstance(event, Usage):
            assert reading.events[position + 1].kind in ("thinking", "reply", "call")
            assert (event.input, event.output) == (0 if reading.format == "copilot" else 100, 10)


@every_fixture
@pytest.mark.parametrize(
    "change",
    [lambda data: data.replace(b"\n", b"\r\n"), BOM_UTF8.__add__, zstandard.compress, bytes.rstrip],
    ids=["crlf", "bom", "zstd", "no last newline"],
)
def test_the_encoding_changes_nothing(path, change, save):
    assert Reading(save(change(path.read_bytes()), path.name)).events == Reading(path).events


@every_fixture
def test_truncation_is_survived(path, tmp_path):
    data = path.read_bytes()
    for end in range(0, len(data), len(data) // 25):
        (tmp_path / "cut").write_bytes(data[:end])
        survives(tmp_path / "cut")


@every_fixture
def test_a_wrong_value_anywhere_is_survived(path, tmp_path):
    chance, records = random.Random(path.name), records_of(path)
    for container, key in list(slots(records)):
        original, container[key] = container[key], chance.choice(ODD_VALUES)
        survives(write(tmp_path / "mutant", *records))
        container[key] = original


@every_fixture
def test_a_malformed_message_is_counted_and_loses_no_other(path, tmp_path):
    records = records_of(path)
    lists = [container[key] for container, key in slots(records) if key in ("messages", "items", "steps")]
    (lists or [records[0] if isinstance(records[0], list) else records])[0].insert(2, {"type": [], "role": 7})
    reading = Reading(write(tmp_path / path.name, *records))
    assert reading.of(Skipped) or reading.transcript.main.damaged
    assert [entry.text for entry in reading.of(Entry)] == [entry.text for entry in Reading(path).of(Entry)]


@pytest.mark.parametrize(
    "records",
    [
        [{"name": "kettle", "version": "1.0.0", "type": "module", "scripts": {}}],
        [{"id": 1, "timestamp": "2026-03-01", "level": "info", "message": "started"}] * 2,
        [{"id": 1, "timestamp": "2026-03-01"}] * 2,
        [{"display": "fix it", "pastedContents": {}, "timestamp": 1, "project": "/p", "sessionId": "s"}],
        [{"sessionId": "s", "messageId": 0, "type": "user", "message": "fix it"}],
        [{"name": "ada", "role": "user"}],
        [{"messages": ["hello"], "input": [1, 2]}],
        [{"type": "session", "user": "ada"}],
        pytest.param(
            [{"messages": [{"role": "user", "content": [{"type": "tool_result", "toolUseID": "t", "run": {}}]}]}],
            id="Amp",
        ),
        pytest.param(
            [{"type": "user", "sessionId": "session-0a1b2c3d-0001", "message": {"content": "go"}}], id="iFlow"
        ),
        pytest.param(
            [{"type": "system", "subtype": "init", "session_id": "s"}, {"type": "user", "message": {"content": "go"}}],
            id="Cursor's stream",
        ),
        pytest.param([{"role": "assistant", "content": [{"type": "tool-call", "toolCallId": "t"}]}], id="AI SDK"),
    ],
)
def test_other_json_is_not_claimed(read, records):
    with pytest.raises(NotASessionError, match="codex, copilot"):
        read(*records)


@pytest.mark.parametrize(
    ("name", "variable", "usual", "found", "passed_over"),
    [
        (
            *("codex", "CODEX_HOME", ".codex"),
            ["archived_sessions/rollout-c.jsonl.zst", "sessions/2026/rollout-a.jsonl", "sessions/rollout-b.json"],
            ["sessions/2026/rollout-a.jsonl.zst", "history.jsonl"],
        ),
        (
            *("gemini", "GEMINI_CLI_HOME", ""),
            [".gemini/tmp/p/chats/session-a.jsonl", ".gemini/tmp/p/chats/session-b.json"],
            [".gemini/tmp/p/chats/session-a.json", ".gemini/tmp/p/chats/parent/child.jsonl"],
        ),
        ("pi", "PI_CODING_AGENT_DIR", ".pi/agent", ["sessions/--p--/a.jsonl"], ["auth.json"]),
        ("copilot", "COPILOT_HOME", ".copilot", ["session-state/a/events.jsonl", "session-state/b.jsonl"], []),
        ("mini-swe", "MSWEA_GLOBAL_CONFIG_DIR", ".config/mini-swe-agent", ["last_mini_run.traj.json"], [".env"]),
        ("cursor", "HOME", "", [".cursor/projects/p/agent-transcripts/a/a.jsonl"], []),
    ],
)
def test_history_is_found(name, variable, usual, found, passed_over, scratch_home, tmp_path, monkeypatch):
    assert not list(READERS[name].history())
    for root in (scratch_home / usual, tmp_path):
        for file in found + passed_over:
            write(root / file)
        assert sorted(READERS[name].history()) == [root / file for file in found]
        monkeypatch.setenv(variable, str(tmp_path))


def test_looking_for_history_imports_nothing_slow():
    script = (
        "import sys; from cdbsh.system import plugins\n"
        "for name in plugins.built_in_names('reader'): list(plugins.load('reader', name).history())\n"
        "assert 'msgspec' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True, cwd=FIXTURES.parents[1])
