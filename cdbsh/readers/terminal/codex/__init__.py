"""Codex CLI: `rollout-*.jsonl`, and the events that `codex exec --json` prints."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from cdbsh.core.events import Event
from cdbsh.core.protocols import AgentCopy, Branch, BranchPlan
from cdbsh.readers.common.copies.branches import OnlyALogError
from cdbsh.readers.common.copies.stand_ins import picked
from cdbsh.readers.common.paths import codex_home
from cdbsh.readers.terminal.codex import places, titles
from cdbsh.sources.source import Record
from cdbsh.sources.transcript import Transcript

_MAIN_RECORDS = ("session_meta", "response_item", "event_msg", "turn_context")
_OLD_FIELDS = frozenset({"id", "timestamp", "instructions", "git", "cwd"})


class Codex:
    def recognises(self, head: Sequence[Mapping[str, Any]]) -> bool:
        if any(record.get("type") in _MAIN_RECORDS and isinstance(record.get("payload"), dict) for record in head):
            return True
        match head:
            case [{"session": {"id": _}, "items": list()}]:
                return True
            case [first, *rest] if is_old_header(first):
                return any("record_type" in record or record.get("type") == "message" for record in rest)
        return _opens_stream(head)

    def read(self, transcript: Transcript) -> Iterator[Event]:
        from cdbsh.readers.terminal.codex import exec_stream, family

        if _opens_stream(transcript.main.head(1)):
            return exec_stream.events(transcript.main)
        return family.Family(transcript).events()

    def history(self) -> Iterator[Path]:
        return places.newest_rollouts(codex_home())

    def resume_command(self, session_id: str) -> list[str]:
        return ["codex", "resume", session_id]

    def agent_copy(self, origin: Path, names: Sequence[str]) -> AgentCopy | None:
        from cdbsh.readers.terminal.codex import branching

        return branching.agent_copy(origin, names)

    def branch(self, transcript: Transcript, plan: BranchPlan) -> Branch:
        from cdbsh.readers.terminal.codex import branching

        if _opens_stream(transcript.main.head(1)):
            raise OnlyALogError
        return branching.branch(transcript, plan)

    def title_of(self, transcript: Path, session_id: str) -> str:
        return titles.title_of(transcript, session_id)

    def mend_offsets(self, original: Path, copy: Path, names: Sequence[str]) -> None:
        from cdbsh.readers.terminal.codex import offsets

        offsets.mend([copy / name for name in names])

    def stand_in(self, gone: Sequence[Mapping[str, Any]], text: str) -> Record:
        item = {"type": "message", "role": "user", "content": [{"type": "input_text", "text": text}]}
        if "payload" not in gone[-1]:  # an older rollout
            return item
        return picked(gone[-1], "timestamp", "ordinal") | {"type": "response_item", "payload": item}


def is_old_header(record: Mapping[str, Any]) -> bool:
    return "id" in record and "timestamp" in record and record.keys() <= _OLD_FIELDS


def _opens_stream(head: Sequence[Mapping[str, Any]]) -> bool:
    return any(record.get("type") == "thread.started" and "thread_id" in record for record in head[:1])


PLUGIN = Codex
