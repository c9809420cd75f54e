"""The names that people give their threads, which Codex appends to one index."""

from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from cdbsh.core.errors import CdbshError
from cdbsh.readers.common.records import sound_records
from cdbsh.readers.terminal.codex.places import home_of
from cdbsh.sources.source import Source
from cdbsh.system.files import Stamp

_INDEX = "session_index.jsonl"


def title_of(rollout: Path, thread: str) -> str:
    home = home_of(rollout)
    return _titles(home, Stamp.of(home, _INDEX)).get(thread, "") if home else ""


@lru_cache(maxsize=4)
def _titles(home: Path, index: Stamp) -> Mapping[str, str]:
    titles: dict[str, str] = {}
    if index.size > 0:
        with suppress(CdbshError, OSError, RecursionError):  # a session is worth more than its title
            for record in sound_records(Source(home, index.name).lines()):
                match record:
                    case {"id": str(thread), "thread_name": str(title)}:
                        titles[thread] = title
    return titles
