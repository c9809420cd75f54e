"""GitHub Copilot CLI: `events.jsonl`, with the subagents' events interleaved."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from cdbsh.core.events import About, Compacted, Entry, Event, Rewind, Skipped, Spawn
from cdbsh.core.pages import MAIN
from cdbsh.readers.common.content import count, moment
from cdbsh.readers.common.entries import EntryMaker, listed, member
from cdbsh.readers.common.paths import agent_folder
from cdbsh.readers.common.stand_ins import links
from cdbsh.sources.source import Record
from cdbsh.sources.transcript import Transcript

_MAIN_EVENTS = ("session.start", "session.resume", "user.message", "assistant.message", "tool.execution_start")
_BOOKKEEPING = (
    r"(?:hook|permission|subagent|mcp|model|user_input|elicitation|external_tool|command|exit_plan_mode)\.|abort$"
    r"|assistant\.(?:turn_|intent|usage|idle|\w+_delta|message_start)|tool\.(?:execution_p|shell_output)"
    r"|session\.(?:\w+_(?:changed?|loaded|updated)|info|warning|idle|shutdown|usage_|compaction_start|task_complete)"
)
_CAVEAT = "Copilot CLI records only the output tokens of each response."


class Copilot:
    def recognises(self, head: Sequence[Mapping[str, Any]]) -> bool:
        return any(record.get("type") in _MAIN_EVENTS and isinstance(record.get("data"), dict) for record in head)

    def read(self, transcript: Transcript) -> Iterator[Event]:
        yield About(caveat=_CAVEAT)
        yield from transcript.main.read(_Events().record)

    def history(self) -> Iterator[Path]:
        sessions = agent_folder("COPILOT_HOME", ".copilot") / "session-state"
        yield from sessions.glob("*/events.jsonl")
        yield from sessions.glob("*.jsonl")

    def stand_in(self, gone: Sequence[Mapping[str, Any]], text: str) -> Record:
        return links(gone, own="id", parent="parentId") | {"type": "user.message", "data": {"content": text}}


class _Events(EntryMaker):
    def __init__(self) -> None:
        super().__init__()
        self.callers: dict[str, str] = {}  # the thread of each call
        self.subagents: dict[str, str] = {}  # agent id to the call that started it, which names its thread
        self.threads = {MAIN}
        self.views: set[str] = set()  # call ids
        self.assets: dict[str, str] = {}  # pictures that messages refer to, by id
        self.reasoning = ""  # the last given, since it may come both by itself and on its message

    def record(self, record: Record) -> Iterator[Event]:
        kind, data, agent = record["type"], record.get("data") or {}, record.get("agentId")
        self.id, self.time = str(record.get("id", "")), moment(record.get("timestamp"))
        if kind == "subagent.started" and agent:
            self.subagents[agent] = data["toolCallId"]
        parent = data.get("parentToolCallId") or self.subagents.get(agent or "")
        self.thread = str(parent or agent or self.callers.get(data.get("toolCallId", ""), MAIN))
        if self.thread not in self.threads:
            self.threads.add(self.thread)
            yield Spawn(self.thread, parent or "")
        yield from self._session(kind, data) if kind.startswith("session.") else self._conversation(kind, data)

    def _conversation(self, kind: str, data: Record) -> Iterator[Event]:
        if kind == "user.message":
            yield from self._user(data)
        elif kind == "assistant.message":
            yield from self._response(data)
        elif kind == "assistant.reasoning":
            yield from self._thinking(data["content"])
        elif kind in ("tool.execution_start", "tool.user_requested"):
            yield from self._call(data["toolName"], data.get("arguments"), data["toolCallId"])
        elif kind == "tool.execution_complete":
            yield self._result(data)
        elif kind == "system.message":
            yield from self.system(data["content"])
        elif kind in ("system.notification", "skill.invoked"):
            yield from self.said("note", data["content"], tool="skill" if kind == "skill.invoked" else "notification")
        elif not re.match(_BOOKKEEPING, kind):
            yield Skipped(kind)

    def _session(self, kind: str, data: Record) -> Iterator[Event]:
        match kind.removeprefix("session."):
            case "start" | "resume" | "context_changed":
                self.cwd = str(member(data, "context", "cwd") or data.get("cwd") or self.cwd)
                yield About(data.get("sessionId", ""), self.cwd)
            case "title_changed":
                yield About(title=data["title"])
            case "compaction_complete":
                if data.get("success"):
                    before = count(data.get("preCompactionTokens")) or None
                    yield Compacted(self.thread, data.get("trigger") or "", before)
                    yield from self.said("summary", data.get("summaryContent"))
            case "truncation":  # it does not say which messages went
                before = count(data.get("preTruncationTokensInMessages")) or None
                yield Compacted(self.thread, "truncation", before, trimmed=())
            case "context_cleared":
                yield Compacted(self.thread, "cleared")
            case "snapshot_rewind":
                yield Rewind(data["upToEventId"], self.thread)
            case "error":
                yield from self.api_error(data.get("message"))
            case "binary_asset":
                self.assets[data["assetId"]] = data["data"]
            case _:
                yield from self._conversation(kind, data)

    def _user(self, data: Record) -> Iterator[Event]:
        typed, sent = data["content"], data.get("transformedContent") or ""
        content = [typed, *self._pictures(data.get("attachments"))]
        if data.get("source") in (None, "user"):
            yield from self.user(content)
        else:
            yield from self.said("note", content, tool=data["source"])
        yield from self.said("note", sent.replace(typed, "", 1).strip(), tool="reminder")

    def _response(self, data: Record) -> Iterator[Event]:
        yield from self.usage(self.id, data.get("model"), 0, data.get("outputTokens"))
        yield from self._thinking(data.get("reasoningText"))
        yield from self.said("reply", data.get("content"))
        for request in listed(data.get("toolRequests")):
            if "arguments" in request:  # or else the start of its execution gives the call
                yield from self._call(request["name"], request["arguments"], request["toolCallId"])

    def _thinking(self, text: str | None) -> Iterator[Event]:
        if text and text != self.reasoning:
            self.reasoning = text
            yield self.entry("thinking", text)

    def _call(self, tool: str, arguments: Any, call_id: str) -> Iterator[Event]:
        if call_id not in self.callers:
            self.callers[call_id] = self.thread
            if tool == "view":
                self.views.add(call_id)
            yield self.call(tool, arguments, call_id)

    def _result(self, data: Record) -> Entry:
        call_id, error = data["toolCallId"], data.get("error")
        text = member(data, "result", "content") or member(error, "message") or error or ""
        failed = data.get("success") is False or bool(member(data, "shellExecution", "exitCode"))
        result = self.result(call_id, [text, *self._pictures(member(data, "result", "binaryResultsForLlm"))], failed)
        first = re.match(r"(\d{1,9})\. ", result.text) if call_id in self.views else None
        return self.showing(result, int(first[1]), 0) if first else result

    def _pictures(self, attachments: Any) -> list[Record]:
        pictures = [item for item in listed(attachments) if str(member(item, "mimeType")).startswith("image/")]
        found = [picture.get("data") or self.assets.get(picture.get("assetId")) for picture in pictures]
        return [{"type": "image", "data": data} for data in found if data]


PLUGIN = Copilot
