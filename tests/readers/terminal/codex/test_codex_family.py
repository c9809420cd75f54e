import json
import shutil

import pytest
import zstandard
from hypothesis import given, settings
from hypothesis import strategies as st

from cdbsh.core.events import About, Entry, Rewind, Spawn, Usage
from cdbsh.readers.terminal.codex import Codex
from tests.readers.reading import Reading, write
from tests.readers.terminal.codex.records import base, call, counted, event, line, output, reply, rollout, user

LATER = "2026-03-02"


@pytest.fixture
def home(scratch_home):
    return scratch_home / ".codex"


def timed_id(moment):
    return f"01900000-{moment:04x}-7000-8000-000000000000"


def words(reading):
    return [(entry.thread, entry.text) for entry in reading.of(Entry) if entry.kind in ("prompt", "reply")]


def test_a_fork_holds_the_past_in_another_days_folder_and_does_not_pay_for_it(home):
    rollout(home, "a", user("shared"), reply("r"), counted(100, 100), user("later"), day="2025-01-01")
    fork = rollout(home, "b", user("new"), reply("r"), counted(200, 300), forked_from_id="a", history_base=base("a", 4))
    reading = Reading(fork)
    assert reading.texts("prompt") == ["shared", "new"]
    assert [usage.input for usage in reading.of(Usage)] == [190]
    assert reading.of(About) == [About(id="b", cwd="/p", forked_from="a")]


def test_a_missing_base_is_a_caveat_and_a_circle_of_them_ends(home):
    first = rollout(home, "a", user("one"), history_base=base("b", 1))
    assert "not found" in Reading(first).of(About)[-1].caveat
    rollout(home, "b", user("two"), history_base=base("a", 1))
    assert Reading(first).texts("prompt") == ["one"]


def test_a_fork_that_copies_its_past_tells_it_by_the_times_in_its_turns_ids(home):
    def turn(moment, total):
        return event("task_started", turn_id=timed_id(moment)), reply("r"), counted(total, total)

    fork = rollout(home, timed_id(5), *turn(2, 100), *turn(6, 200), forked_from_id=timed_id(1))
    assert [usage.input for usage in Reading(fork).of(Usage)] == [190]


def test_an_unmarked_copy_is_told_by_its_origin_or_else_shares_its_response_ids(home):
    past = reply("r"), counted(100, 100)
    origin = rollout(home, "a", *past)
    fork = rollout(home, "b", line("session_meta", id="a"), *past, reply("r"), counted(200, 300), forked_from_id="a")
    assert [usage.input for usage in Reading(fork).of(Usage)] == [190]
    (paid,) = Reading(origin).of(Usage)
    origin.unlink()
    assert Reading(fork).of(Usage)[0].response_id == paid.response_id != ""


def test_reverts_are_one_session_with_every_abandoned_branch(home):
    rollout(home, "a", user("1"), user("2"), user("3"))
    rollout(home, "a_r1", user("4"), history_base=base("a", 3))
    last = rollout(home, "a_r2", user("5"), history_base=base("a", 2), day=LATER)
    assert list(Codex().history()) == [last]
    reading = Reading(last)
    assert reading.texts("prompt") == list("12345")
    assert reading.of(Rewind) == [Rewind(reading.first(text).id) for text in "32"]


def test_a_revert_to_the_start_has_no_base(home):
    rollout(home, "a", user("1"))
    reading = Reading(rollout(home, "a_r1", user("2")))
    assert reading.of(Rewind) == [Rewind(reading.first("1").id)]


def test_subagents_and_reviewers_are_threads_without_what_they_replay(home):
    spawning = call("c", "spawn_agent", message="docs"), output("c", '{"agent_id":"b"}')
    parent = rollout(home, "a", user("task"), *spawning)
    child = rollout(home, "b", user("task"), reply("docs"), parent_thread_id="a", subagent_history_start_ordinal=2)
    marks = {"parent_thread_id": "b", "session_id": "a", "source": {"subagent": {"other": "guardian"}}}
    reviewer = rollout(home, "c", user("Judge this."), reply("allow"), day=LATER, **marks)
    packed = write(home / "archived_sessions" / f"{reviewer.name}.zst")
    packed.write_bytes(zstandard.compress(reviewer.read_bytes()))
    reviewer.unlink()
    rollout(home, "d", user("another session"))

    reading = Reading(parent)
    assert words(reading) == [("main", "task"), ("b", "docs"), ("c", "allow")]
    assert reading.of(Spawn) == [Spawn("b", "c", apart=True), Spawn("c", apart=True)]
    assert len(reading.transcript.sources) == 3
    assert [Reading(path).of(About)[0].parent for path in (parent, child, packed)] == ["", "a", "a"]


def test_a_file_that_cannot_be_read_costs_only_its_own_part(home):
    first = rollout(home, "a", user("1"))
    write(first.with_suffix(".jsonl.zst")).write_bytes(zstandard.compress(b"")[:4] + b"no frame at all")
    first.unlink()
    reading = Reading(rollout(home, "a_r1", user("2")))
    assert reading.texts("prompt") == ["2"] and "cannot be read" in reading.of(About)[-1].caveat


def test_a_copy_under_another_name_finds_its_files_beside_it(home, tmp_path):
    files = [rollout(home, "a", user("1"), user("2")), rollout(home, "b", reply("docs"), parent_thread_id="a")]
    revert = rollout(home, "a_r1", user("3"), history_base=base("a", 2), day=LATER)
    for file in files:
        shutil.copy(file, tmp_path)
    assert Reading(shutil.copy(revert, tmp_path / "copy.jsonl")).events == Reading(revert).events


def test_the_last_name_in_the_index_is_the_title(home, tmp_path):
    path = rollout(home, "a", user("1"))
    assert Codex().title_of(path, "a") == ""
    names = [{"id": "a", "thread_name": name} for name in ("first", "second")]
    write(home / "session_index.jsonl", *names, {"id": "b", "thread_name": "other"}, {"id": "a"})
    assert Codex().title_of(path, "a") == Codex().title_of(home / "archived_sessions" / path.name, "a") == "second"
    assert Codex().title_of(tmp_path / path.name, "a") == ""


def test_offsets_are_mended_down_a_chain(home):
    first = rollout(home, "a", user("1"), user("left out"))
    second = rollout(home, "b", user("2"), history_base=base("a", 2))
    third = rollout(home, "c", user("3"), history_base=base("b", 4))
    Codex().mend_offsets(first.parent, first.parent, [path.name for path in (third, second, first)])

    def offset(path):
        return json.loads(path.read_text().splitlines()[0])["payload"]["history_base"]["end_byte_offset"]

    assert offset(second) == len("".join(first.read_text().splitlines(keepends=True)[:2]))
    assert offset(third) == second.stat().st_size


@settings(max_examples=20)
@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 3)), min_size=1, max_size=5))
def test_after_any_reverts_the_prompts_that_stand_are_those_of_the_last_line(attach, tmp_path_factory, files):
    home = tmp_path_factory.mktemp("codex")
    standing, end = {}, 0  # prompts, by ordinal
    for number, (cut, length) in enumerate(files):
        start = min(cut, end)
        standing = {ordinal: text for ordinal, text in standing.items() if ordinal < start}
        prompts = {start + 1 + offset: f"{number}.{offset}" for offset in range(length + 1)}
        header = {"history_base": base("a", start)} if start else {}
        last = rollout(home, f"a_r{number}" if number else "a", *map(user, prompts.values()), **header)
        standing, end = standing | prompts, max(prompts) + 1
    assert [page.label for page in attach(last).image.pages if not page.rewound] == list(standing.values())
