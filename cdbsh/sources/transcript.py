"""The files of one session, as a reader sees them."""

import os
import stat
from pathlib import Path

from cdbsh.core.errors import CdbshError
from cdbsh.core.protocols import StoredSession
from cdbsh.sources.source import Source
from cdbsh.system.files import Stamp

NOT_STORED = StoredSession(id="", stamp="")


class Transcript:
    """A session's main file, and the side files that its reader asks for. The image keeps them all."""

    def __init__(self, path: Path, *, origin: str | None = None, stored: StoredSession = NOT_STORED) -> None:
        """If `path` is only a copy, `origin` is where the session lives: a file, a store, or "" for a pipe."""
        if not stat.S_ISREG(path.stat().st_mode):
            raise CdbshError(f"{path} is not a regular file; name the transcript itself")
        self.path = path.resolve()
        self.origin = str(self.path) if origin is None else origin
        self.stored = stored
        self.folder = self.path.parent
        self.main = Source(self.folder, self.path.name)
        self.sources = {self.main.name: self.main}
        self._watched: dict[str, Stamp] = {}

    def afresh(self) -> "Transcript":
        """To be read again."""
        return Transcript(self.path, origin=self.origin, stored=self.stored)

    def side(self, name: str) -> Source | None:
        """A file at a path relative to the main one. None if it is missing, or leads out of the folder."""
        path = self._inside(name)
        if path is None or not path.is_file():
            return None
        name = path.relative_to(self.folder).as_posix()
        return self.sources.setdefault(name, Source(self.folder, name))

    def neighbour(self, path: Path) -> Source | None:
        """A file of this session in another of its agent's folders. A copy of the session has it beside the main file.

        The reader must have found it by the agent's own layout, and never by a path that the transcript gives.
        """
        if path.is_symlink() or not path.is_file():
            return None
        source = Source(self.folder, Path(os.path.relpath(path.resolve(), self.folder)).as_posix())
        return self.sources.setdefault(source.name, source)

    def under(self, name: str) -> list[Source]:
        """Every file below a folder beside the main file. A file that appears there later counts as a change."""
        path = self._inside(name)
        if path is None or path == self.folder:
            return []
        self._watched[name] = Stamp.of(self.folder, name)
        if not path.is_dir():
            return []
        found: list[Source] = []
        for child in sorted(path.iterdir()):
            below = f"{name}/{child.name}"
            if child.is_dir() and not child.is_symlink():
                found += self.under(below)
            elif source := self.side(below):
                found.append(source)
        return found

    def stamps(self) -> list[Stamp]:
        return [*(source.stamp for source in self.sources.values()), *self._watched.values()]

    def _inside(self, name: str) -> Path | None:
        try:
            path = (self.folder / name).resolve()
            path.exists()  # raises on a name that the system cannot take
        except (OSError, RuntimeError, ValueError):
            return None
        return path if path.is_relative_to(self.folder) else None
