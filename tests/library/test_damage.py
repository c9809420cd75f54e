"""Damage in the library, and odd things where transcripts should be."""

import os
import signal
import subprocess
import sys
from threading import Thread

import pytest

from cdbsh.library import shelf
from cdbsh.library.catalog import shards
from cdbsh.system import files
from tests.sessions import Transcript

posix_only = pytest.mark.skipif(os.name == "nt", reason="POSIX links, pipes and signals")


@pytest.fixture
def kept(logs, synced):
    session = Transcript()
    session.run("cat diet", "the walrus eats clams")
    (logs / "s1.jsonl").write_bytes(session.bytes())
    return shelf.library() / synced()[0]["id"], session.bytes()


def flip(file):
    data = bytearray(file.read_bytes())
    data[len(data) // 2] ^= 1
    file.write_bytes(data)


@pytest.mark.parametrize(
    ("parts", "remedy"),
    [
        (["table"], "its kept source"),
        (["swap.*"], "its kept source"),
        (["source.*"], "its transcript"),
        (["table", "source.*"], "its transcript"),
    ],
)
def test_check_mends_an_image_and_keeps_its_decisions(cdbsh, ask, logs, kept, restored, parts, remedy):
    folder, content = kept
    cdbsh("attach", "s1", "-c", "tombstone 2 private")
    for part in parts:
        flip(next(folder.glob(part)))
    assert [one["mended_from"] for one in ask("check")["mended"]] == [remedy]
    (logs / "s1.jsonl").unlink()
    assert cdbsh("check").text == "Checked 1 image: 0 mended, 0 damaged.\n"
    assert restored("s1") == [content]
    assert cdbsh("attach", "s1", "-c", "x 2").returncode == 3


@pytest.mark.parametrize("part", ["table", "swap.*"])
def test_restore_needs_only_the_kept_source(cdbsh, logs, kept, restored, part):
    folder, content = kept
    (logs / "s1.jsonl").unlink()
    flip(next(folder.glob(part)))
    assert "--include-sealed" in cdbsh("restore", "s1", "-o", "out").error
    assert restored("s1") == [content]


def test_what_cannot_be_mended_fails_the_check(cdbsh, logs, kept):
    (logs / "s1.jsonl").unlink()
    flip(next(kept[0].glob("source.*")))
    done = cdbsh("check")
    assert (done.returncode, "Could not mend the source" in done.text) == (4, True)


def test_a_damaged_journal_fails_closed_until_it_is_salvaged(cdbsh, kept):
    cdbsh("attach", "s1", "-c", "tombstone 1 first", "-c", "tombstone 2 second")
    journal = kept[0] / "journal"
    journal.write_bytes(journal.read_bytes().replace(b"first", b"fiRst"))
    done = cdbsh("attach", "s1", "-c", "x 0")
    assert (done.returncode, "check --salvage" in done.error) == (4, True)
    assert cdbsh("check").returncode == 4
    assert "1 unreadable line" in cdbsh("check", "--salvage", "s1").text
    assert [cdbsh("attach", "s1", "-c", f"x {page}").returncode for page in (0, 2)] == [0, 3]


def test_a_catalog_damaged_past_its_header_gets_one_line(cdbsh, kept):
    file = shelf.library() / "catalog.sqlite"
    whole = file.read_bytes()
    for start in range(4096, len(whole), 4096):
        file.write_bytes(whole[:start] + b"\xff" * 4096 + whole[start + 4096 :])
        done = cdbsh("search", "walrus")
        assert "clams" in done.text or (done.error.count("\n") == 1 and "`cdbsh check`" in done.error)
    cdbsh("check")
    assert "clams" in cdbsh("search", "walrus").text


@pytest.mark.parametrize("harm", [os.unlink, lambda file: file.write_bytes(b"junk" * 2000)])
def test_a_lost_shard_is_made_again(cdbsh, kept, harm):
    harm(next(shards.folder().iterdir()))
    assert "clams" in cdbsh("search", "walrus").text


@posix_only
def test_linked_folders_are_followed_and_a_loop_gets_one_line(cdbsh, logs, save):
    (logs / "linked").symlink_to(save(Transcript()).parent)
    (logs / "up").symlink_to(logs)
    (logs / "loop.jsonl").symlink_to(logs / "loop.jsonl")
    (answer,) = cdbsh("sync", "--json", logs).answers[:1]
    assert (answer["sessions"], len(answer["failed"])) == (1, 1)
    assert "lead in a circle" in cdbsh("attach", logs / "loop.jsonl", "-c", "info").error


@posix_only
def test_a_transcript_on_a_pipe(cdbsh, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    Thread(target=(tmp_path / "pipe").write_bytes, args=[Transcript("From afar.").bytes()], daemon=True).start()
    assert cdbsh("attach", tmp_path / "pipe", "-c", "x/r 0").text == "From afar."


@posix_only
def test_waiting_for_the_lock_says_so_and_obeys_ctrl_c(logs, kept):
    def default_interrupt():
        signal.signal(signal.SIGINT, signal.default_int_handler)

    command = [sys.executable, "-m", "cdbsh", "sync", logs]
    with (
        files.locked(shelf.library()),
        subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=default_interrupt) as waiting,
    ):
        assert waiting.stderr.readline().startswith("Waiting for another cdbsh")
        waiting.send_signal(signal.SIGINT)
        assert waiting.wait(20) == 130
