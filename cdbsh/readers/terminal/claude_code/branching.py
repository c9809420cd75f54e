"""A new session that is the start of an old one, with the subagents and saved outputs that it had by then."""

import re
from collections.abc import Iterable, Iterator
from itertools import takewhile
from math import inf
from uuid import uuid4

from cdbsh.core.errors import CdbshError
from cdbsh.core.protocols import Branch, BranchPlan
from cdbsh.readers.common.content import moment
from cdbsh.readers.common.copies.branches import as_lines
from cdbsh.readers.common.records import sound_records
from cdbsh.readers.terminal.claude_code import places
from cdbsh.sources.source import Record, Source
from cdbsh.sources.transcript import Transcript

_SUBAGENT = r"agent-[\w-]{1,100}\.jsonl"
_SAVED_OUTPUT = r"[\w-]{1,100}\.(?:txt|json)"


def branch(transcript: Transcript, plan: BranchPlan) -> Branch:
    session_id = str(uuid4())
    records = _through(transcript.main, plan.last_entry)
    files = {f"{session_id}.jsonl": as_lines(_adopted(records, session_id, plan))}
    end = moment(records[-1].get("timestamp")) or 0.0
    sides = {source.path.name: source for source in transcript.sources.values() if source is not transcript.main}
    for name, source in sides.items():
        if re.fullmatch(_SUBAGENT, name, re.ASCII) and (done := _until(source, end)):
            files[f"{session_id}/subagents/{name}"] = as_lines(_adopted(done, session_id, plan))
            if plan.keeps_settings and (about := sides.get(name.replace(".jsonl", ".meta.json"))):
                files[f"{session_id}/subagents/{about.path.name}"] = b"".join(about.lines())
    named = {name.decode() for text in files.values() for name in re.findall(rb"tool-results[/\\]+([\w.-]+)", text)}
    for name in sorted(named & sides.keys()):
        if re.fullmatch(_SAVED_OUTPUT, name, re.ASCII):
            files[f"{session_id}/tool-results/{name}"] = b"".join(sides[name].lines())
    return Branch(id=session_id, folder=places.project_folder(plan.cwd), files=files)


def _through(source: Source, uuid: str) -> list[Record]:
    """Only the conversation. The records of state would bring back a later leaf, queued prompts or a worktree."""
    records = []
    for record in sound_records(source.lines()):
        if "uuid" in record or record.get("type") == "content-replacement":
            records.append(record)
        if record.get("uuid") == uuid:
            return records
    raise CdbshError("its records have no ids, so Claude Code could not load them; `handoff` briefs a new session")


def _until(source: Source, end: float) -> list[Record]:
    """A subagent in the background may have gone on after the session's new end."""
    messages = (record for record in sound_records(source.lines()) if "uuid" in record)
    return list(takewhile(lambda record: (moment(record.get("timestamp")) or inf) <= end, messages))


def _adopted(records: Iterable[Record], session_id: str, plan: BranchPlan) -> Iterator[Record]:
    for old in records:
        new = old | {"sessionId": session_id}
        if "uuid" in old and "sessionId" in old:
            new["forkedFrom"] = {"sessionId": old["sessionId"], "messageUuid": old["uuid"]}
        if not plan.keeps_settings:
            new.pop("permissionMode", None)
            new["cwd"] = str(plan.cwd)
        yield new
