"""Giving rollouts back to Codex: a session's own, or a new one that is the start of it."""

import secrets
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from itertools import takewhile
from pathlib import Path
from uuid import UUID

from cdbsh.core.errors import CdbshError
from cdbsh.core.events import Event
from cdbsh.core.protocols import AgentCopy, Branch, BranchPlan
from cdbsh.readers.common.content import count
from cdbsh.readers.common.copies.branches import as_lines
from cdbsh.readers.common.copies.stand_ins import picked
from cdbsh.readers.common.paths import codex_home
from cdbsh.readers.terminal.codex import places
from cdbsh.readers.terminal.codex.family import Family
from cdbsh.readers.terminal.codex.header import RolloutHeader
from cdbsh.readers.terminal.codex.places import Neighbourhood, RolloutFile
from cdbsh.readers.terminal.codex.rollout import Rollout, records_through
from cdbsh.sources.source import Record
from cdbsh.sources.transcript import Transcript
from cdbsh.text.members import member

_LINKS = ("history_base", "forked_from_ordinal_exclusive")  # into other files
_HARMLESS_IN_HEADER = ("originator", "cli_version", "source", "base_instructions", "history_mode")
_CONVERSATION = ("response_item", "event_msg", "compacted", "token_usage_record", "inter_agent_communication")
_ENDINGS = ("token_usage_record", "token_count", "task_complete", "user_message", "UserMessage")


def agent_copy(origin: Path, names: Sequence[str]) -> AgentCopy | None:
    files = [file for name in names if (file := RolloutFile.at(origin.with_name(Path(name).name)))]
    if places.home_of(origin) != codex_home().resolve() or len(files) < len(names):
        return None
    nearby = Neighbourhood(origin)  # Codex packs and archives old files
    paths = [found.path if (found := nearby.with_id(file.id)) else _place_of(file) for file in files]
    return AgentCopy(id=files[0].thread, paths=paths, is_archived=paths[0].parent.name == places.ARCHIVED)


def _place_of(file: RolloutFile) -> Path:
    return places.day_folder(file.day) / file.path.name


def branch(transcript: Transcript, plan: BranchPlan) -> Branch:
    """One file that needs no other: a fork's base is copied in, and what was reverted is left out."""
    first = transcript.main.head(1)[0]
    if first.get("type") != "session_meta" or not isinstance(first.get("payload"), dict):
        raise CdbshError("this rollout has no header that today's Codex could load; `handoff` briefs a new session")
    recorder = _Recorder(RolloutHeader.of(transcript.main))
    for _ in Family(transcript).read_main_thread(recorder):
        pass
    length = records_through(plan.last_entry)
    kept = [*recorder.records[:length], *takewhile(_ends_a_step, recorder.records[length:])]
    now = datetime.now(UTC)
    thread = _new_id(now)
    records = [_header(first, thread, now, plan), *_adopted(_standing(kept), thread, plan)]
    if "ordinal" in first:
        records = [record | {"ordinal": ordinal} for ordinal, record in enumerate(records)]
    local = now.astimezone()
    name = f"rollout-{local:%Y-%m-%dT%H-%M-%S}-{thread}.jsonl"
    return Branch(id=thread, folder=places.day_folder(f"{local:%Y-%m-%d}"), files={name: as_lines(records)})


class _Recorder(Rollout):
    """Keeps each record that the thread is read from, whichever file it lies in."""

    def __init__(self, header: RolloutHeader) -> None:
        super().__init__(header)
        self.records: list[Record] = []

    def _events(self, record: Record) -> Iterator[Event]:
        self.records.append(record)
        return super()._events(record)


def _ends_a_step(record: Record) -> bool:
    """Whether it only closes or echoes what came just before it."""
    kinds = (record.get("type"), member(record, "payload", "type"), member(record, "payload", "item", "type"))
    return any(kind in _ENDINGS for kind in kinds)


def _standing(records: Iterable[Record]) -> list[Record]:
    """The header of a revert's file names the first record that it took back."""
    standing: list[Record] = []
    for record in records:
        if end := count(member(record, "payload", "history_base", "end_ordinal_exclusive")):
            while standing and count(standing[-1].get("ordinal")) >= end:
                standing.pop()
        standing.append(record)
    return standing


def _header(old: Record, thread: str, now: datetime, plan: BranchPlan) -> Record:
    fields = old["payload"]
    if plan.keeps_settings:
        kept = {name: value for name, value in fields.items() if name not in _LINKS}
    else:
        kept = picked(fields, *_HARMLESS_IN_HEADER)
    stamp = now.isoformat(timespec="milliseconds").replace("+00:00", "Z")
    own = {"id": thread, "session_id": thread, "forked_from_id": fields.get("id"), "timestamp": stamp}
    return old | {"timestamp": stamp, "payload": kept | own | {"cwd": str(plan.cwd)}}


def _adopted(records: Iterable[Record], thread: str, plan: BranchPlan) -> Iterator[Record]:
    for record in records:
        kind, payload = record.get("type"), record.get("payload")
        if kind == "session_meta" or not isinstance(payload, dict):
            continue
        if not plan.keeps_settings:
            if kind not in _CONVERSATION or payload.get("type") == "thread_settings_applied":
                continue
            payload.pop("resume_metadata", None)
        if kind == "event_msg" and "thread_id" in payload:
            payload["thread_id"] = thread
        yield record


def _new_id(now: datetime) -> str:
    """A UUID of version 7, as Codex makes them: the time, the version and variant, and random bits."""
    milliseconds = int(now.timestamp() * 1000)
    return str(UUID(int=milliseconds << 80 | 7 << 76 | secrets.randbits(12) << 64 | 2 << 62 | secrets.randbits(62)))
