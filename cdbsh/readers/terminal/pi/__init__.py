"""pi: a session's file, or what `pi --mode json` prints."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from cdbsh.core.events import Event
from cdbsh.readers.common.copies.stand_ins import links, user_message
from cdbsh.readers.common.paths import agent_folder
from cdbsh.readers.common.places.beside import setting_in
from cdbsh.sources.source import Record
from cdbsh.sources.transcript import Transcript


class Pi:
    def recognises(self, head: Sequence[Mapping[str, Any]]) -> bool:
        return any(record.get("type") == "session" and record.keys() >= {"id", "cwd", "timestamp"} for record in head)

    def read(self, transcript: Transcript) -> Iterator[Event]:
        from cdbsh.readers.terminal.pi.entries import Entries
        from cdbsh.readers.terminal.pi.tree import Tree

        tree = Tree()
        # A later entry may return to an abandoned branch, so which ones stand is known only at the end.
        yield from transcript.main.read(tree.add)
        yield from transcript.main.read(Entries(tree).record)

    def history(self) -> Iterator[Path]:
        own = agent_folder("PI_CODING_AGENT_DIR", ".pi/agent")
        found = set(own.glob("sessions/*/*.jsonl"))
        for chosen in (
            os.environ.get("PI_CODING_AGENT_SESSION_DIR", ""),
            setting_in(own / "settings.json", "sessionDir"),
        ):
            folder = Path(os.path.expanduser(chosen))  # noqa: PTH111, since Path's raises for an unknown user
            if folder.is_absolute():  # a relative one is a different folder in each project
                found.update(folder.glob("*.jsonl"))
        return iter(sorted(found))

    def resume_command(self, session_id: str) -> list[str]:
        return ["pi", "--session", session_id]

    def stand_in(self, gone: Sequence[Mapping[str, Any]], text: str) -> Record:
        return links(gone, own="id", parent="parentId") | {"type": "message", "message": user_message(text)}


PLUGIN = Pi
