"""The library's list of sessions and its index. Both are derived: the images on the shelf are the truth."""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Self

from cdbsh.core.errors import CdbshError
from cdbsh.core.verdict import WITHHELD
from cdbsh.gates.chain import Chain
from cdbsh.library import shelf
from cdbsh.library.catalog.database import CatalogDatabase
from cdbsh.library.catalog.describing import storable
from cdbsh.library.catalog.sharing import attached_decisions
from cdbsh.library.catalog.updating import Updater, out_of_date
from cdbsh.library.listing import Listed
from cdbsh.system import files
from cdbsh.text.encoding import encode

NAMES_SHOWN = 5


def catalog_file() -> Path:
    return shelf.library() / "catalog.sqlite"


@contextmanager
def glance() -> Iterator[CatalogDatabase]:
    """The catalog as it was last written, or an empty one, with no wait for a sync and no catching up."""
    try:
        database = CatalogDatabase(catalog_file()) if catalog_file().exists() else None
    except sqlite3.DatabaseError:
        database = None
    database = database or CatalogDatabase(":memory:", create=True)
    with closing(database.connection):
        yield database


class Catalog:
    """Entering it brings it up to date with the shelf and the journals."""

    def __init__(self, gate: Chain) -> None:
        self.gate = gate
        self.images: dict[str, Listed] = {}
        self.doubted: set[str] = set()  # images that were found to differ from their rows, which leaving it puts right
        self._database: CatalogDatabase | None = None

    def __enter__(self) -> Self:
        if shelf.library().is_dir() and not self._is_current():
            with self.changing():
                pass
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        with closing(self):
            if self.doubted and not error:
                with self.changing() as updater:
                    updater.doubt(self.doubted)
            if isinstance(error, sqlite3.DatabaseError):
                raise self._failure(error) from error

    def close(self) -> None:
        if self._database:
            self._database.connection.close()
        self._database = None

    @property
    def database(self) -> CatalogDatabase:
        self._database = self._database or CatalogDatabase(":memory:", create=True)  # nothing was ever synced
        return self._database

    def _is_current(self) -> bool:
        try:
            return self._open() and not out_of_date(self.images) and self._knows_attached_decisions()
        except sqlite3.DatabaseError as error:
            raise self._failure(error) from error

    def _knows_attached_decisions(self) -> bool:
        return self.database.state("attached") == attached_decisions()

    def _open(self) -> bool:
        """Whether there is a catalog of this version that can be read."""
        self.close()
        if not catalog_file().exists():
            return False
        try:
            self._database = CatalogDatabase(catalog_file())
            self.images = self._database.images()
        except (sqlite3.DatabaseError, TypeError, ValueError):
            return False
        return True

    @contextmanager
    def changing(self, *, afresh: bool = False) -> Iterator[Updater]:
        """One transaction, with the library to ourselves. `afresh` makes the catalog and the index again."""
        with files.locked(files.make_folder(shelf.library())):
            try:
                if afresh or not self._open():
                    self._create()
                shelf.sweep(self.images)
                with self.database.connection:
                    updater = Updater(self.database, self.images, self.gate)
                    updater.catch_up()
                    yield updater
                    updater.catch_up()
                    updater.compact()
            except sqlite3.DatabaseError as error:
                raise self._failure(error) from error

    def _create(self) -> None:
        self.close()
        catalog_file().with_name("catalog.sqlite-journal").unlink(missing_ok=True)
        files.create(catalog_file()).close()
        self._database, self.images = CatalogDatabase(catalog_file(), create=True), {}

    def _failure(self, error: sqlite3.DatabaseError) -> CdbshError:
        if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN")):
            return CdbshError(f"cannot write in {shelf.library()} ({error}); free some space and try again")
        return CdbshError(f"{catalog_file()} is damaged; `cdbsh check` makes it again, and no session is lost")

    @property
    def sessions(self) -> dict[str, Listed]:
        return {one.id: one for one in self.images.values() if one.role == "listed"}

    def images_of(self, sessions: Sequence[Listed]) -> list[Listed]:
        """All that are kept of these sessions, the listed ones first."""
        wanted = {one.id for one in sessions}
        return [*sessions, *(one for one in self.images.values() if one.role != "listed" and one.session in wanted)]

    def newest_first(
        self,
        *,
        projects: Sequence[str] = (),
        agents: Sequence[str] = (),
        since: float | None = None,
        before: float | None = None,
    ) -> list[Listed]:
        """Those with one of `projects` in their folder, by one of `agents`, that were active between the two times."""
        in_project = " OR ".join(["instr(folded(project), folded(?))"] * len(projects)) or "1"
        by_agent = " OR ".join(["instr(agent, lower(?)) = 1"] * len(agents)) or "1"
        rows = self.database.execute(
            f"SELECT id FROM images WHERE role = 'listed' AND ({in_project}) AND ({by_agent}) "
            "AND coalesce(coalesce(ended, 0) >= ?, 1) AND coalesce(coalesce(started, 0) < ?, 1) "
            "ORDER BY ended DESC, id",
            (*map(storable, (*projects, *agents)), since, before),
        )
        return [self._screened(self.images[image_id]) for (image_id,) in rows if image_id in self.images]

    def _screened(self, listed: Listed) -> Listed:
        """An image meets new rules when it is next read, but its row is shown without that."""
        if not listed.pages or listed.gate == self.gate.version:
            return listed

        def clean(text: str) -> str:
            return WITHHELD if self.gate.screen(encode(text), "note") else text

        return listed._replace(title=clean(listed.title), project=clean(listed.project), branch=clean(listed.branch))

    def find(self, name: str) -> Listed:
        """The image that `last` stands for, or the start of our id, of the agent's or of its file's name."""
        if not self.images:
            raise CdbshError(f"'{name}' is not a file, and the library is empty; run `cdbsh sync`, or try `cdbsh demo`")
        if name == "last":
            listed = self.newest_first()
            return next((one for one in listed if not one.parent), listed[0])
        everything = self.images.values()
        matching = (
            [one for one in everything if name in (one.id, one.name)]
            or _latest([one for one in everything if name == one.agent_id])
            or [one for one in everything if one.id.startswith(name)]
            or _latest([one for one in everything if one.agent_id.startswith(name)])
            or _latest([one for one in everything if os.path.split(one.source)[1].startswith(name)])
        )
        if not matching or not name:
            raise CdbshError(f"no file or session is named '{name}'; `cdbsh sessions` lists them")
        if len(matching) > 1:
            ids = ", ".join(one.id for one in matching[:NAMES_SHOWN])
            raise CdbshError(f"'{name}' could be {ids}; use one of these ids")
        return matching[0]


def _latest(images: list[Listed]) -> list[Listed]:
    """One for each session: the listed image if it is among them."""
    ordered = sorted(images, key=lambda one: (one.role == "listed", one.role != "version", one.modified))
    return list({one.session: one for one in ordered}.values())
