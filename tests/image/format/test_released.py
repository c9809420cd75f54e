"""What a released version wrote must open, whole, in every later one. These expectations never change."""

import shutil
from hashlib import sha256
from pathlib import Path

import pytest

from tests.sessions import FIXTURES
from tests.tools.frozen import KEY

PAGES = {"v1": 44, "v2": 53}  # of the demo that each was made from


@pytest.fixture(params=sorted(FIXTURES.glob("v[0-9]*")), ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture
def state(release, scratch_home):
    return shutil.copytree(release, scratch_home / "state")


@pytest.mark.parametrize(("is_author", "withheld"), [(True, {11, 12, 22}), (False, {10, 11, 12, 22})])
def test_a_released_image(cdbsh, attach, release, state, tmp_path, is_author, withheld):
    (state / "key").write_bytes(KEY if is_author else KEY[1:] + b"x")
    debugger = attach(state / "image")
    rows = debugger.ask("bt")["pages"]
    assert len(rows) == PAGES[release.name]
    assert {row["page"] for row in rows if row["sealed"]} == withheld
    for row in (row for row in rows if not row["sealed"]):
        assert sha256(debugger.ask(f"x {row['page']}")["text"].encode()).hexdigest() == row["digest"]
    assert 'tier = account["tier"].lower()\n' in debugger.ask("file shop/fees.py@32")["text"]
    assert [one["tokens_before"] for one in debugger.ask("compactions")["compactions"]] == [7463]
    assert [entry["action"] for entry in debugger.ask("journal")["entries"]] == ["waive", "tombstone"]
    assert cdbsh("check", state / "image").returncode == 0
    restored = cdbsh("restore", state / "image", "-o", tmp_path / "out", "--include-sealed", "--json")
    assert len(restored.answers[0]["files"]) == 2


def test_a_released_library(cdbsh, state):
    (state / "key").write_bytes(KEY)
    listed = cdbsh("sessions", "--json").answers[0]["sessions"]
    assert sorted(one["source"] for one in listed) == ["/home/dev/codex.jsonl", "/home/dev/demo.jsonl"]
    assert [cdbsh("check", one["id"]).returncode for one in listed] == [0, 0]
    assert "billing team" in cdbsh("search", "who owns the importer?").text


def test_an_image_gains_its_commands_without_being_written_to(attach, state):
    before = {file.name: file.read_bytes() for file in (state / "image").iterdir()}
    assert any(page.command for page in attach(state / "image").image.pages)
    assert {file.name: file.read_bytes() for file in (state / "image").iterdir()} == before


@pytest.mark.parametrize("keeps_names", [True, False])
def test_the_source_is_restored_although_the_table_is_damaged(cdbsh, state, tmp_path, keeps_names):
    def restored(folder):
        answer = cdbsh("restore", state / "image", "-o", tmp_path / folder, "--include-sealed", "--json").answers[0]
        return {Path(name).relative_to(tmp_path / folder): Path(name).read_bytes() for name in answer["files"]}

    whole, table = restored("whole"), state / "image/table"
    table.write_bytes(table.read_bytes()[: -1 if keeps_names else 30])
    saved = restored("saved")
    assert list(saved.values()) == list(whole.values())
    assert list(saved) == list(whole) or not keeps_names
