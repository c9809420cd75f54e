"""The cost of an update follows the change, and its outcome does not depend on the steps."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cdbsh.gates.chain import Chain
from cdbsh.image.format import archive
from cdbsh.image.format.swap import Swap
from cdbsh.image.ingest import writer
from cdbsh.library import shelf
from cdbsh.library.catalog import shards
from cdbsh.system import workers
from tests.sessions import Transcript, fake_secret, poisoned
from tests.tools.scratch import scratch_home

WHOLE = poisoned(fake_secret()).bytes()


@settings(max_examples=8)
@given(st.lists(st.integers(0, len(WHOLE)), max_size=4))
def test_an_image_grown_in_steps_answers_as_one_made_at_once(cdbsh, ask, logs, restored, monkeypatch, cuts):
    monkeypatch.setattr(archive, "FRAME_BYTES", 1000)
    monkeypatch.setattr(writer, "BOOKMARK_BYTES", 0)

    def answers(sizes):
        with scratch_home():
            for size in sizes:
                (logs / "s1.jsonl").write_bytes(WHOLE[:size])
                cdbsh("sync", logs)
            lines = ["bt", "grep e", "ws walrus password", "compactions", *(f"x {page}" for page in range(13))]
            shown = cdbsh("attach", "s1", "--json", "--keep-going", *(word for line in lines for word in ("-c", line)))
            found = sorted((one["page"], one["text"]) for one in ask("search", "walrus region")["slices"])
            return shown.answers, found, restored("s1"), len(shelf.ids_on(shelf.library()))

    assert answers([*cuts, len(WHOLE)]) == answers([len(WHOLE)])


def test_only_what_is_new_is_screened_and_indexed(logs, synced, monkeypatch):
    session = Transcript()
    session.run("cat old", "the old walrus")
    (logs / "s1.jsonl").write_bytes(session.bytes())
    synced()
    (first,) = shards.folder().iterdir()
    session.reply("The new heron.")
    (logs / "s1.jsonl").write_bytes(session.bytes())
    screened, screen = [], Chain.screen
    monkeypatch.setattr(Chain, "clears", lambda gate, bodies, kind: False)
    monkeypatch.setattr(Chain, "screen", lambda gate, body, kind: screened.append(body) or screen(gate, body, kind))
    synced()
    (second,) = set(shards.folder().iterdir()) - {first}
    assert first.exists()
    assert [word in b"".join(screened) for word in (b"heron", b"walrus")] == [True, False]
    assert [word in second.read_bytes() for word in (b"heron", b"walrus")] == [True, False]


def test_a_new_sealed_page_leaves_the_old_ones_unread(ask, logs, synced, monkeypatch):
    password, session = fake_secret().lower(), Transcript()
    session.run("cat settings.env", f"DB_PASSWORD={password}")
    session.run("cat old", "the old walrus")
    (logs / "s1.jsonl").write_bytes(session.bytes())
    synced()
    session.reply(f"The heron took {password}.")
    (logs / "s1.jsonl").write_bytes(session.bytes())
    read, get = [], Swap.get
    monkeypatch.setattr(Swap, "get", lambda swap, digest: read.append(get(swap, digest)) or read[-1])
    synced()
    assert [word in b"".join(read) for word in (b"heron", b"walrus")] == [True, False]
    assert not any(password[3:].encode() in file.read_bytes() for file in shards.folder().iterdir())
    assert [len(ask("search", word)["slices"]) for word in ("heron", "walrus")] == [1, 1]


def test_small_shards_are_merged(ask, logs, synced):
    session = Transcript()
    animals = [f"walrus{letter}" for letter in "bcdfghjklmnp"]
    for animal in animals:
        session.reply(f"The {animal} arrived.")
        (logs / "s1.jsonl").write_bytes(session.bytes())
        synced()
    assert len(list(shards.folder().iterdir())) < 9
    assert [ask("search", animal)["slices"][0]["page"] for animal in animals] == list(range(1, 13))


@pytest.mark.parametrize("removal", [("forget", "s0"), ("attach", "s0", "-c", "tombstone 0 private")])
def test_a_session_leaves_the_index_without_the_other_shards_changing(cdbsh, ask, logs, synced, monkeypatch, removal):
    monkeypatch.setattr(workers, "BATCH_BYTES", 500)
    monkeypatch.setattr(workers, "MOST_WORKERS", 1)
    for number, animal in enumerate(["xylophage", "heron", "quokka", "walrus"]):
        (logs / f"s{number}.jsonl").write_bytes(Transcript(f"Feed the {animal}.", session=f"s{number}").bytes())
    synced()
    spared = {file for file in shards.folder().iterdir() if b"ylophage" not in file.read_bytes()}
    cdbsh(*removal)
    assert len(ask("search", "feed")["sessions"]) == 3
    assert spared
    assert spared <= set(shards.folder().iterdir())
    assert not any(b"ylophage" in file.read_bytes() for file in shards.folder().iterdir())


def test_a_value_learnt_later_leaves_the_index(logs, synced):
    password = fake_secret().lower()
    (logs / "a.jsonl").write_bytes(Transcript(f"Try {password} there.", session="a").bytes())
    synced()
    (logs / "b.jsonl").write_bytes(poisoned(password).bytes())
    synced()
    kept = [shelf.library() / "catalog.sqlite", *shards.folder().iterdir()]
    assert not any(password[3:].encode() in file.read_bytes() for file in kept)


def test_words_are_found_in_either_form_of_unicode(ask, logs, synced):
    (logs / "a.jsonl").write_bytes(Transcript("Order a cre\u0300me.").bytes())
    synced()
    assert len(ask("search", "cr\u00e8me")["slices"]) == 1
