"""Qwen Code's records, as entries."""

import re
from collections.abc import Iterator
from typing import Any

from cdbsh.core.events import About, Compacted, Entry, Event, Rewind, Skipped, Spawn
from cdbsh.core.pages import MAIN, FileFact, Flag
from cdbsh.readers.common.content import count, moment
from cdbsh.readers.common.entries import EntryMaker, each
from cdbsh.readers.common.messages.gemini_parts import function_calls, typed_and_attached
from cdbsh.readers.common.paths import repository_of
from cdbsh.readers.common.tools.hunks import from_unified_diff
from cdbsh.sources.source import Record, Source
from cdbsh.sources.transcript import Transcript
from cdbsh.text.members import listed, member

_TYPED = (None, "mid_turn_user_message", "realtime_message")  # the subtypes of what a person says
_REFUSAL = "User did not allow tool call"
_BLOCKED = r"Qwen Code requires permission to use [^\n]*, but that permission was declined"
_FILE_OF_A_SUBAGENT = r"agent-(.+)\.jsonl"


def session_events(transcript: Transcript) -> Iterator[Event]:
    main = _Chat(MAIN)
    yield from transcript.main.read(main.record)
    files = {} if main.is_subagent else _subagent_files(transcript, main.session_id)
    for name, source in files.items():
        if named := re.fullmatch(_FILE_OF_A_SUBAGENT, name):
            meta = files.get(f"agent-{named[1]}.meta.json")
            facts = next(iter(meta.head(1)), None) if meta else None
            yield Spawn(named[1], str(member(facts, "toolUseId") or ""), apart=True)
            chat = _Chat(named[1], str(member(facts, "persistedCliFlags", "model") or main.model))
            yield from source.read(chat.record)


def _subagent_files(transcript: Transcript, session_id: str) -> dict[str, Source]:
    """They are in `../subagents/<id>/`, or beside a copy of the session."""
    if not re.fullmatch(r"[\w-]+", session_id):
        return {}
    chats = transcript.folder.parent if transcript.folder.name == "archive" else transcript.folder
    if chats.name == "chats" and (folder := chats.parent / "subagents" / session_id).is_dir():
        found = [transcript.neighbour(path) for path in sorted(folder.glob("agent-*.json*"))]
    else:
        beside = (path for path in sorted(transcript.folder.glob("agent-*.json*")) if path != transcript.path)
        found = [transcript.side(path.name) for path in beside if _belongs(Source(path.parent, path.name), session_id)]
    return {source.path.name: source for source in found if source}


def _belongs(source: Source, session_id: str) -> bool:
    head = source.head(1) if source.path.is_file() and not source.path.is_symlink() else []
    return any(session_id in (record.get("sessionId"), record.get("parentSessionId")) for record in head)


class _Chat(EntryMaker):
    def __init__(self, thread: str, model: str = "") -> None:
        super().__init__(thread)
        self.model = model
        self.session_id = ""
        self.is_subagent = False  # true of the main thread if a subagent's file was named
        self._prompts: list[tuple[int, str]] = []  # the position and uuid of each on the live branch
        self._positions: dict[Any, int] = {}  # of each record, by uuid

    def record(self, record: Record) -> Iterator[Event]:
        kind, parts = record["type"], listed(member(record, "message", "parts"))
        if record["uuid"] in self._positions:
            return
        self.id, self.time = record["uuid"], moment(record.get("timestamp"))
        self._positions[self.id] = len(self._positions)
        self.cwd = record.get("cwd") or self.cwd
        if self.thread == MAIN and not self.session_id:
            yield self._about(record)
        if kind == "user":
            yield from self._user(record, parts)
        elif kind == "assistant":
            yield from self._response(record, parts)
        elif kind == "tool_result":
            yield from self._results(record.get("toolCallResult"), parts)
        elif kind == "system":
            yield from self._system(record, record.get("systemPayload"))
        else:
            yield Skipped(kind)

    def _about(self, first: Record) -> About:
        self.session_id = str(first["sessionId"])
        own_agent = first.get("agentId") if first.get("isSidechain") else None
        self.is_subagent = bool(own_agent)
        return About(
            id=f"agent-{own_agent}" if own_agent else self.session_id,
            cwd=self.cwd,
            branch=first.get("gitBranch") or "",
            project=repository_of(self.cwd),
            parent=self.session_id if own_agent else "",
            forked_from=member(first, "forkedFrom", "sessionId") or "",
        )

    def _user(self, record: Record, parts: list[Any]) -> Iterator[Event]:
        subtype, provenance = record.get("subtype"), record.get("provenance")
        if subtype not in _TYPED or (self.thread == MAIN and provenance not in (None, "real_user")):
            yield from self.said("note", parts, tool=subtype or provenance)
            return
        self._prompts.append((self._positions[self.id], self.id))
        sent, attached = typed_and_attached(parts)
        yield from self.user(sent)
        yield from self.said("note", attached, tool="attachment")

    def _response(self, record: Record, parts: list[Any]) -> Iterator[Event]:
        self.model = record.get("model") or self.model
        if used := record.get("usageMetadata"):
            sent = count(used.get("promptTokenCount"))
            # Only some providers count thoughts among the candidates, and the total is right for all.
            output = max(count(used.get("totalTokenCount")) - sent, count(used.get("candidatesTokenCount")))
            cached = used.get("cachedContentTokenCount")
            yield from self.usage(self.id, self.model, sent, output, cached, with_cached=True, response_id=self.id)
        words = [part for part in parts if not member(part, "functionCall")]
        yield from self.said("thinking", [part for part in words if member(part, "thought")])
        yield from self.said("reply", [part for part in words if not member(part, "thought")])
        yield from each(self._call, function_calls(parts))

    def _call(self, call: Record) -> Iterator[Event]:
        yield self.call(call["name"], call.get("args"), call.get("id") or call["name"])

    def _results(self, outcome: Any, parts: list[Any]) -> Iterator[Event]:
        answers = [answer for part in parts if (answer := member(part, "functionResponse"))]
        for answer in answers:
            call_id = answer.get("id") or answer["name"]
            is_its_own = len(answers) == 1 or member(outcome, "callId") == call_id
            yield self._result(call_id, answer, outcome if is_its_own else None)
        yield from self.said("note", [part for part in parts if not member(part, "functionResponse")], tool="harness")

    def _result(self, call_id: str, answer: Record, outcome: Any) -> Entry:
        response, display = answer.get("response") or {}, member(outcome, "resultDisplay")
        said, status = response.get("error") or response.get("output", response), member(outcome, "status")
        flag: Flag = ""
        if status == "cancelled":
            flag = "rejected" if _REFUSAL in str(said) else "interrupted"
        elif response.get("error") and re.match(_BLOCKED, str(said)):
            flag = "blocked"
        failed = status in ("error", "cancelled") or bool(response.get("error"))
        content = [said, *listed(answer.get("parts"))]
        result = self.result(call_id, content, failed, exit_code=member(display, "exitCode"), flag=flag)
        if answer["name"] == "read_file" and display == "" and "<system-reminder>" not in result.text:
            return self.showing(result, 1, result.text.count("\n") + 1)  # of anything less, the display says so
        if failed or call_id not in self.paths or not isinstance(display, dict):
            return result
        return result._replace(facts=_before(self.paths[call_id], display))

    def _system(self, record: Record, payload: Any) -> Iterator[Event]:
        """The other subtypes are bookkeeping, and are never sent to the model."""
        subtype = record.get("subtype")
        if subtype == "chat_compression":
            trigger, tokens = member(payload, "info", "triggerReason"), member(payload, "info", "originalTokenCount")
            yield Compacted(thread=self.thread, trigger=trigger or "", tokens_before=count(tokens) or None)
            for position, message in enumerate(listed(member(payload, "compressedHistory"))):
                yield from self.said("note" if position else "summary", member(message, "parts"), tool="compression")
        elif subtype == "rewind":  # its parent is the last record that stays
            last_kept, first_gone = self._positions.get(record.get("parentUuid"), -1), ""
            while self._prompts and self._prompts[-1][0] > last_kept:
                first_gone = self._prompts.pop()[1]
            if first_gone:
                yield Rewind(first_gone, self.thread)
        elif subtype == "custom_title" and self.thread == MAIN:
            yield About(title=payload["customTitle"])
        elif member(payload, "uiEvent", "event.name") == "qwen-code.api_error":
            yield from self.api_error(payload["uiEvent"].get("error_message") or payload["uiEvent"].get("error"))


def _before(path: str, display: Record) -> tuple[FileFact, ...]:
    """A long file, and a long diff, are cut short for the record."""
    if "originalContent" in display and not display.get("originalContentTruncated"):
        return (FileFact(path, "before", text=display["originalContent"] or ""),)
    diff = display.get("fileDiff")
    return from_unified_diff(path, diff) if diff and not display.get("fileDiffTruncated") else ()
