import json
import sqlite3
from contextlib import closing

import pytest

from cdbsh.core.errors import CdbshError
from cdbsh.core.events import About, Skipped, Spawn
from cdbsh.readers.terminal.opencode import OpenCode
from tests.readers.reading import Reading, write

SCHEMA = """
    PRAGMA journal_mode = WAL;
    CREATE TABLE project(id, worktree, vcs);
    CREATE TABLE session(id, project_id, parent_id, directory, title, revert, share_url, time_created, time_updated);
    CREATE TABLE message(id, session_id, time_created, time_updated, data);
    CREATE TABLE part(id, message_id, session_id, time_created, time_updated, data);
    CREATE TABLE credential(value);
    INSERT INTO project VALUES ('p', '/repository', 'git');
    INSERT INTO credential VALUES ('a private login');
"""
reader = OpenCode()


class Store:
    """A database that its agent still has open, so that every row is in the write-ahead log."""

    def __init__(self, path):
        path.parent.mkdir(parents=True)
        self.path = path
        self.database = sqlite3.connect(path, isolation_level=None)
        self.database.executescript(SCHEMA)

    def session(self, name, *parts, parent=None):
        self.database.execute(
            "INSERT INTO session VALUES (?, 'p', ?, '/tree', 'Tour', NULL, 'a private link', 1, 1)", (name, parent)
        )
        for number, part in enumerate(parts):
            info, key = json.dumps({"role": "assistant" if number else "user"}), f"{name}.{number}"
            self.database.execute("INSERT INTO message VALUES (?, ?, ?, 1, ?)", (key, name, number, info))
            self.database.execute("INSERT INTO part VALUES (?, ?, ?, 1, 1, ?)", (key, key, name, json.dumps(part)))

    def read(self, name):
        paths = []
        for file, data in reader.export(self.path, name).items():
            paths.append(write(self.path.parent / "exported" / file, json.loads(data)))
        return Reading(paths[0])


def text(words):
    return {"type": "text", "text": words}


@pytest.fixture
def store(scratch_home):
    made = Store(scratch_home / ".local/share/opencode/opencode.db")
    task = {"type": "tool", "tool": "task", "callID": "c", "state": {"status": "running"}}
    task["state"]["metadata"] = {"sessionId": "ses_child"}
    made.session("ses_a", text("Tour the folder"), task)
    made.session("ses_child", text("Count"), parent="ses_a")
    made.session("ses_b", text("Another matter"))
    with closing(made.database):
        yield made


def test_subagents_and_empty_sessions_are_not_listed_but_orphans_are(store):
    store.session("ses_empty")
    store.session("ses_orphan", text("Lost"), parent="ses_gone")
    assert [session.id for session in reader.sessions_in(store.path)] == ["ses_a", "ses_b", "ses_orphan"]


def test_a_session_is_read_with_its_subagent(store):
    reading = store.read("ses_a")
    assert reading.of(About) == [About(id="ses_a", cwd="/tree", title="Tour", project="/repository")]
    assert reading.first("Count").thread == "ses_child" and Spawn("ses_child", "c") in reading.of(Spawn)


def test_an_export_holds_nothing_but_the_session(store):
    exported = b"".join(reader.export(store.path, "ses_a").values())
    assert b"private" not in exported and b"Another" not in exported


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE part SET time_updated = 2 WHERE session_id = 'ses_child'",
        "DELETE FROM message WHERE id = 'ses_a.1'",
        "UPDATE session SET title = 'Renamed' WHERE id = 'ses_a'",
    ],
)
def test_only_the_stamp_of_a_changed_session_changes(store, change):
    before = reader.sessions_in(store.path)
    store.database.execute(change)
    assert [old == new for old, new in zip(before, reader.sessions_in(store.path), strict=True)] == [False, True]


def test_a_write_in_progress_is_neither_seen_nor_awaited(store):
    store.database.execute("BEGIN IMMEDIATE")
    store.session("ses_new", text("Not yet"))
    assert len(reader.sessions_in(store.path)) == 2


def test_a_damaged_row_loses_no_other(store):
    store.database.execute("UPDATE part SET data = x'7bff' WHERE id = 'ses_a.1'")
    reading = store.read("ses_a")
    assert reading.of(Skipped) and reading.texts("prompt") == ["Tour the folder", "Count"]


def test_an_id_is_never_a_path(store):
    store.session("ses_/../../x", text("Odd"))
    assert list(reader.export(store.path, "ses_/../../x")) == ["ses________x.json"]


def test_where_stores_are(store, tmp_path, monkeypatch):
    assert list(reader.stores()) == [store.path]
    kilo = Store(tmp_path / "kilo/kilo.db")
    with closing(kilo.database):
        kilo.session("ses_k", text("Hello"))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.setenv("OPENCODE_DB", str(store.path))
    assert list(reader.stores()) == [store.path, kilo.path]
    assert kilo.read("ses_k").of(About)[0].agent == "kilo"


def test_other_files_are_no_stores(store, tmp_path):
    with closing(sqlite3.connect(tmp_path / "other.db")) as other:
        other.execute("CREATE TABLE session(id)")
    paths = store.path, tmp_path / "other.db", write(tmp_path / "a.json", {}), tmp_path, tmp_path / "missing"
    assert [reader.is_store(path) for path in paths] == [True, False, False, False, False]
    with pytest.raises(CdbshError, match="no such table"):
        reader.sessions_in(tmp_path / "other.db")
