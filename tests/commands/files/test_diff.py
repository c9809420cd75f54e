import random
import shutil
import subprocess

import pytest

from tests.sessions import Transcript

needs_git = pytest.mark.skipif(not shutil.which("git"), reason="needs git")


def git_apply(patch, folder):
    subprocess.run(["git", "apply", "--whitespace=nowarn"], input=patch.encode(), cwd=folder, check=True)
    return {file.name: file.read_bytes().decode() for file in folder.iterdir()}


@needs_git
@pytest.mark.parametrize("seed", range(6))
def test_git_applies_the_whole_session(attach, tmp_path_factory, seed):
    chance, folder, session, expected = random.Random(seed), tmp_path_factory.mktemp("tree"), Transcript(), {}

    def text():
        return "".join(chance.choices(["a\n", "b\r\n", "\n", "-- x\n", "é\x0c", "@@ \n"], k=chance.randint(1, 30)))

    for name in ("plain.txt", "with space.txt", "naïve.txt"):
        before, expected[name] = text(), text()
        (folder / name).write_bytes(before.encode())
        session.edit(f"/srv/app/{name}", before, expected[name], before=before)
    expected |= {"new.txt": text(), "empty.txt": ""}
    for name in ("new.txt", "empty.txt"):
        session.write(f"/srv/app/{name}", expected[name])
    session.edit("/srv/app/unseen\n--- a.txt", "x", "y")
    session.write("/etc/outside.conf", "x\n")
    session.run("./tidy.sh")
    debugger = attach(session)
    assert git_apply(debugger.screen("diff"), folder) == expected
    assert [file["path"] for file in debugger.ask("diff")["left_out"]] == ["unseen\n--- a.txt", "/etc/outside.conf"]


def test_a_diff_between_two_pages(attach):
    session = Transcript()
    session.write("/srv/app/a.txt", "one\n")
    session.edit("/srv/app/a.txt", "one", "two")
    session.edit("/srv/app/a.txt", "two", "three")
    debugger = attach(session)
    assert debugger.screen("diff a.txt 2 4").splitlines()[-3:] == ["@@ -1 +1 @@", "-one", "+two"]
    assert debugger.screen("diff a.txt 4").splitlines()[-2:] == ["-two", "+three"]


def test_a_file_that_cannot_be_rebuilt_shows_its_edits(attach):
    session = Transcript()
    session.edit("/srv/app/a.txt", "one", "two")
    answer = attach(session).ask("diff a.txt")
    assert (answer["exact"], answer["patch"]) == (False, "@@ page 1: edit @@\n-one\n+two\n")


def test_a_session_with_no_edit_says_so(attach):
    assert attach(Transcript()).screen("diff") == "No change was recorded.\n"
