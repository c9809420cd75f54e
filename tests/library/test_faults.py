"""Real processes, killed at each step of their writing or run side by side."""

import os
import shutil
import subprocess
import sys
from itertools import count

import pytest

from tests.sessions import Transcript

# Dies, with no tidying up, just before the Nth thing that it would do to a file of ours.
DYING = """
import os, sys
from cdbsh.cli.run import run

def count_down(event, arguments, left=[int(sys.argv[1])]):
    writes = event == "open" and isinstance(arguments[1], str) and "x" in arguments[1]
    if (writes or event in ("os.rename", "os.remove", "os.mkdir")) and "pycache" not in str(arguments[0]):
        left[0] -= 1
        if not left[0]:
            os._exit(99)

sys.addaudithook(count_down)
sys.exit(run(sys.argv[2:]))
"""


def killed_at_each_step(*arguments):
    for step in count(1):
        done = subprocess.run([sys.executable, "-c", DYING, str(step), *map(str, arguments)], capture_output=True)
        assert done.returncode in (0, 99), done.stderr
        yield
        if not done.returncode:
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


@pytest.mark.skipif(os.name == "nt", reason="POSIX permissions")
def test_reading_writes_nothing_to_the_image_and_needs_no_home(cdbsh, save, tmp_path, monkeypatch):
    image = tmp_path / "img"
    cdbsh("ingest", save(session("a walrus")), "-o", image)
    before = {file: file.stat().st_mtime_ns for file in [image, *image.iterdir()]}
    monkeypatch.setenv("CDBSH_HOME", "/dev/null/nowhere")
    assert "a walrus" in cdbsh("attach", image, "-c", "ws walrus").text
    assert {file: file.stat().st_mtime_ns for file in [image, *image.iterdir()]} == before
