"""Qwen Code: `chats/<id>.jsonl`. Its records are linked as Claude Code's are, and hold Gemini's messages."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PurePath
from typing import Any

from cdbsh.core.events import Event
from cdbsh.readers.common.paths import agent_folder
from cdbsh.sources.transcript import Transcript


class Qwen:
    def recognises(self, head: Sequence[Mapping[str, Any]]) -> bool:
        return any(map(_is_ours, head))

    def read(self, transcript: Transcript) -> Iterator[Event]:
        from cdbsh.readers.terminal.qwen.chat import session_events

        return session_events(transcript)

    def history(self) -> Iterator[Path]:
        variable = "QWEN_RUNTIME_DIR" if os.environ.get("QWEN_RUNTIME_DIR") else "QWEN_HOME"
        root = agent_folder(variable, ".qwen")
        yield from root.glob("projects/*/chats/*.jsonl")
        yield from root.glob("projects/*/chats/archive/*.jsonl")

    def resume_command(self, session_id: str) -> list[str]:
        return ["qwen", "--resume", session_id]

    def may_be_side_file(self, path: PurePath) -> bool:
        return path.name.startswith("agent-")


def _is_ours(record: Mapping[str, Any]) -> bool:
    match record:
        case {"uuid": _, "parentUuid": _, "sessionId": _}:
            return "systemPayload" in record or (
                isinstance(message := record.get("message"), dict) and "parts" in message
            )
    return False


PLUGIN = Qwen
