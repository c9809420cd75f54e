"""GitHub Copilot CLI: `events.jsonl`, with the subagents' events interleaved."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from cdbsh.core.events import About, Event
from cdbsh.readers.common.copies.stand_ins import links
from cdbsh.readers.common.paths import agent_folder
from cdbsh.readers.common.places.beside import text_in
from cdbsh.sources.source import Record
from cdbsh.sources.transcript import Transcript

_MAIN_EVENTS = ("session.start", "session.resume", "user.message", "assistant.message", "tool.execution_start")
# In YAML. One that needs escapes or several lines is only the first prompt over again.
_NAME = r"""(?m)^name: (?:'([^'\n]*)'|"([^"\\\n]*)"|([^'"|>\n].*))$(?!\n )"""


class Copilot:
    def recognises(self, head: Sequence[Mapping[str, Any]]) -> bool:
        return any(record.get("type") in _MAIN_EVENTS and isinstance(record.get("data"), dict) for record in head)

    def read(self, transcript: Transcript) -> Iterator[Event]:
        from cdbsh.readers.terminal.copilot.events import SessionEvents

        events = SessionEvents()
        yield from transcript.main.read(events.record)
        yield About(title=self.title_of(transcript.path, events.session_id), caveat=events.ledger.caveat)

    def history(self) -> Iterator[Path]:
        sessions = agent_folder("COPILOT_HOME", ".copilot") / "session-state"
        yield from sessions.glob("*/events.jsonl")
        yield from sessions.glob("*.jsonl")

    def title_of(self, transcript: Path, session_id: str) -> str:
        if transcript.parent.name != session_id:
            return ""
        named = re.search(_NAME, text_in(transcript.with_name("workspace.yaml")))
        return "".join(named.groups("")) if named else ""

    def resume_command(self, session_id: str) -> list[str]:
        return ["copilot", f"--resume={session_id}"]

    def stand_in(self, gone: Sequence[Mapping[str, Any]], text: str) -> Record:
        return links(gone, own="id", parent="parentId") | {"type": "user.message", "data": {"content": text}}


PLUGIN = Copilot
