"""Turning Gemini's messages into entries."""

import re
from collections.abc import Iterator
from typing import Any

from cdbsh.core.events import Compacted, Entry, Event, Rewind, Skipped
from cdbsh.core.pages import MAIN, FileFact
from cdbsh.readers.common.content import count, moment, text_and_pictures
from cdbsh.readers.common.entries import EntryMaker, each
from cdbsh.readers.common.messages.gemini_parts import function_calls, typed_and_attached
from cdbsh.readers.common.tools.outcomes import DID_RUN
from cdbsh.readers.terminal.gemini import compression, outcomes
from cdbsh.readers.terminal.gemini.log import ChangeLog
from cdbsh.sources.source import Record
from cdbsh.text.encoding import encode
from cdbsh.text.members import listed, member

_CANCELLED = "Request cancelled."
_RANGE_HEADER = (
    r"\s*IMPORTANT: The file content has been truncated\.\nStatus: Showing lines (\d{1,9})-\d+ of (\d{1,9}) total"
    r".*\n.*\n\n--- FILE CONTENT \(truncated\) ---\n"
)
_NOT_THE_FILE = ("IMPORTANT:", "<tool_output_masked>", "Binary content", "Cannot display content", "Output too large")
_DECORATIONS = ("... [truncated]", "--- Newly Discovered Project Context ---")


class Chat(EntryMaker):
    def __init__(self, log: ChangeLog, thread: str = MAIN) -> None:
        super().__init__(thread)
        self.log = log
        self.called: set[str] = set()
        self.subagents: dict[str, str] = {}  # the call that started each
        self.window = 0
        self.after_snapshot = False

    def events(self) -> Iterator[Event]:
        return each(self._step, self.log.timeline)

    def _step(self, step: Record | Rewind | Compacted) -> Iterator[Event]:
        if isinstance(step, Compacted):
            yield step._replace(thread=self.thread, tokens_before=self.window or None)
        elif isinstance(step, Rewind):
            yield step._replace(thread=self.thread)
        else:
            yield from self._message(step)

    def _message(self, message: Record) -> Iterator[Event]:
        self.id, self.time = message["id"], moment(message.get("timestamp"))
        kind, parts = message["type"], listed(message.get("content"))
        if kind == "gemini" and self.after_snapshot and not compression.is_response(message):
            yield from self.said("note", parts, tool="harness")  # an answer to the summary, put in the model's mouth
        elif kind == "gemini":
            yield from self._response(message, parts)
        elif kind == "user":
            yield from self._user(parts, typed=text_and_pictures(message.get("displayContent"))[0])
        elif kind == "info" and parts == [_CANCELLED]:
            yield self.interruption(_CANCELLED)._replace(unseen=True)
        elif kind in ("info", "warning", "error"):
            yield from self.said("note", parts, tool=kind, error=kind == "error", unseen=True)
        else:
            yield Skipped(kind)
        self.after_snapshot = compression.is_snapshot(message)

    def _user(self, parts: list[Any], typed: str) -> Iterator[Event]:
        if any(member(part, "functionResponse") for part in parts):  # each is given with its call
            return
        if self.thread != MAIN and self.prompted:  # a subagent is given one task, and then only reminders
            yield from self.said("note", parts, tool="harness")
            return
        sent, attached = typed_and_attached(parts)
        if typed.startswith("/") and typed != text_and_pictures(sent)[0]:
            yield from self.user(typed)
            yield from self.said("note", sent, tool="command")
        else:
            yield from self.user(sent)
        yield from self.said("note", attached, tool="attachment")

    def _response(self, message: Record, parts: list[Any]) -> Iterator[Event]:
        if used := message.get("tokens"):
            output = count(used.get("output")) + count(used.get("thoughts"))
            self.window = count(used.get("input")) + output
            tokens = used.get("input"), output, used.get("cached")
            stamp = message.get("timestamp")  # an imported session has copies of both
            response_id = stamp and f"gemini {self.id} {stamp}"
            yield from self.usage(self.id, message.get("model"), *tokens, with_cached=True, response_id=response_id)
        thoughts = [
            "\n".join(filter(None, [thought.get("subject"), thought.get("description")]))
            for thought in listed(message.get("thoughts"))
        ]
        yield from self.said("thinking", "\n\n".join(thoughts) or [part for part in parts if member(part, "thought")])
        spoken = [part for part in parts if not (member(part, "thought") or member(part, "functionCall"))]
        yield from self.said("reply", spoken)
        inline = function_calls(parts)
        calls = [call for call in listed(message.get("toolCalls") or inline) if member(call, "id") not in self.called]
        yield from each(self._call, calls)
        yield from each(self._result, [call for call in calls if member(call, "id") in self.log.results])

    def _call(self, call: Record) -> Iterator[Event]:
        yield self.call(call["name"], call.get("args"), call["id"])
        self.called.add(call["id"])
        if isinstance(subagent := call.get("agentId"), str):
            self.subagents[subagent] = call["id"]

    def _result(self, call: Record) -> Iterator[Event]:
        self.time = moment(call.get("timestamp")) or self.time
        first, *rest = parts = self.log.results[call["id"]]
        response = member(first, "functionResponse", "response")
        if isinstance(response, dict):
            said = response.get("error") or response.get("output", response)
            parts = [said, *listed(first["functionResponse"].get("parts")), *rest]
        failed = call.get("status") in ("error", "cancelled") or bool(member(response, "error"))
        result = self._outcome(call, parts, failed)
        display, path = call.get("resultDisplay"), self.paths.get(call["id"])
        if call["name"] == "read_file" and not failed:
            result = self._read(result)
        elif path and isinstance(display, dict) and "originalContent" in display and not result.error:
            result = result._replace(facts=(FileFact(path, "before", text=display["originalContent"] or ""),))
        yield result

    def _outcome(self, call: Record, parts: list[Any], failed: bool) -> Entry:
        if call["name"] == "read_file" and not failed:  # a file may say anything
            return self.result(call["id"], parts)
        text, is_command = text_and_pictures(parts[:1])[0], call["id"] in self.commands
        flag = outcomes.flag(text, call.get("status"))
        failed = (failed and not text.startswith(DID_RUN)) or bool(flag) or outcomes.was_cut_off(text)
        exit_code = outcomes.exit_code(text) if is_command else None
        result = self.result(call["id"], parts, failed, exit_code=exit_code, flag=flag)
        return result._replace(preamble=outcomes.wrapper_size(text, is_command))

    def _read(self, result: Entry) -> Entry:
        if any(decoration in result.text for decoration in _DECORATIONS):
            return result
        if header := re.match(_RANGE_HEADER, result.text):
            return self.showing(result._replace(preamble=len(encode(header[0]))), int(header[1]), int(header[2]))
        if result.text.lstrip().startswith(_NOT_THE_FILE):
            return result
        return self.showing(result, 1, result.text.count("\n") + 1)
