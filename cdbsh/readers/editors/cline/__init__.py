"""Cline: `<id>/<id>.messages.json` with files beside it, or a task folder of its older extension."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from cdbsh.core.events import Event
from cdbsh.readers.common.messages.look_alikes import is_cline_session, opens_cline_task
from cdbsh.readers.common.paths import agent_folder, editor_user_folders
from cdbsh.sources.transcript import Transcript

# Each variable that moves the sessions, the nearest first, with the path from its folder to them.
_PLACES = {"CLINE_SESSION_DATA_DIR": "", "CLINE_DATA_DIR": "sessions", "CLINE_DIR": "data/sessions"}
_TASKS = "globalStorage/saoudrizwan.claude-dev/tasks/*/api_conversation_history.json"


class Cline:
    def recognises(self, head: Sequence[Mapping[str, Any]]) -> bool:
        return any(is_cline_session(first) or opens_cline_task(first) for first in head[:1])

    def read(self, transcript: Transcript) -> Iterator[Event]:
        from cdbsh.readers.editors.cline.session import Session
        from cdbsh.readers.editors.cline.task import Task

        if any(map(opens_cline_task, transcript.main.head(1))):
            return Task(transcript).events()
        return transcript.main.read(Session(transcript).document)

    def history(self) -> Iterator[Path]:
        variable = next(filter(os.environ.get, _PLACES), "CLINE_DIR")
        for path in (agent_folder(variable, ".cline") / _PLACES[variable]).glob("*/*.messages.json"):
            if path.name == f"{path.parent.name}.messages.json":  # the others are its subagents'
                yield path
        for user in editor_user_folders():
            yield from user.glob(_TASKS)

    def resume_command(self, session_id: str) -> list[str]:
        return ["cline", "--id", session_id]


PLUGIN = Cline
