"""Many sessions in one store."""

from contextlib import closing

import pytest

from cdbsh.readers.terminal.opencode import OpenCode
from tests.readers.terminal.test_opencode_database import Store, text


@pytest.fixture
def store(logs):
    made = Store(logs / "opencode/opencode.db")
    made.session("ses_a", text("Tour the folder"), text("Toured."))
    with closing(made.database):
        yield made


def test_one_session_opens_and_several_must_be_chosen_from(cdbsh, store):
    assert cdbsh("attach", store.path, "-c", "x/r 1").text == "Toured."
    store.session("ses_b", text("Another matter"))
    assert f"{store.path}#ID" in cdbsh("attach", store.path, "-c", "info").error
    assert cdbsh("attach", f"{store.path}#ses_b", "-c", "x/r 0").text == "Another matter"
    assert cdbsh("ingest", f"{store.path}#ses_a", "-o", "img").returncode == 0


def test_only_its_own_records_are_kept_and_only_changes_are_read(ask, logs, store, synced, restored, monkeypatch):
    synced()
    store.session("ses_b", text("Another matter"))
    counts = ask("sync", logs)
    assert (counts["added"], counts["updated"]) == (1, 0)
    (kept,) = restored("ses_a")
    assert [word in kept for word in (b"Toured.", b"Another matter", b"private login")] == [True, False, False]
    monkeypatch.delattr(OpenCode, "sessions_in")
    assert len(synced()) == 2


def test_a_forgotten_session_of_a_store_stays_so(cdbsh, store, synced):
    synced()
    cdbsh("forget", "ses_a")
    store.session("ses_b", text("Another matter"))
    assert [one["agent_id"] for one in synced()] == ["ses_b"]
