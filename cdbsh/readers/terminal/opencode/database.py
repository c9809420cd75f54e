"""The SQLite file that holds all the sessions. It holds logins too, so only the tables named here are ever read."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cdbsh.core.errors import CdbshError
from cdbsh.core.protocols import StoredSession
from cdbsh.readers.common.places.store_files import opening_of
from cdbsh.sources.source import Record
from cdbsh.text.encoding import encode

if TYPE_CHECKING:
    from sqlite3 import Connection

_MAGIC = b"SQLite format 3\0"
_TABLES = {"session", "message", "part"}


def is_one(path: Path) -> bool:
    if not opening_of(path).startswith(_MAGIC):
        return False
    try:
        with _snapshot(path) as database:
            return _tables(database) >= _TABLES
    except (OSError, CdbshError):
        return False


def sessions(path: Path) -> list[StoredSession]:
    """A part changes in place without touching its session's row, so a stamp covers all three tables."""
    signs: dict[str, list[Any]] = defaultdict(list)
    with _snapshot(path) as database:
        for table in ("message", "part"):
            query = f"SELECT session_id, count(*), sum(time_updated) FROM {table} GROUP BY session_id"
            for session_id, *sign in database.execute(query):
                signs[session_id].append(sign)
        begun = set(signs)
        for session_id, *sign in database.execute("SELECT id, time_updated, title, revert FROM session"):
            signs[session_id].append(sign)
        children = _children(database)
    return [
        StoredSession(id=root, stamp=sha256(encode(repr([signs[one] for one in _family(root, children)]))).hexdigest())
        for root in children[None]
        if root in begun
    ]


def export(path: Path, session_id: str) -> dict[str, bytes]:
    """As `opencode export` would write the session, and each of its subagents in a folder beside that."""
    with _snapshot(path) as database:
        main, *subagents = (_document(database, one) for one in _family(session_id, _children(database)))
    if path.name.startswith("kilo"):
        main["program"] = "kilo"
    stem = file_stem(session_id)
    documents = {f"{stem}.json": main} | {f"{stem}/{file_stem(one['info']['id'])}.json": one for one in subagents}
    return {name: json.dumps(document, separators=(",", ":")).encode() for name, document in documents.items()}


def file_stem(session_id: str) -> str:
    return re.sub(r"[^\w-]", "_", session_id)


@contextmanager
def _snapshot(path: Path) -> Iterator["Connection"]:
    """The database at one moment, with the rows that are still in its write-ahead log. The agent may go on writing."""
    import sqlite3  # slow to import

    path = path.resolve()
    # To read one, SQLite makes a log if there is none. Where it cannot, nothing is writing either.
    at_rest = not os.access(path.parent, os.W_OK) and not path.with_name(f"{path.name}-wal").exists()
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro&immutable={at_rest:d}", uri=True)) as database:
            database.text_factory = lambda data: data.decode(errors="replace")
            database.execute("BEGIN")
            yield database
    except sqlite3.Error as error:
        raise CdbshError(f"{path} cannot be read as OpenCode's database ({error})") from error


def _tables(database: "Connection") -> set[str]:
    return {name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}


def _children(database: "Connection") -> Mapping[str | None, list[str]]:
    """The ids of the sessions, by their parent's. One whose parent is gone stands alone, under None."""
    parents = dict(database.execute("SELECT id, parent_id FROM session ORDER BY time_created, id"))
    children = defaultdict(list)
    for session_id, parent in parents.items():
        children[parent if parent in parents else None].append(session_id)
    return children


def _family(root: str, children: Mapping[str | None, list[str]]) -> list[str]:
    """A session, then its subagents and theirs."""
    family = [root]
    for session_id in family:
        family += [child for child in children[session_id] if child != root]
    return family


def _document(database: "Connection", session_id: str) -> Record:
    info = _info(database, session_id)
    parts = defaultdict(list)
    query = "SELECT id, message_id, data FROM part WHERE session_id = ? ORDER BY id"
    for part_id, message_id, data in database.execute(query, [session_id]):
        parts[message_id].append(_object(data) | {"id": part_id, "sessionID": session_id, "messageID": message_id})
    query = "SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id"
    messages = [
        {"info": _object(data) | {"id": message_id, "sessionID": session_id}, "parts": parts[message_id]}
        for message_id, data in database.execute(query, [session_id])
    ]
    return {"info": info, "messages": messages}


def _info(database: "Connection", session_id: str) -> Record:
    found = database.execute("SELECT * FROM session WHERE id = ?", [session_id])
    if (values := found.fetchone()) is None:
        raise CdbshError(f"the database has no session {session_id}")
    row = {column[0]: value for column, value in zip(found.description, values, strict=True)}
    info = {name: row.get(name) for name in ("id", "slug", "directory", "title", "version")} | {
        "projectID": row.get("project_id"),
        "parentID": row["parent_id"],
        "time": {"created": row["time_created"], "updated": row.get("time_updated")},
        "revert": row.get("revert") and _object(row["revert"]),
        "repository": _repository(database, row.get("project_id")),
    }
    return {name: value for name, value in info.items() if value is not None}


def _repository(database: "Connection", project_id: Any) -> Any:
    """The main folder of the repository, which an export lacks."""
    if "project" not in _tables(database):
        return None
    found = database.execute("SELECT worktree FROM project WHERE id = ? AND vcs = 'git'", [project_id]).fetchone()
    return found and found[0]


def _object(data: Any) -> Record:
    """A row that is damaged is kept as text, for the reader to count."""
    try:
        return {**json.loads(data)}
    except (RecursionError, TypeError, ValueError):
        return {"damaged": str(data)}
