"""Turning Copilot's events into entries."""

import re
from collections.abc import Iterator
from hashlib import sha256

from cdbsh.core.events import About, Compacted, Event, Rewind, Skipped, Spawn
from cdbsh.core.pages import MAIN
from cdbsh.readers.common.content import count, moment
from cdbsh.readers.common.entries import SYSTEM_PROMPT
from cdbsh.readers.common.paths import repository_of
from cdbsh.readers.terminal.copilot.ledger import CopilotLedger
from cdbsh.readers.terminal.copilot.tools import ToolEvents
from cdbsh.sources.source import Record
from cdbsh.text.encoding import encode
from cdbsh.text.members import listed

_BOOKKEEPING = (
    r"(?:hook|permission|subagent|mcp|model|user_input|elicitation|external_tool|command|exit_plan_mode)\."
    r"|(?:human_response|tool_search)\.|tool\.(?:execution_p|shell_output)"
    r"|assistant\.(?:turn_|intent|usage|idle|\w+_delta|message_start|fusion_)"
    r"|session\.(?:\w+_(?:changed?|loaded|updated)|info|warning|idle|usage_|compaction_start|task_complete)"
    r"|session\.(?:fusion_|schedule_|canvas\.|auto_mode_|completion_receipt|handoff|model_|permission_|request_body_)"
)
_NOTICES = {"system.notification": "notification", "session.mode_notice_delivered": "mode"}


class SessionEvents(ToolEvents):
    def __init__(self) -> None:
        super().__init__()
        self.ledger = CopilotLedger(self)
        self.session_id = ""
        self.subagents: dict[str, str] = {}  # agent id to the call that started it, which names its thread
        self.threads = {MAIN}
        self.reasoning = ""  # the last given, since it may come both by itself and on its message
        self.instructions: dict[str, set[str]] = {}  # the lines of each thread's system prompt
        self.system_entries: list[str] = []  # which outlast a compaction
        self.prompt_entries: list[str] = []  # which are quoted in front of a summary
        self.skills: dict[str, str] = {}  # their texts, by the id that later events give
        self.invoked_skill = ""  # the text of the last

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
        handlers = {"session": self._session, "skill": self._skill}
        yield from handlers.get(kind.partition(".")[0], self._conversation)(kind, data)

    def _conversation(self, kind: str, data: Record) -> Iterator[Event]:
        if kind == "user.message":
            yield from self._user(data)
        elif kind == "assistant.message":
            yield from self._response(data)
        elif kind == "assistant.reasoning":
            yield from self._thinking(data["content"])
        elif kind in ("tool.execution_start", "tool.user_requested"):
            yield from self.requested(data["toolName"], data.get("arguments"), data["toolCallId"])
        elif kind == "tool.execution_complete":
            yield from self.completed(data)
        elif kind == "permission.completed":
            self.decided(data)
        elif kind == "system.message":
            yield from self._system(data["content"])
        elif kind == "abort":
            yield from self._abort(str(data.get("reason", "user")))
        elif kind in _NOTICES:
            yield from self.said("note", data.get("content"), tool=_NOTICES[kind])
        elif not re.match(_BOOKKEEPING, kind):
            yield Skipped(kind)

    def _session(self, kind: str, data: Record) -> Iterator[Event]:
        match kind.removeprefix("session."):
            case "start" | "resume" | "context_changed":
                self.session_id = self.session_id or data.get("sessionId", "")
                place = data.get("context") or data
                self.cwd = str(place.get("cwd") or self.cwd)
                branch, project = place.get("branch") or "", repository_of(self.cwd)
                yield About(id=self.session_id, cwd=self.cwd, branch=branch, project=project)
            case "title_changed":
                yield About(title=data["title"])
            case "usage_record":
                yield from self.ledger.request(data["usage"])
            case "shutdown":
                yield from self.ledger.totals(data)
            case "compaction_complete" | "truncation" | "context_cleared":
                yield from self._compaction(kind, data)
            case "snapshot_rewind":
                yield Rewind(data["upToEventId"], self.thread)
            case "error":
                yield from self.api_error(data.get("message"))
            case "binary_asset":
                self.assets[data["assetId"]] = data["data"]
            case _:
                yield from self._conversation(kind, data)

    def _compaction(self, kind: str, data: Record) -> Iterator[Event]:
        yield from self.ledger.summary(data.get("compactionTokensUsed"))
        if kind == "session.truncation":  # it does not say which messages went
            before = count(data.get("preTruncationTokensInMessages")) or None
            yield Compacted(self.thread, "truncation", before, trimmed=())
        elif kind == "session.context_cleared":
            self.prompt_entries = []
            yield Compacted(self.thread, "cleared", kept=tuple(self.system_entries))
        elif data.get("success"):
            before = count(data.get("preCompactionTokens")) or None
            yield Compacted(
                self.thread, data.get("trigger") or "", before, kept=(*self.system_entries, *self.prompt_entries)
            )
            yield from self.said("summary", data.get("summaryContent"))

    def _abort(self, reason: str) -> Iterator[Event]:
        note = self.interruption(f"Aborted: {reason}")._replace(unseen=True)
        yield note if reason.startswith(("user", "remote")) else note._replace(flag="")

    def _system(self, text: str) -> Iterator[Event]:
        """The prompt is recorded whole again and again, but sent once. So a later one gives only its new lines."""
        known = self.instructions.setdefault(self.thread, set())
        lines = text.splitlines(keepends=True)
        for note in self.said("note", "".join(line for line in lines if line not in known)):
            self.system_entries.append(self.id)
            yield note._replace(tool="system" if known else SYSTEM_PROMPT)
        known.update(lines)

    def _skill(self, kind: str, data: Record) -> Iterator[Event]:
        """A skill's text is recorded when it is invoked, and again in the wrapper in which it is sent."""
        if kind in ("skill.invoked", "skill.invoked_ref"):
            text = self.invoked_skill = data.get("content") or self.skills.get(data.get("contentId", ""), "")
            self.skills[f"sha256:{sha256(encode(text)).hexdigest()}"] = text
        elif kind in ("skill.context_delivered", "skill.context_delivered_ref"):
            text = self._wrapper(data.get("content", "")) + data.get("prefix", "") + data.get("suffix", "")
        else:
            yield Skipped(kind)
            return
        yield from self.said("note", text, tool="skill")

    def _wrapper(self, sent: str) -> str:
        return sent.replace(self.invoked_skill.strip(), "", 1)

    def _user(self, data: Record) -> Iterator[Event]:
        typed, sent = data["content"], data.get("transformedContent") or ""
        source = "autopilot" if data.get("isAutopilotContinuation") else data.get("source") or "user"
        pictures = self.pictures(data.get("attachments"))
        if source == "user" or (source.startswith("agent-") and self.thread != MAIN):  # a subagent's task
            self.prompt_entries.append(self.id)
            yield from self.user([typed, *pictures])
        elif source.startswith("skill-"):
            yield from self.said("note", self._wrapper(typed), tool="skill")
        else:
            yield from self.said("note", [typed, *pictures], tool=source)
        yield from self.said("note", sent.replace(typed, "", 1).strip(), tool="reminder")

    def _response(self, data: Record) -> Iterator[Event]:
        yield from self.ledger.response(data)
        yield from self._thinking(data.get("reasoningText"))
        yield from self.said("reply", data.get("content"))
        for request in listed(data.get("toolRequests")):
            if "arguments" in request:  # or else the start of its execution gives the call
                yield from self.requested(request["name"], request["arguments"], request["toolCallId"])

    def _thinking(self, text: str | None) -> Iterator[Event]:
        if text and text != self.reasoning:
            self.reasoning = text
            yield self.entry("thinking", text)
