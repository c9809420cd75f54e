"""A session that is moved, packed, cut, copied, rewritten or forgotten is never lost, doubled or brought back."""

import gzip
import json
import os
import shutil

import pytest

from cdbsh.gates.chain import Chain
from cdbsh.library import shelf
from cdbsh.library.catalog import Catalog
from cdbsh.library.targets import open_target, other_versions
from cdbsh.library.usage import usage
from cdbsh.system import files
from tests.sessions import DEMO, Transcript

SECRET_PLAN = "The quince table goes first, then the medlar one."


def talk(*replies, id="ledger-session"):
    session = Transcript("Plan the ledger migration.", session=id)
    for reply in replies:
        session.reply(reply)
    return session


def write(path, session, seconds=0):
    path.write_bytes(session.bytes())
    os.utime(path, (1e9 + seconds, 1e9 + seconds))
    return path


def rollout(path, id, texts, hour=10, **header):
    roles = [("user", "input_text"), ("assistant", "output_text")] * len(texts)
    items = [
        ("response_item", {"type": "message", "role": role, "content": [{"type": kind, "text": text}]})
        for (role, kind), text in zip(roles, texts, strict=False)
    ]
    records = [("session_meta", {"id": id, "cwd": "/srv/app"} | header), *items]
    stamped = (
        {"timestamp": f"2026-05-01T{hour}:00:{second:02}Z", "type": kind, "payload": payload}
        for second, (kind, payload) in enumerate(records)
    )
    path = path / f"rollout-2026-05-01T{hour}-00-00-{id}.jsonl"
    path.write_text("".join(json.dumps(record) + "\n" for record in stamped))
    return path


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_moved_session_keeps_its_id_and_its_tombstone(cdbsh, logs, synced, hits, pack):
    path = write(logs / "a.jsonl", talk(SECRET_PLAN))
    (before,) = synced()
    cdbsh("attach", before["id"], "-c", "tombstone 1 private")
    (logs / "b.jsonl.gz").write_bytes(pack(talk(SECRET_PLAN, "Done.").bytes()))
    path.unlink()
    assert cdbsh("attach", logs / "b.jsonl.gz", "-c", "x 1").returncode == 3
    assert [(one["id"], one["pages"]) for one in synced()] == [(before["id"], 3)]
    assert (hits("ledger"), hits("quince"), len(shelf.ids_on(shelf.library()))) == (1, 0, 1)


def test_a_decision_on_an_attached_copy_reaches_the_library(cdbsh, logs, synced, hits, save):
    write(logs / "a.jsonl", talk(SECRET_PLAN))
    synced()
    cdbsh("attach", save(talk(SECRET_PLAN)), "-c", "tombstone 1 private")
    assert hits("quince") == 0


def test_a_shorter_file_changes_nothing(ask, logs, synced, restored):
    whole = talk("again", "again", "again")
    path = write(logs / "a.jsonl", whole)
    synced()
    path.write_bytes(whole.bytes()[:-400])
    (listed,) = synced()
    assert restored(listed["id"]) == [whole.bytes()]
    assert ask("sync", logs)["updated"] == 0


def test_a_side_file_outlives_its_source_while_the_session_grows(logs, synced, restored):
    shutil.copytree(DEMO.parent, logs, dirs_exist_ok=True)
    (before,) = synced()
    (side,) = (logs / "demo").rglob("*.jsonl")
    content = side.read_bytes()
    side.unlink()
    with (logs / "demo.jsonl").open("ab") as file:
        file.write(Transcript("One more thing.", session=before["agent_id"], agentId="more").bytes())
    (after,) = synced()
    assert after["pages"] == before["pages"] + 1
    assert content in restored(after["id"])


def test_both_versions_are_searched_and_one_is_listed(cdbsh, ask, logs, synced, hits):
    path = write(logs / "a.jsonl", talk("Shared start.", "First ending."))
    (before,) = synced()
    write(path, talk("Shared start.", "Second ending."), seconds=1)
    assert [one["id"] for one in synced()] == [before["id"]]
    assert [hits(text) for text in ("Shared start", "First ending", "Second ending")] == [1, 1, 1]
    (earlier,) = other_versions(open_target(before["id"], Chain()))
    assert cdbsh("attach", earlier, "-c", "x/r 2").text == "First ending."
    assert ask("search", "first ending")["earlier_versions"] == [earlier]
    cdbsh("attach", before["id"], "-c", "tombstone 1 private")
    assert hits("Shared start") == 0
    cdbsh("forget", earlier)
    assert (synced(), shelf.ids_on(shelf.library())) == ([], [])


def test_a_tombstone_follows_its_text_into_a_new_version(cdbsh, logs, synced, hits):
    path = write(logs / "a.jsonl", talk(SECRET_PLAN))
    synced()
    cdbsh("attach", path, "-c", "tombstone 1 private")
    write(path, talk("Let me see.", f"In short:\n{SECRET_PLAN}"), seconds=1)
    synced()
    assert hits("quince") == 0


def test_a_copy_is_listed_once_and_forks_share_their_past(cdbsh, logs, synced, hits):
    write(logs / "a.jsonl", talk(SECRET_PLAN))
    write(logs / "b.jsonl", talk(SECRET_PLAN, "Left.", id="copy"))
    assert [one["agent_id"] for one in synced()] == ["copy"]
    write(logs / "a.jsonl", talk(SECRET_PLAN, "Right."), seconds=1)
    assert (len(synced()), hits("quince"), hits("Left."), hits("Right.")) == (2, 1, 1, 1)
    cdbsh("attach", "copy", "-c", "tombstone 1 private")
    assert hits("quince") == 0
    cdbsh("forget", "copy")
    assert [one["agent_id"] for one in synced()] == ["ledger-session"]


def test_a_copied_response_counts_once_wherever_it_is_left(cdbsh, logs, synced):
    def output():
        with Catalog(Chain()) as catalog:
            return {(row.model, row.tier): 0 for row in usage(catalog)}.keys(), sum(
                row.output for row in usage(catalog)
            )

    for id in ("left", "right"):
        session = talk(id=id)
        session.reply("Shared.", id="msg_shared", usage={"input_tokens": 250_000, "output_tokens": 700})
        session.reply(id, id=f"msg_{id}", usage={"input_tokens": 10, "output_tokens": 40})
        write(logs / f"{id}.jsonl", session)
    synced()
    assert output() == ({("model-a", 200_000), ("model-a", 0)}, 780)
    cdbsh("forget", "left")
    assert output()[1] == 740


def test_a_subagents_file_is_a_thread_whenever_it_arrives(cdbsh, logs, synced, hits):
    rollout(logs, "parent", ["Plan it.", "Three steps."])
    synced()
    marks = {"source": {"subagent": {"other": "guardian"}}, "thread_source": "subagent", "parent_thread_id": "parent"}
    for texts in (["Judge it.", "Allow the quince."], ["Judge it.", "Allow the quince.", "And?", "Deny the medlar."]):
        rollout(logs, "child", texts, hour=11, **marks)
        assert [(one["agent_id"], one["pages"]) for one in synced()] == [("parent", 2 + len(texts))]
        assert (hits("quince"), len(shelf.ids_on(shelf.library()))) == (1, 1)
    cdbsh("forget", "parent")
    assert synced() == []


def test_forgetting_one_run_spares_the_others_at_its_path(cdbsh, logs, synced):
    def run(number):
        messages = [{"role": "user", "content": f"Task {number}"}, {"role": "assistant", "content": "." * (number + 1)}]
        document = {"info": {}, "trajectory_format": "mini-swe-agent-1.1", "messages": messages}
        (logs / "last.traj.json").write_text(json.dumps(document))
        return {one["title"]: one["id"] for one in synced()}

    ids = [run(number) for number in range(3)][-1]
    assert "Task 0" in cdbsh("attach", ids["Task 0"], "-c", "x 0").text
    cdbsh("forget", ids["Task 2"])
    assert sorted(run(2)) == ["Task 0", "Task 1"]
    assert sorted(run(3)) == ["Task 0", "Task 1", "Task 3"]


def test_what_was_forgotten_stays_so_when_it_grows_moves_or_is_copied(cdbsh, logs, synced, save, scratch_home):
    path = write(logs / "a.jsonl", talk(SECRET_PLAN))
    synced()
    cdbsh("attach", save(talk(SECRET_PLAN)), "-c", "ws quince")
    cdbsh("forget", "ledger-session")
    path.unlink()
    write(logs / "b.jsonl", talk(SECRET_PLAN, "More."))
    write(logs / "c.jsonl", talk(SECRET_PLAN, "Other.", id="copy"))
    assert synced() == []
    assert [file for file in (scratch_home / "state").rglob("*") if file.name.startswith(("swap", "index."))] == []


def test_the_agents_ids_are_shown_as_far_as_they_differ(cdbsh, logs, synced):
    for hour, id in enumerate(["019a0000-aaaa", "019a0000-abcd"], 10):
        rollout(logs, id, [f"Ask {id}."], hour)
    assert [one["short_id"] for one in synced()] == ["019a0000-ab", "019a0000-aa"]
    assert "aaaa" in cdbsh("attach", "019a0000-aa", "-c", "x 0").text


def test_an_open_shell_survives_a_sync(attach, logs, synced):
    path = write(logs / "a.jsonl", talk("One."))
    shell = attach(path)
    synced()
    write(path, talk("One.", "Two."), seconds=1)
    assert shell.ask("x 2")["text"] == "Two."


def test_what_format_1_forgot_stays_forgotten_when_it_grows_and_moves(logs, synced, scratch_home):
    forgotten = talk("One.").bytes()
    files.write(
        files.make_folder(scratch_home / "state/forgotten") / f"{len(forgotten)}-{files.checksum([forgotten])}", b""
    )
    write(logs / "moved.jsonl", talk("One.", "Two."))
    write(logs / "other.jsonl", talk("Else.", id="other"))
    assert [one["agent_id"] for one in synced()] == ["other"]


def test_forgetting_a_fork_spares_the_start_that_another_fork_goes_on_from(cdbsh, logs, synced):
    write(logs / "a.jsonl", talk("Shared."))
    for id in ("left", "right"):
        write(logs / f"{id}.jsonl", talk("Shared.", id, id=id))
    assert len(synced()) == 2
    for id, remains in (("left", 2), ("right", 0)):
        cdbsh("forget", id)
        assert len(shelf.ids_on(shelf.library())) == remains
