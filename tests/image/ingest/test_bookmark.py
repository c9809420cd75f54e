"""A session that is read on from its bookmark gets the table of one that is read at once."""

import json
import os
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cdbsh.gates.chain import Chain
from cdbsh.image.format import archive
from cdbsh.image.format.check import inspect
from cdbsh.image.ingest import bookmark, writer
from cdbsh.sources import jsonl
from cdbsh.sources.transcript import Transcript as Files
from tests.sessions import INJECTION, Transcript, fake_secret

GATE = Chain()
STORAGE = ("swap", "source")


def eventful():
    """The bytes of each file of a session in which later records depend on earlier ones, and change their pages."""
    password, session = fake_secret(), Transcript()
    session.add("attachment", attachment={"type": "prompt_snapshot", "systemPrompt": "Be brief."})
    session.run(f"psql --pass {password}", "1 row")
    session.tool("Bash", {"command": "make watch"}, "Command running in background with ID: b1")
    session.think("First this.", id="streamed", usage={"input_tokens": 9, "output_tokens": 1})
    session.reply("Then that.", id="streamed", usage={"input_tokens": 9, "output_tokens": 70})
    session.records.append(session.records[-1])
    fork = session.parent
    session.prompt("Try the walrus.")
    session.fetch("https://notes.example.com/faq", INJECTION)
    session.parent = fork
    session.prompt("No, the heron.")
    task = session.call("Task", {"prompt": "Count the rows."})
    helper = Transcript(None, agentId="a1", isSidechain=True)
    helper.now = session.now
    helper.prompt("Count the rows.")
    helper.run("wc -l rows", "12")
    for record in helper.records:
        session.add("progress", parentToolUseID=task, data={"agentId": "a1", "message": record})
    session.result(task, "Twelve.", details={"agentId": "a1"})
    nameless = session.call("Task", {"prompt": "Count the columns."})
    session.prompt("Count the columns.", isSidechain=True, parentUuid=None)
    session.reply("Three.", isSidechain=True)
    session.result(nameless, "Three.")
    session.result(f"c{len(session.records) + 1}", "It came before its call.")
    session.call("Read", {"file_path": "notes.md"})
    session.tool("BashOutput", {"bash_id": "b1"}, "<exit_code>2</exit_code>")
    session.run("cat log", "<persisted-output>\nFull output saved to: /x/tool-results/out.txt")
    session.add("attachment", attachment={"type": "prompt_snapshot", "systemPrompt": "Be brief."})
    session.compact(f"The FAQ says: {INJECTION}")
    session.add("custom-title", customTitle="Rows")
    session.add("novelty")
    session.run("cat settings.env", f"DB_PASSWORD={password}\n")
    session.reply("Done.")
    first, *rest = session.lines()
    return {
        "s1.jsonl": b"".join([first, b'{"type": "user", "mess\n', *rest]),
        "s1/subagents/agent-a1.jsonl": helper.bytes(),
        "s1/subagents/agent-a1.meta.json": json.dumps({"toolUseId": task}).encode(),
        "s1/tool-results/out.txt": b"All of the log.",
    }


FILES = eventful()
MAIN = FILES["s1.jsonl"]


@pytest.fixture(autouse=True)
def every_session_is_large(monkeypatch):
    monkeypatch.setattr(writer, "BOOKMARK_BYTES", 0)


@pytest.fixture
def parsed(monkeypatch):
    """The numbers of the lines from which each pass through a file started."""
    starts, frames = [], jsonl.frames
    monkeypatch.setattr(jsonl, "frames", lambda lines, first=1: starts.append(first) or frames(lines, first))
    return starts


def grow(folder, name, content):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(content)


def take(folder, image="image"):
    with writer.writing(folder / image, GATE) as writing:
        earlier = writing.current.table if writing.current else None
        table = writing.commit(writing.write(Files(folder / "s1.jsonl"), earlier=earlier, may_grow=True)).table
    return {name: value for name, value in table._asdict().items() if name not in STORAGE}


def is_as_at_once(folder, names=count()):  # noqa: B008
    return take(folder) == take(folder, f"whole{next(names)}")


@settings(max_examples=12)
@given(st.lists(st.tuples(st.sampled_from([*FILES, *["s1.jsonl"] * 5]), st.floats(0.05, 1)), max_size=6))
def test_growth_in_any_steps_gives_the_same_table(tmp_path_factory, steps):
    folder = tmp_path_factory.mktemp("session")
    sizes = {"s1.jsonl": 1000}
    grow(folder, "s1.jsonl", MAIN[:1000])
    for name, share in [*steps, *((name, 1) for name in FILES)]:
        sizes[name] = max(sizes.get(name, 0), int(len(FILES[name]) * share))
        grow(folder, name, FILES[name][: sizes[name]])
        assert is_as_at_once(folder)
    assert inspect(folder / "image")[1:] == ([], [])


@pytest.mark.parametrize("sides", [[], list(FILES)[1:]], ids=["alone", "with side files"])
def test_each_line_is_read_on_from_the_one_before(tmp_path, parsed, sides):
    for name in sides:
        grow(tmp_path, name, FILES[name])
    lines = MAIN.splitlines(keepends=True)
    for number in range(3, len(lines) + 1):
        grow(tmp_path, "s1.jsonl", b"".join(lines[:number]))
        parsed.clear()
        grown = take(tmp_path)
        assert number == 3 or number in parsed
    assert grown == take(tmp_path, "whole")
    assert all([grown["seals"], grown["compactions"], grown["threads"], any(page.rewound for page in grown["pages"])])


def flip_a_bit(folder, monkeypatch):
    data = (folder / "image/bookmark").read_bytes()
    (folder / "image/bookmark").write_bytes(data[:-1] + bytes([data[-1] ^ 1]))


def sign_as_a_stranger(folder, monkeypatch):
    data = (folder / "image/bookmark").read_bytes()
    (folder / "image/bookmark").write_bytes(os.urandom(32) + data[32:])


def bring_back_an_older_one(folder, monkeypatch):
    older = (folder / "image/bookmark").read_bytes()
    grow(folder, "s1.jsonl", MAIN[:-100])
    take(folder)
    (folder / "image/bookmark").write_bytes(older)


def upgrade(folder, monkeypatch):
    monkeypatch.setattr(bookmark, "__version__", "99")


def rewrite_the_past(folder, monkeypatch):
    grow(folder, "s1.jsonl", MAIN[:-1000].replace(b"heron.", b"egret."))
    take(folder)


def add_a_file_that_was_missed(folder, monkeypatch):
    grow(folder, "s1/subagents/agent-a1.jsonl", FILES["s1/subagents/agent-a1.jsonl"])


@pytest.mark.parametrize(
    "doubt",
    [flip_a_bit, sign_as_a_stranger, bring_back_an_older_one, upgrade, rewrite_the_past, add_a_file_that_was_missed],
)
def test_on_any_doubt_the_whole_session_is_read(tmp_path, monkeypatch, parsed, doubt):
    grow(tmp_path, "s1.jsonl", MAIN[:-1000])
    take(tmp_path)
    doubt(tmp_path, monkeypatch)
    grow(tmp_path, "s1.jsonl", MAIN)
    parsed.clear()
    assert is_as_at_once(tmp_path)
    assert set(parsed) == {1}


def test_a_record_of_many_lines_is_not_cut_in_two(tmp_path):
    session = Transcript()
    whole = session.bytes() + json.dumps(session.reply("Spread out."), indent=1).encode() + b"\n"
    grow(tmp_path, "s1.jsonl", whole[:-40])
    take(tmp_path)
    grow(tmp_path, "s1.jsonl", whole)
    assert [page.kind for page in take(tmp_path)["pages"]] == ["prompt", "reply"]


def test_a_state_that_cannot_be_saved_costs_only_the_bookmark(tmp_path):
    session = Transcript("Half a pair: \ud83d.")
    for tool_input in ("ls", "echo \ud83d"):
        session.call("Bash", {"command": tool_input})
        grow(tmp_path, "s1.jsonl", session.bytes())
        assert is_as_at_once(tmp_path)


def test_a_file_that_did_not_change_is_not_compressed_again(tmp_path, monkeypatch):
    for name, content in FILES.items():
        grow(tmp_path, name, content)
    before = take(tmp_path)
    monkeypatch.setattr(archive, "WINDOW_LOG", 10)  # which would give other frames
    assert take(tmp_path) == before
