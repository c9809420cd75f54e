"""Claude Code: `<uuid>.jsonl`, with subagents and persisted outputs beside it."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PurePath
from typing import Any

from cdbsh.core.events import Event
from cdbsh.readers.common.stand_ins import links, user_message
from cdbsh.sources.source import Record
from cdbsh.sources.transcript import Transcript

# The record types that hold state and no message, each with a field that marks it as Claude Code's.
STATE_RECORDS = {
    "agent-name": "agentName",
    "ai-title": "aiTitle",
    "bridge-session": "sessionId",
    "custom-title": "customTitle",
    "file-history-delta": "messageId",
    "file-history-snapshot": "snapshot",
    "last-prompt": "sessionId",
    "mode": "sessionId",
    "permission-mode": "permissionMode",
    "pr-link": "prUrl",
    "queue-operation": "operation",
    "summary": "leafUuid",
}


class ClaudeCode:
    def recognises(self, head: Sequence[Mapping[str, Any]]) -> bool:
        return any(map(_is_ours, head))

    def read(self, transcript: Transcript) -> Iterator[Event]:
        from cdbsh.readers.claude_code.session import SessionReader

        return SessionReader(transcript).events()

    def history(self) -> Iterator[Path]:
        chosen = os.environ.get("CLAUDE_CONFIG_DIR")
        for root in [Path(chosen)] if chosen else [Path.home() / ".claude", Path.home() / ".config/claude"]:
            yield from root.glob("projects/*/*.jsonl")

    def may_be_side_file(self, path: PurePath) -> bool:
        return path.name.startswith("agent-") or not {"subagents", "tool-results"}.isdisjoint(path.parent.parts)

    def side_name(self, name: str, *, session_id: str, main: str, new_main: str) -> str:
        """Side files are found by the session's id, which a copy keeps, or else by the main file's name."""
        folder, slash, rest = name.partition("/")
        if slash and folder != session_id and folder == main.partition(".")[0]:
            return f"{new_main.partition('.')[0]}/{rest}"
        return name

    def stand_in(self, gone: Sequence[Mapping[str, Any]], text: str) -> Record:
        chain = links([record for record in gone if not record.get("isSidechain")], own="uuid", parent="parentUuid")
        return chain | {"type": "user", "isMeta": True, "message": user_message(text)}


def _is_ours(record: Mapping[str, Any]) -> bool:
    match record:
        case {"type": "user" | "assistant", "message": {"content": _}}:
            return True
        case {"type": "progress" | "attachment" | "system", "uuid": _, "parentUuid": _}:
            return True
        case {"type": str(kind)}:
            return STATE_RECORDS.get(kind) in record
    return False


PLUGIN = ClaudeCode
