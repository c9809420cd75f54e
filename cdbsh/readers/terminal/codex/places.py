"""Where Codex keeps rollouts, and finding one among thousands by its name or its first line."""

import os
import re
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date, timedelta
from functools import lru_cache
from io import BufferedReader
from pathlib import Path
from typing import NamedTuple

import zstandard

from cdbsh.readers.common.paths import codex_home
from cdbsh.system.files import Stamp

LIVE, ARCHIVED = "sessions", "archived_sessions"
_NAME = r"rollout-(\d{4}-\d\d-\d\d)T\d\d-\d\d-\d\d-([^_.]+)(?:_([^.]+))?\.jsonl(?:\.zst)?"
_PARENT = rb'"parent_thread_id": ?"([\w-]+)"'
_HEADER_BYTES = 1 << 18
_CLOCK_TICK_NS = 50_000_000  # a folder that changed this recently may change again and keep its time
_MAX_DAYS = 3660


class RolloutFile(NamedTuple):
    """A thread starts in one file, and goes on in a new one after each revert."""

    thread: str
    revert: str  # empty in a thread's first file. These ids sort by time
    day: str  # on which the file was made, in local time
    path: Path

    @classmethod
    def at(cls, path: Path) -> "RolloutFile | None":
        name = re.fullmatch(_NAME, path.name)
        return cls(thread=name[2], revert=name[3] or "", day=name[1], path=path) if name else None

    @property
    def id(self) -> str:
        """By which another file names it as its base."""
        return self.revert or self.thread


def day_folder(day: str) -> Path:
    return codex_home().joinpath(LIVE, *day.split("-"))


def home_of(rollout: Path) -> Path | None:
    """Codex's own folder, if the file lies where Codex puts rollouts."""
    folders = rollout.parts[:-1]
    if folders[-1:] == (ARCHIVED,):
        return rollout.parents[1]
    if folders[-4:-3] == (LIVE,) and all(map(str.isdigit, folders[-3:])):
        return rollout.parents[4]
    return None


def newest_rollouts(home: Path) -> Iterator[Path]:
    """One file for each thread: that of its last revert, which leads to the others, and plain rather than packed."""
    found = {path for folder in (LIVE, ARCHIVED) for path in (home / folder).rglob("rollout-*.json*")}
    reverts = sorted(filter(None, (RolloutFile.at(path) for path in found if "_" in path.name)))
    last_reverts = {file.thread: file.revert for file in reverts}
    for path in sorted(found, key=str):
        file = RolloutFile.at(path) if last_reverts else None
        if file and file.revert < last_reverts.get(file.thread, ""):
            continue
        if path.suffix in (".json", ".jsonl") or (path.suffix == ".zst" and path.with_suffix("") not in found):
            yield path


class Neighbourhood:
    """The rollouts that one can reach: those beside it and, if it lies in Codex's folder, all that are there."""

    def __init__(self, rollout: Path) -> None:
        self._folder = rollout.parent
        self._home = home_of(rollout)

    def with_id(self, rollout_id: str) -> RolloutFile | None:
        return next(filter(None, (listing.by_id.get(rollout_id) for listing in self._listings("*/*/*"))), None)

    def of_thread(self, thread: str) -> list[RolloutFile]:
        return _in_order(file for listing in self._listings("*/*/*") for file in listing.by_thread.get(thread, ()))

    def children(self, parent: str, first_day: date, last_day: date) -> list[RolloutFile]:
        """A parent does not name its reviewers, so the first line of each file of those days is asked."""
        length = min((last_day - first_day).days + 1, _MAX_DAYS)
        days = [(first_day + timedelta(days=number)).isoformat() for number in range(length)]
        return _in_order(
            file
            for day in days
            for listing in self._listings(day.replace("-", "/"))
            for file in listing.by_parent(day).get(parent, ())
        )

    def _listings(self, day_pattern: str) -> Iterator["_FolderListing"]:
        folders = [self._folder]
        if self._home:
            folders += [*(self._home / LIVE).glob(day_pattern), self._home / ARCHIVED]
        return map(_listing, dict.fromkeys(folders))


def _in_order(files: Iterable[RolloutFile]) -> list[RolloutFile]:
    """Of the copies of one file, the first that was found stands."""
    distinct: dict[str, RolloutFile] = {}
    for file in files:
        distinct.setdefault(file.id, file)
    return sorted(distinct.values())


class _FolderListing:
    def __init__(self, folder: Path) -> None:
        self.by_id: dict[str, RolloutFile] = {}
        self.by_thread: defaultdict[str, list[RolloutFile]] = defaultdict(list)
        self._by_day: defaultdict[str, list[RolloutFile]] = defaultdict(list)
        self._by_day_and_parent: dict[str, dict[str, list[RolloutFile]]] = {}
        with suppress(OSError), os.scandir(folder) as entries:
            names = sorted(entry.name for entry in entries if entry.name.startswith("rollout-") and entry.is_file())
            for file in filter(None, (RolloutFile.at(folder / name) for name in names)):
                self.by_id.setdefault(file.id, file)  # a plain file sorts before its packed copy
                self.by_thread[file.thread].append(file)
                self._by_day[file.day].append(file)

    def by_parent(self, day: str) -> dict[str, list[RolloutFile]]:
        if day not in self._by_day_and_parent:
            children = self._by_day_and_parent[day] = {}
            for file in self._by_day.get(day, ()):
                if parent := _parent_of(file.path):
                    children.setdefault(parent, []).append(file)
        return self._by_day_and_parent[day]


def _listing(folder: Path) -> _FolderListing:
    """A sync reads many sessions of each folder, and lists it once."""
    modified = Stamp.of(folder, ".").modified
    return _settled_listing(folder, modified) if time.time_ns() - modified > _CLOCK_TICK_NS else _FolderListing(folder)


@lru_cache(maxsize=_MAX_DAYS)
def _settled_listing(folder: Path, modified: int) -> _FolderListing:
    return _FolderListing(folder)


def _parent_of(path: Path) -> str:
    with suppress(OSError, zstandard.ZstdError):
        packed = path.suffix == ".zst"
        with BufferedReader(zstandard.open(path)) if packed else path.open("rb") as file:
            if parent := re.search(_PARENT, file.readline(_HEADER_BYTES)):
                return parent[1].decode()
    return ""
