"""Real processes, killed at each step of their writing or run side by side."""

import os
import shutil
import subprocess
import sys
from itertools import count
from multiprocessing import get_context

import pytest

from cdbsh.cli.run import run
from cdbsh.system import files
from tests.disks import create_at_most
from tests.sessions import FIXTURES, Transcript
from tests.tools.frozen import KEY

pytestmark = [
    pytest.mark.skipif(os.name == "nt", reason="fork, and POSIX permissions"),
    pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning"),
]
KILLED = 99


def run_until_step(step, arguments):
    """Dies, with no tidying up, just before the Nth thing that it would do to a file of ours."""
    steps = count(1)

    def count_down(event, details):
        writes = event == "open" and isinstance(details[1], str) and "x" in details[1]
        changes = writes or event in ("os.rename", "os.remove", "os.mkdir")
        if changes and "pycache" not in str(details[0]) and next(steps) == step:
            os._exit(KILLED)

    sys.addaudithook(count_down)
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    os._exit(run(list(map(str, arguments))))


def killed_at_each_step(*arguments):
    for step in count(1):
        child = get_context("fork").Process(target=run_until_step, args=(step, arguments))
        child.start()
        child.join()
        assert child.exitcode in (0, KILLED)
        yield
        if not child.exitcode:
            assert step > 2
            return


def session(*replies, id="s1"):
    made = Transcript(session=id)
    for reply in replies:
        made.reply(reply)
    return made


def test_a_killed_ingest_leaves_the_old_image_or_the_new(cdbsh, save, tmp_path):
    old, new, image = save(session("old")), save(session("new")), tmp_path / "img"
    cdbsh("ingest", old, "-o", image)
    for _ in killed_at_each_step("ingest", new, "-o", image):
        assert cdbsh("attach", image, "-c", "x/r 1").text in ("old", "new")
        assert cdbsh("ingest", old, "-o", image).returncode == 0
        assert len(list(image.iterdir())) == 5


def test_a_killed_decision_is_made_whole_or_not_at_all(cdbsh, save):
    path = save(session("one"))
    cdbsh("attach", path, "-c", "info")
    codes = [
        cdbsh("attach", path, "-c", "x 1").returncode
        for _ in killed_at_each_step("attach", path, "-c", "tombstone 1 x")
    ]
    assert codes == sorted(codes)
    assert set(codes) == {0, 3}


def test_a_killed_sync_loses_nothing(cdbsh, save, scratch_home, tmp_path):
    path, state = save(session("first walrus")), scratch_home / "state"
    cdbsh("sync", path.parent)
    shutil.copytree(state, tmp_path / "before")
    path.write_bytes(session("rewritten walrus").bytes())
    path.with_name("other.jsonl").write_bytes(session("other walrus", id="s2").bytes())
    for _ in killed_at_each_step("sync", path.parent):
        assert cdbsh("sync", path.parent, "--json").answers[0]["sessions"] == 2
        found = cdbsh("search", "--json", "walrus").answers[0]["slices"]
        assert {part["text"] for part in found} == {"first walrus", "rewritten walrus", "other walrus"}
        shutil.rmtree(state)
        shutil.copytree(tmp_path / "before", state)


def test_a_killed_migration_loses_nothing(cdbsh, ask, scratch_home):
    def lay_out():
        shutil.rmtree(scratch_home / "state", ignore_errors=True)
        shutil.copytree(FIXTURES / "v1/library", scratch_home / "state/library")
        (scratch_home / "state/key").write_bytes(KEY)

    lay_out()
    whole = ask("sessions")
    lay_out()
    for _ in killed_at_each_step("sessions"):
        assert ask("sessions") == whole
        lay_out()


def test_a_full_disk_during_growth_spares_what_was_kept(cdbsh, ask, logs, synced, hits, monkeypatch):
    replies = ["first"]
    (logs / "s1.jsonl").write_bytes(session(*replies).bytes())
    synced()

    for writes in range(5):
        replies.append(f"reply {writes}")
        (logs / "s1.jsonl").write_bytes(session(*replies).bytes())
        with monkeypatch.context() as full:
            full.setattr(files, "create", create_at_most(writes))
            done = cdbsh("sync", logs)
        assert (done.returncode, "no space left" in done.text + done.error) == (1, True)
        assert hits("first") == 1
        assert [one["pages"] for one in synced()] == [1 + len(replies)]
        assert ask("search", "reply", writes)["slices"]


def test_syncs_at_once_share_the_work(cdbsh, tmp_path):
    for number in range(30):
        (tmp_path / f"{number}.jsonl").write_bytes(session(f"reply {number}", id=f"s{number}").bytes())
    command = [sys.executable, "-m", "cdbsh", "sync", tmp_path]
    processes = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(3)]
    assert sum(int(process.communicate()[0].split()[0]) for process in processes) == 30
    assert len(cdbsh("sessions", "--json").answers[0]["sessions"]) == 30


def test_a_transcript_that_is_still_being_written(attach, save):
    whole = session("one", "two").bytes()
    path = save(whole[:-25])
    early = attach(path)
    before = early.ask("info")
    path.write_bytes(whole)
    counts = [(one["pages"], one["damaged_lines"]) for one in (before, attach(path).ask("info"), early.ask("info"))]
    assert counts == [(2, 1), (3, 0), (3, 0)]
    assert early.ask("x 1")["text"] == "one"


def test_reading_writes_nothing_to_the_image_and_needs_no_home(cdbsh, save, tmp_path, monkeypatch):
    image = tmp_path / "img"
    cdbsh("ingest", save(session("a walrus")), "-o", image)
    before = {file: file.stat().st_mtime_ns for file in [image, *image.iterdir()]}
    monkeypatch.setenv("CDBSH_HOME", "/dev/null/nowhere")
    assert "a walrus" in cdbsh("attach", image, "-c", "ws walrus").text
    assert {file: file.stat().st_mtime_ns for file in [image, *image.iterdir()]} == before
