"""Cursor's agent transcripts, which hold the prompts, replies and calls, and nothing that came back."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PurePath
from typing import Any

from cdbsh.core.events import Event
from cdbsh.readers.common.paths import agent_folder
from cdbsh.sources.transcript import Transcript
from cdbsh.text.members import member


class Cursor:
    def recognises(self, head: Sequence[Mapping[str, Any]]) -> bool:
        return any(
            record.get("role") in ("user", "assistant")
            and record.keys().isdisjoint(("type", "content"))
            and isinstance(member(record, "message", "content"), list)
            for record in head
        )

    def read(self, transcript: Transcript) -> Iterator[Event]:
        from cdbsh.readers.editors.cursor.turns import session_events

        return session_events(transcript)

    def history(self) -> Iterator[Path]:
        for pattern in ("*/*.jsonl", "*.jsonl"):
            yield from agent_folder("CURSOR_DATA_DIR", ".cursor").glob(f"projects/*/agent-transcripts/{pattern}")

    def may_be_side_file(self, path: PurePath) -> bool:
        return path.parent.name == "subagents"


PLUGIN = Cursor
