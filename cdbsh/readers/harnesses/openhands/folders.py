"""A conversation's folder as JSON Lines: its state, its events, and then those of each subagent."""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from cdbsh.readers.common.copies.stand_ins import picked
from cdbsh.sources.source import Source
from cdbsh.system import files
from cdbsh.system.files import Stamp

STATE = "base_state.json"
_EVENTS, _SUBAGENTS = "events", "subagents"
_EVENT_FILE = r"event-(\d{1,18})-.*\.json"


def is_state(record: Mapping[str, Any]) -> bool:
    return record.keys() >= {"id", "workspace", "stats"}


def folder_of(path: Path) -> Path | None:
    """The conversation that a path names, by its folder or by its state's file."""
    folder = (path.parent if path.name == STATE else path).absolute()
    try:
        return folder if (folder / STATE).is_file() and (folder / _EVENTS).is_dir() else None
    except OSError:
        return None


def is_subagent(folder: Path) -> bool:
    return folder.parent.name == _SUBAGENTS and folder_of(folder.parent.parent) is not None


def stamp(folder: Path) -> str:
    """An event's file is written once, which changes the time of its folder."""
    return files.checksum(
        [repr([Stamp.of(one, name) for one in _family(folder) for name in (STATE, _EVENTS)]).encode()]
    )


def lines(folder: Path) -> Iterator[bytes]:
    for one in _family(folder):
        state = next(iter(Source(one, STATE).head(1)), {})
        # The rest of the state has the model's key and the conversation's secrets.
        kept = {"id": one.name, "workspace": picked(state.get("workspace"), "working_dir"), "stats": {}}
        yield json.dumps(kept | picked(state, "id", "stats")).encode() + b"\n"
        names = filter(None, (re.fullmatch(_EVENT_FILE, path.name) for path in _own(one / _EVENTS) if path.is_file()))
        for name in sorted(names, key=lambda name: (int(name[1]), name[0])):
            event = b"".join(Source(one / _EVENTS, name[0]).lines())
            yield event.replace(b"\n", b"") + b"\n"  # in JSON a line can end only between values


def _family(folder: Path) -> list[Path]:
    family = [folder]
    for one in family:
        family += [child for child in _own(one / _SUBAGENTS) if folder_of(child) == child]
    return family


def _own(folder: Path) -> list[Path]:
    """What is in a folder, but for links, which could lead anywhere."""
    if folder.is_symlink() or not folder.is_dir():
        return []
    return sorted(path for path in folder.iterdir() if not path.is_symlink())
