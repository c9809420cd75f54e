"""Claude Code: `<uuid>.jsonl` with subagents and persisted outputs beside it, or what `claude -p` prints."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PurePath
from typing import Any

from cdbsh.core.events import Event
from cdbsh.core.protocols import AgentCopy, Branch, BranchPlan
from cdbsh.readers.common.copies.branches import OnlyALogError
from cdbsh.readers.common.copies.stand_ins import links, user_message
from cdbsh.readers.terminal.claude_code import places
from cdbsh.sources.reading import Reading
from cdbsh.sources.source import Record, Source
from cdbsh.sources.transcript import Transcript

# The records of state that a file may open with, each with a field that marks it as Claude Code's.
STATE_RECORDS = {
    "agent-name": "agentName",
    "agent-setting": "sessionId",
    "ai-title": "aiTitle",
    "api-request-route": "sessionId",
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
    "worktree-state": "sessionId",
}
_IFLOW_ID = r"session-[0-9a-f]{8}-[-0-9a-f]+"


class ClaudeCode:
    def recognises(self, head: Sequence[Mapping[str, Any]]) -> bool:
        return any(map(_is_ours, head)) and not any(map(_is_look_alike, head))

    def read(self, transcript: Transcript) -> Iterator[Event]:
        from cdbsh.readers.terminal.claude_code.session import SessionReader

        if _is_stream(transcript.main):
            from cdbsh.readers.terminal.claude_code.stream import StreamReader

            return StreamReader(transcript).events()
        return SessionReader(transcript).events()

    def reading(self, transcript: Transcript, saved: bytes | None) -> Reading | None:
        from cdbsh.readers.terminal.claude_code.session import SessionReader

        if _is_stream(transcript.main):
            return None
        return SessionReader.going_on(transcript, saved) if saved else SessionReader(transcript)

    def history(self) -> Iterator[Path]:
        for projects in places.projects_folders():
            yield from projects.glob("*/*.jsonl")

    def resume_command(self, session_id: str) -> list[str]:
        return ["claude", "--resume", session_id]

    def agent_copy(self, origin: Path, names: Sequence[str]) -> AgentCopy | None:
        return places.agent_copy(origin, names)

    def branch(self, transcript: Transcript, plan: BranchPlan) -> Branch:
        from cdbsh.readers.terminal.claude_code import branching

        if _is_stream(transcript.main):
            raise OnlyALogError
        return branching.branch(transcript, plan)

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
        case {"type": "system", "subtype": "init", "session_id": _, "tools": _}:
            return True
        case {"type": "system", "subtype": str(subtype), "session_id": _, "uuid": _} if subtype.startswith("hook_"):
            return True
        case {"type": "result", "session_id": _, "num_turns": _}:
            return True
        case {"type": str(kind)}:
            return STATE_RECORDS.get(kind) in record
    return False


def _is_stream(source: Source) -> bool:
    """A stream spells its fields in snake case. The first record nearly always settles it."""
    if any("sessionId" in first or str(first.get("type")) in STATE_RECORDS for first in source.head(1)):
        return False
    return any("session_id" in record and "sessionId" not in record for record in source.head())


def _is_look_alike(record: Mapping[str, Any]) -> bool:
    """Other agents borrow these records, and give them other meanings."""
    match record:
        case {"message": {"parts": _}} | {"systemPayload": _}:  # Qwen Code
            return True
        case {"type": "system", "subtype": "init"}:  # Cursor's CLI lists no tools, and has its own records for calls
            return "tools" not in record and "uuid" not in record
        case {"sessionId": str(session_id)}:  # iFlow, which repeats its calls while it streams
            return re.fullmatch(_IFLOW_ID, session_id) is not None
    return False


PLUGIN = ClaudeCode
