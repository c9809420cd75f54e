"""The files of one session: its thread's own, those that a fork goes on from, and those of its subagents."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from functools import partial
from itertools import groupby
from operator import attrgetter

from cdbsh.core.errors import CdbshError
from cdbsh.core.events import About, Event, Spawn
from cdbsh.readers.terminal.codex.header import RolloutHeader
from cdbsh.readers.terminal.codex.places import Neighbourhood, RolloutFile
from cdbsh.readers.terminal.codex.rollout import Rollout
from cdbsh.readers.terminal.codex.usage import marks_in, usage_first
from cdbsh.sources.source import Source
from cdbsh.sources.transcript import Transcript
from cdbsh.text.members import member

_MAX_BASES = 50  # in a chain of forks
_TIME_ZONES = timedelta(days=1)  # files are named by local time, and records carry UTC
_LAST_TIME = 1e11


class Family:
    def __init__(self, transcript: Transcript) -> None:
        self._transcript = transcript
        self._nearby = Neighbourhood(transcript.path)
        self._header = RolloutHeader.of(transcript.main)
        self._taken = {transcript.path.name}
        self._unreadable: list[str] = []

    def events(self) -> Iterator[Event]:
        files, first = self._own_files()
        header = self._header._replace(forked_from=self._header.forked_from or first.forked_from)
        yield header.about()
        main = Rollout(header, replayed_usage=self._unmarked_replay())
        yield from main.opening()
        yield from usage_first(main.runs.settled(self._main_thread(main, first, files)))
        yield from self._subagents(main)
        if self._unreadable:
            yield About(caveat=f"A part of this session is left out, since {self._unreadable[0]} cannot be read.")

    def read_main_thread(self, rollout: Rollout) -> Iterator[Event]:
        files, first = self._own_files()
        return self._main_thread(rollout, first, files)

    def _own_files(self) -> tuple[list[Source], RolloutHeader]:
        """The main thread's, with the header of the first."""
        files = [*self._sources(self._before_reverts()), self._transcript.main]
        return files, self._header if len(files) == 1 else RolloutHeader.of(files[0])

    def _before_reverts(self) -> list[RolloutFile]:
        """The thread's earlier files."""
        latest = RolloutFile.at(self._transcript.path)
        if latest is None and self._header.base:  # a copy under a name of its own
            base = self._nearby.with_id(self._header.base)
            if base and base.thread == self._header.id:
                return [file for file in self._nearby.of_thread(base.thread) if file.revert <= base.revert]
        if latest is None or not latest.revert:
            return []
        return [file for file in self._nearby.of_thread(latest.thread) if file.revert < latest.revert]

    def _unmarked_replay(self) -> set[str]:
        """The oldest forks show no sign of where their copy of the past ends, but the file that they copied does."""
        header = self._header
        if not header.forked_from or header.base or header.own_start is not None:
            return set()
        if any(member(record, "payload", "turn_id") for record in self._transcript.main.head()):
            return set()
        origin = self._nearby.with_id(header.forked_from)
        with suppress(CdbshError, OSError):  # a fault in another session is none of this one's
            return marks_in(Source(origin.path.parent, origin.path.name)) if origin else set()
        return set()

    def _main_thread(self, rollout: Rollout, first: RolloutHeader, files: list[Source]) -> Iterator[Event]:
        yield from self._inherited(rollout, first, first.base_end, _MAX_BASES)
        yield from _own(rollout, files)

    def _inherited(self, rollout: Rollout, heir: RolloutHeader, end: int, depth: int) -> Iterator[Event]:
        """The past of a fork, which stays in the file that it was forked from."""
        if not heir.base:
            return
        found = self._nearby.with_id(heir.base) if depth else None
        sources = self._sources([found] if found else [])
        if not sources:
            yield About(caveat="This session goes on from a Codex rollout that was not found.")
        for source in sources:
            base = RolloutHeader.of(source)
            yield from self._inherited(rollout, base, min(end, base.base_end), depth - 1)
            yield from source.read(partial(rollout.inherited, end))

    def _subagents(self, main: Rollout) -> Iterator[Event]:
        parents = deque([main])
        while parents:
            parent = parents.popleft()
            for thread, files in groupby(self._children(parent), key=attrgetter("thread")):
                sources = self._sources(list(files))
                if not sources:
                    continue
                child = Rollout(RolloutHeader.of(sources[0]), thread)
                yield Spawn(thread, parent.spawns.get(thread, ""), apart=True)
                if child.header.instructions != parent.header.instructions:
                    yield from child.opening()
                yield from usage_first(child.runs.settled(_own(child, sources)))
                parents.append(child)

    def _children(self, parent: Rollout) -> list[RolloutFile]:
        times = [time for time in (parent.header.time, parent.began, parent.time) if time and 0 < time < _LAST_TIME]
        if not times:
            return []
        return self._nearby.children(parent.header.id, _day(min(times)) - _TIME_ZONES, _day(max(times)) + _TIME_ZONES)

    def _sources(self, files: list[RolloutFile]) -> list[Source]:
        """Those that were not read yet, so that files which name each other come to an end."""
        sources = []
        for file in files:
            if file.path.name in self._taken:
                continue
            self._taken.add(file.path.name)
            if not _can_be_read(file):
                self._unreadable.append(file.path.name)
            elif source := self._transcript.neighbour(file.path):
                sources.append(source)
        return sources


def _can_be_read(file: RolloutFile) -> bool:
    """One bad file must not cost the whole session."""
    try:
        Source(file.path.parent, file.path.name).head(1)
    except (CdbshError, OSError):
        return False
    return True


def _own(rollout: Rollout, files: list[Source]) -> Iterator[Event]:
    for number, source in enumerate(files):
        if number:
            yield from rollout.past.revert_to(RolloutHeader.of(source).base_end)
        yield from source.read(rollout.record)


def _day(time: float) -> date:
    return datetime.fromtimestamp(time, UTC).date()
