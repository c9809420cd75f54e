"""The library's list of sessions and its index. Both are derived: the images on the shelf are the truth."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import msgpack

from cdbsh.core.errors import CdbshError, DamageError, PluginError
from cdbsh.core.protocols import Gate
from cdbsh.image import index
from cdbsh.image.opening import open_image
from cdbsh.library import shelf
from cdbsh.library.listing import Listed, Stamps, described
from cdbsh.system import files
from cdbsh.system.files import Stamp

VERSION = 1
MOST_STALE_SHARE = 0.25  # of the index that may belong to earlier versions of sessions before it is rebuilt

_SCHEMA = f"""
BEGIN;
CREATE TABLE sessions(id TEXT PRIMARY KEY, row BLOB);
CREATE TABLE refused(id TEXT PRIMARY KEY, row BLOB);
CREATE TABLE made_by(version TEXT);
{index.SCHEMA}
COMMIT;
"""


class Catalog:
    """Entering it brings it up to date with the shelf, the journals and today's gate."""

    def __init__(self, gate: Gate) -> None:
        self.gate = gate
        self._file = shelf.library() / "catalog.sqlite"
        self._version = f"{VERSION} {index.VERSION} {gate.version}"
        self._must_purge = False
        self.found_damaged: list[str] = []  # they are listed as such, and the next sync mends them
        self._database = sqlite3.connect(":memory:")

    def __enter__(self) -> Self:
        if not shelf.library().is_dir():
            self._connect(":memory:", create=True)
        elif not self._is_current():
            with self.changing():
                pass
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if self.found_damaged and not error:
            with self.changing():
                for session_id in self.found_damaged:
                    self.register(session_id)
        self.close()
        if isinstance(error, sqlite3.DatabaseError):
            raise CdbshError(f"cannot use {self._file} ({error}); delete it, and it will be built again") from error

    def close(self) -> None:
        self._database.close()

    def _connect(self, file: Path | str, *, create: bool = False) -> None:
        self._database.close()
        self._database = sqlite3.connect(file, timeout=files.LOCK_WAIT_SECONDS)
        self._database.executescript("PRAGMA synchronous = OFF; PRAGMA secure_delete = ON;" + _SCHEMA * create)
        self.index = index.Index(self._database)
        self.sessions = {key: Listed(*row) for key, row in self._rows("sessions")}

    def _rows(self, table: str) -> Iterator[tuple[str, Any]]:
        for key, row in self._database.execute(f"SELECT id, row FROM {table}"):
            try:
                yield key, msgpack.unpackb(row, unicode_errors="surrogatepass")
            except (TypeError, ValueError):
                raise sqlite3.DatabaseError("a malformed row") from None

    def _put(self, table: str, key: str, row: object) -> None:
        packed = msgpack.packb(row, unicode_errors="surrogatepass")
        self._database.execute(f"REPLACE INTO {table} VALUES (?, ?)", (key, packed))

    def _open(self) -> bool:
        """Whether there is a sound catalog, made by this version and this gate."""
        if not self._file.exists():
            return False
        try:
            self._connect(self._file)
            return self._database.execute("SELECT version FROM made_by").fetchall() == [(self._version,)]
        except (sqlite3.DatabaseError, TypeError):
            return False

    def _is_current(self) -> bool:
        return self._open() and not self._out_of_date()

    def _out_of_date(self) -> list[str]:
        """The sessions that came, went or changed."""
        library = str(shelf.library())
        names = {entry.name for entry in os.scandir(library) if len(entry.name) == shelf.ID_LENGTH}
        known = {name: list(map(tuple, listed.standing)) for name, listed in self.sessions.items()}
        return sorted(name for name in names | known.keys() if known.get(name) != _standing(library, name))

    @contextmanager
    def changing(self) -> Iterator[None]:
        """One transaction, with the library to ourselves."""
        with files.locked(files.make_folder(shelf.library())):
            try:
                if not self._open():
                    self._database.close()
                    files.create(self._file).close()
                    self._connect(self._file, create=True)
                    self._must_purge = True
                with self._database:
                    self._catch_up()
                    yield
                    self._catch_up()
            except sqlite3.OperationalError as error:
                raise CdbshError(f"cannot write {self._file} ({error}); free some space and try again") from error

    def _catch_up(self) -> None:
        if not self._must_purge:
            for name in self._out_of_date():
                self.register(name)
        sizes = self.index.sizes
        live = sum(sizes[listed.number] for listed in self.sessions.values() if listed.pages)
        if self._must_purge or live < (1 - MOST_STALE_SHARE) * sum(sizes):
            self._rebuild()

    def _rebuild(self) -> None:
        """Words cannot be taken out of the index one session at a time, so what must go costs a new one."""
        self.index.clear()
        for table in ("sessions", "refused", "made_by"):
            self._database.execute(f"DELETE FROM {table}")
        self._database.execute("INSERT INTO made_by VALUES (?)", (self._version,))
        self.sessions, self._must_purge = {}, False
        for name in self._out_of_date():
            self.register(name)

    def register(self, session_id: str) -> None:
        """List and index an image as it now stands on the shelf."""
        old = self.sessions.pop(session_id, None)
        self._database.execute("DELETE FROM sessions WHERE id = ?", (session_id,))
        folder, standing = shelf.library() / session_id, _standing(str(shelf.library()), session_id)
        if standing is None:
            self._must_purge |= old is not None
            return
        listed = Listed(
            id=session_id,
            number=self.index.next_session,
            standing=standing,
            stamps=[],
            source=old.source if old else "",
        )
        try:
            image = open_image(folder, self.gate)
            listed = described(listed, image)
            self.index.add(image, inner_words=False)
        except (DamageError, PluginError):
            listed = listed._replace(title="[cannot be opened: see `cdbsh check`]", stamps=[], pages=0)
        self._must_purge |= old is not None and listed.sealed > 0 and listed.withheld != old.withheld
        self.sessions[session_id] = listed
        self._put("sessions", session_id, listed)

    def refused(self) -> dict[str, Stamps]:
        """The files that hold no session, and are not tried again until they change."""
        return dict(self._rows("refused"))

    def refuse(self, session_id: str, stamps: Stamps) -> None:
        self._put("refused", session_id, stamps)

    def newest_first(self) -> list[Listed]:
        return sorted(self.sessions.values(), key=lambda listed: (-(listed.ended or 0), listed.id))

    def find(self, name: str) -> Listed:
        """The session that `last`, or the start of our id, the agent's or the file's name, stands for."""
        listed = self.newest_first()
        if not listed:
            raise CdbshError(f"'{name}' is not a file, and the library is empty; run `cdbsh sync`, or try `cdbsh demo`")
        if name == "last":
            return listed[0]
        matching = [one for one in listed if one.id.startswith(name)] or [
            one for one in listed if one.agent_id.startswith(name) or os.path.split(one.source)[1].startswith(name)
        ]
        if not matching or not name:
            raise CdbshError(f"no file or session is named '{name}'; `cdbsh sessions` lists them")
        if len(matching) > 1:
            raise CdbshError(f"'{name}' could be {', '.join(one.id for one in matching[:5])}; use one of these ids")
        return matching[0]


def _standing(library: str, session_id: str) -> Stamps | None:
    """None for a folder with no table, such as a killed ingest leaves."""
    table, journal = (Stamp.of(f"{library}/{session_id}", name) for name in ("table", "journal"))
    return [table, journal] if table.size >= 0 else None
