import os
import random
import shutil
from base64 import b64encode
from contextlib import suppress
from pathlib import Path

import pytest

from cdbsh.core.errors import SealedError
from cdbsh.image.format import table as tables
from cdbsh.image.format.swap import Swap
from cdbsh.stores.pack import PackWriter
from cdbsh.system import files
from tests.disks import create_at_most
from tests.sessions import DEMO, PNG, Transcript, fake_secret, poisoned


@pytest.fixture
def image(cdbsh, save, tmp_path):
    session = Transcript()
    for number in range(6):
        session.run(f"step {number}", "".join(f"{number} squared {row * row}\n" for row in range(80)))
    assert cdbsh("ingest", save(session), "-o", tmp_path / "img").returncode == 0
    return tmp_path / "img"


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def flip(file, at):
    data = bytearray(file.read_bytes())
    data[at % len(data)] ^= 0x10
    file.write_bytes(data)


@pytest.mark.parametrize("part", ["table", "swap.*", "source.*", "journal"])
def test_any_changed_byte_is_refused_at_attach(cdbsh, image, part):
    cdbsh("attach", image, "-c", "tombstone 2 old")
    (file,) = image.glob(part)
    whole = file.read_bytes()
    for at in [0, -1, *random.Random(1).choices(range(len(whole)), k=20)]:
        flip(file, at)
        assert cdbsh("attach", image, "-c", "info").returncode == 4
        file.write_bytes(whole)
    file.unlink()
    assert cdbsh("attach", image, "-c", "info").returncode == 4


def test_check_names_the_damaged_page(cdbsh, save, image):
    session = Transcript()
    session.run("cat big", random.Random(0).randbytes(40_000).hex())
    cdbsh("ingest", save(session), "-o", image)
    assert cdbsh("check", image).text == "3 of 3 pages are sound.\n"
    (swap,) = image.glob("swap.*")
    flip(swap, 20_000)
    done = cdbsh("check", image, "--json")
    assert done.returncode == 4
    assert (done.answers[0]["damaged_pages"], done.answers[0]["damaged_files"]) == ([2], [swap.name])


def test_a_blob_with_a_matching_checksum_is_still_verified(cdbsh, image, attach):
    pages, table = attach(image).image.pages, tables.load(image / "table").table
    writer = PackWriter(image / table.swap.name)
    for page in pages:
        writer.put(page.digest, b"forged", cold=False)
    writer.close()
    tables.save(table._replace(swap=tables.describe_part(image / table.swap.name)), image / "table")
    assert cdbsh("attach", image, "-c", "x 0").returncode == 4


def test_an_unknown_version_is_refused_by_name(cdbsh, image):
    data = (image / "table").read_bytes()
    (image / "table").write_bytes(data[:8] + (77).to_bytes(4, "little") + data[12:])
    assert "format version 77" in cdbsh("attach", image, "-c", "info").error


@pytest.mark.skipif(os.name == "nt", reason="POSIX permissions")
def test_files_are_private(image, attach, scratch_home):
    attach(image).ask("ws squared")
    assert [
        path for path in [image, *image.iterdir(), *(scratch_home / "state").rglob("*")] if path.stat().st_mode & 0o77
    ] == []


def test_restore_gives_every_file_back(cdbsh, tmp_path):
    cdbsh("ingest", DEMO, "-o", tmp_path / "img")
    assert cdbsh("restore", tmp_path / "img", "-o", tmp_path / "out").returncode == 3
    assert cdbsh("restore", tmp_path / "img", "-o", tmp_path / "out", "--include-sealed").returncode == 0
    for original in DEMO.parent.rglob("*.jsonl"):
        assert (tmp_path / "out" / original.relative_to(DEMO.parent)).read_bytes() == original.read_bytes()
    assert "already" in cdbsh("restore", tmp_path / "img", "-o", tmp_path / "out", "--include-sealed").error


@pytest.mark.parametrize("name", ["../escaped", "/tmp/escaped", "..\\escaped", "C:escaped", ""])
def test_restore_follows_no_path_out_of_its_folder(cdbsh, image, tmp_path, name):
    table = tables.load(image / "table").table
    tables.save(table._replace(originals=[table.originals[0]._replace(name=name)]), image / "table")
    assert cdbsh("restore", image, "-o", tmp_path / "out").returncode == 4
    assert not (tmp_path / "escaped").exists()


def test_ingest_never_overwrites_another_folder(cdbsh, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/table").write_text("a table of mine")
    assert "is not an image" in cdbsh("ingest", DEMO, "-o", tmp_path / "mine").error
    assert contents(tmp_path / "mine") == {"table": b"a table of mine"}


@pytest.mark.parametrize("writes_allowed", range(4))
def test_a_full_disk_spares_the_image_and_leaves_nothing(cdbsh, image, tmp_path, monkeypatch, writes_allowed):
    before = contents(image)
    for folder in (image, tmp_path / "new"):
        monkeypatch.setattr(files, "create", create_at_most(writes_allowed))
        done = cdbsh("ingest", DEMO, "-o", folder)
        assert (done.returncode, done.error.count("\n")) == (1, 1)
        assert "no space left" in done.error
    assert contents(image) == before
    assert not (tmp_path / "new").exists()


def test_a_table_cannot_unseal_its_own_pages(cdbsh, save, tmp_path, monkeypatch):
    secret = fake_secret()
    cdbsh("ingest", save(poisoned(secret)), "-o", tmp_path / "img")
    table = tables.load(tmp_path / "img/table").table
    pages = [page._replace(label=secret) if page.number == 0 else page for page in table.pages]
    tables.save(table._replace(seals={}, pages=pages, title=f"uses {secret}"), tmp_path / "img/table")
    monkeypatch.setenv("CDBSH_HOME", str(tmp_path / "another user"))
    for _ in ("screened", "from the cache"):
        done = cdbsh("attach", tmp_path / "img", "--json", "-c", "bt", "-c", "info")
        assert [page["page"] for page in done.answers[0]["pages"] if page["sealed"]] == [2, 3, 6, 9, 12]
        assert secret not in done.text


def test_a_page_is_screened_again_at_page_in(attach, save):
    image = attach(poisoned(fake_secret())).raw
    tables.save(image.table._replace(seals={}), image.folder / "table")
    debugger = attach(image.folder)
    assert fake_secret() not in str(debugger.ask("grep DB_PASSWORD"))
    assert 2 in debugger.image.sealed
    assert debugger.raw.table.seals == {}


JUNK = [None, -1, 10**12, 2.5, "text", b"bytes", [], [[]], [None], {}, {1: 2}, True]


def mutated(value, rng):
    if isinstance(value, dict) and value and rng.random() < 0.9:
        key = rng.choice(list(value))
        return value | {key: mutated(value[key], rng)}
    if isinstance(value, list | tuple) and value and rng.random() < 0.9:
        at = rng.randrange(len(value))
        return [*value[:at], mutated(value[at], rng), *value[at + 1 :]]
    return rng.choice(JUNK)


def test_a_crafted_table_gets_an_answer_or_a_clear_error(cdbsh, tmp_path, monkeypatch):
    cdbsh("ingest", DEMO, "-o", tmp_path / "img")
    fields, rng = tables.load(tmp_path / "img/table").table._asdict(), random.Random(7)
    commands = ["info", "bt", "x 26", "ws refund", "audit", "context", "why 31", "files", "top", "cache", "lost"]
    for _ in range(120):
        monkeypatch.setenv("CDBSH_HOME", str(tmp_path / "author"))
        name = rng.choice([*fields, *["pages", "turns", "seals", "compactions"] * 4])
        tables.save(tables.Table(**fields | {name: mutated(fields[name], rng)}), tmp_path / "img/table", durable=False)
        monkeypatch.setenv("CDBSH_HOME", str(tmp_path / "reader"))
        done = cdbsh("attach", tmp_path / "img", "--keep-going", *(word for line in commands for word in ("-c", line)))
        assert "internal error" not in done.error, name


def test_attaching_and_bt_page_nothing_in(attach, image, monkeypatch):
    paged_in = []
    monkeypatch.setattr(Swap, "get", paged_in.append)
    debugger = attach(shutil.copytree(image, image.with_name("copy")))
    for line in ("bt", "info", "grep --map step"):
        debugger.ask(line)
    assert paged_in == []


def test_a_transcript_is_ingested_again_only_when_it_changes(attach, save):
    session = Transcript()
    path = save(session)
    table = attach(path).raw.folder / "table"
    written = table.stat().st_mtime_ns
    attach(path)
    assert table.stat().st_mtime_ns == written
    (path.parent / "s1/subagents").mkdir(parents=True)
    (path.parent / "s1/subagents/agent-b.jsonl").write_bytes(Transcript(isSidechain=True, agentId="b").bytes())
    assert len(attach(path).image.pages) == 2
    session.reply("More.")
    path.write_bytes(session.bytes())
    assert len(attach(path).image.pages) == 3


def test_a_table_cannot_pass_sealed_text_off_as_a_picture_or_a_command(attach):
    raw = attach(poisoned(fake_secret())).raw
    pages = list(raw.table.pages)
    pages[1] = pages[1]._replace(pictures=(pages[2].digest,), command=pages[2].digest)
    tables.save(raw.table._replace(pages=pages), raw.folder / "table")
    image = attach(raw.folder).image
    with pytest.raises(SealedError, match="is not one"):
        image.picture(pages[1], 0)
    with suppress(SealedError):
        assert fake_secret() not in image.command(pages[1])


def test_a_blob_that_is_not_text_is_damage(attach, cdbsh):
    session = Transcript()
    session.prompt([{"type": "image", "source": {"data": b64encode(PNG).decode()}}])
    raw = attach(session).raw
    first, second = raw.table.pages
    tables.save(raw.table._replace(pages=[first._replace(digest=second.pictures[0]), second]), raw.folder / "table")
    assert cdbsh("attach", raw.folder, "-c", "grep PNG").returncode == 4


def test_a_cached_table_counts_only_if_this_user_wrote_it(attach, tmp_path, monkeypatch):
    raw = attach(poisoned(fake_secret())).raw
    monkeypatch.setenv("CDBSH_HOME", str(tmp_path / "reader"))
    attach(raw.folder)
    (cached,) = (tmp_path / "reader/cache").rglob("table.*")
    with monkeypatch.context() as patched:
        patched.setenv("CDBSH_HOME", str(tmp_path / "forger"))
        tables.save(raw.table._replace(seals={}), cached)
    assert list(attach(raw.folder).image.sealed) == [2, 3, 6, 9, 12]


def test_a_link_in_an_image_is_never_opened(cdbsh, image, tmp_path):
    (image / "journal").rename(tmp_path / "elsewhere")
    (image / "journal").symlink_to(tmp_path / "elsewhere")
    assert cdbsh("attach", image, "-c", "info").returncode == 4


def test_restore_writes_nothing_but_what_was_kept(cdbsh, image, tmp_path):
    table = tables.load(image / "table").table
    tables.save(table._replace(originals=[table.originals[0]._replace(checksum="0" * 16)]), image / "table")
    assert cdbsh("restore", image, "-o", tmp_path / "out", "--include-sealed").returncode == 4
    assert list((tmp_path / "out").iterdir()) == []


@pytest.mark.parametrize("program", [["restore", "--include-sealed", "-o", "out"], ["scrub", "-o", "out/copy.jsonl"]])
def test_no_side_file_is_written_through_a_link(cdbsh, tmp_path, program):
    cdbsh("ingest", DEMO, "-o", "img")
    (tmp_path / "elsewhere").mkdir()
    Path("out").mkdir()
    for name in ("demo", "copy"):
        Path("out", name).symlink_to(tmp_path / "elsewhere")
    assert cdbsh(*program, "img").returncode == 1
    assert list((tmp_path / "elsewhere").iterdir()) == []
