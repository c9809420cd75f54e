"""Cline: `<id>/<id>.messages.json`, with its folder, its compaction and its subagents in files beside it."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from cdbsh.core.events import Event
from cdbsh.readers.common.api_messages import is_cline_session
from cdbsh.readers.common.paths import agent_folder
from cdbsh.sources.transcript import Transcript

# Each variable that moves the sessions, the nearest first, with the path from its folder to them.
_PLACES = {"CLINE_SESSION_DATA_DIR": "", "CLINE_DATA_DIR": "sessions", "CLINE_DIR": "data/sessions"}


class Cline:
    def recognises(self, head: Sequence[Mapping[str, Any]]) -> bool:
        return any(map(is_cline_session, head))

    def read(self, transcript: Transcript) -> Iterator[Event]:
        from cdbsh.readers.cline.session import Session

        return transcript.main.read(Session(transcript).document)

    def history(self) -> Iterator[Path]:
        variable = next(filter(os.environ.get, _PLACES), "CLINE_DIR")
        for path in (agent_folder(variable, ".cline") / _PLACES[variable]).glob("*/*.messages.json"):
            if path.name == f"{path.parent.name}.messages.json":  # the others are its subagents'
                yield path


PLUGIN = Cline
