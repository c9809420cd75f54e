"""Inspect's messages. Each request repeats the history, so a message counts the first time that it is met."""

import json
from collections.abc import Iterator
from typing import Any

from cdbsh.core.events import Entry, Event, Skipped
from cdbsh.readers.common.content import moment
from cdbsh.readers.common.entries import SYSTEM_PROMPT, EntryMaker, each
from cdbsh.sources.source import Record
from cdbsh.text.members import listed, member

_COMMON_NAMES = {"text_editor": "str_replace_editor", "bash_session": "bash"}
_PEOPLE = ("input", "operator")  # the sources of a message that no solver made up


class SampleMessages(EntryMaker):
    def __init__(self) -> None:
        super().__init__()
        self.tool_events: dict[str, Record] = {}  # by call id
        self.exit_codes: dict[str, Any] = {}  # by call id
        self._met: set[str] = set()  # message ids
        self._made: set[str] = set()  # call ids
        self._waiting: dict[str, str] = {}  # the thread of each call that has no result yet
        self._prompted_threads: set[str] = set()

    def id_of(self, message: Record) -> str:
        """Older logs give a message no id."""
        return str(message.get("id") or hash(json.dumps(message, sort_keys=True)))

    def message(self, message: Record) -> Iterator[Event]:
        self.id = self.id_of(message)
        if self.id in self._met:
            return
        self._met.add(self.id)
        content = _with_pictures(message["content"])
        match message["role"]:
            case "system":
                yield from self.said("note", content, tool=SYSTEM_PROMPT)
            case "user":
                yield from self._user(message, content)
            case "assistant" if any(call["id"] in self._made for call in listed(message.get("tool_calls"))):
                pass  # an edited copy
            case "assistant":
                yield from each(self._block, content)
                yield from each(self._tool_call, message.get("tool_calls"))
            case "tool":
                yield from self._result(message["tool_call_id"], content, message.get("error"))
            case role:
                yield Skipped(f"{role} message")

    def unsent_results(self) -> Iterator[Entry]:
        """The results that no request went on to hold."""
        for call_id in list(self._waiting):
            event = self.tool_events.get(call_id)
            if event and not event.get("pending"):
                yield from self._result(call_id, _with_pictures(event.get("result")), event.get("error"))

    def _user(self, message: Record, content: Any) -> Iterator[Entry]:
        if member(message, "metadata", "summary"):
            yield from self.said("summary", content)
        elif message.get("source") in _PEOPLE or self.thread not in self._prompted_threads:
            for entry in self.user(content):
                if entry.kind == "prompt":
                    self._prompted_threads.add(self.thread)
                yield entry
        else:
            yield from self.said("note", content, tool="solver")

    def _block(self, block: Any) -> Iterator[Entry]:
        match block:
            case {"type": "reasoning"}:
                yield from self.said("thinking", block.get("summary" if block.get("redacted") else "reasoning"))
            case {"type": "tool_use"}:  # a tool that the provider runs
                yield self.call(block["name"], block.get("arguments"), block["id"])
                yield self.result(block["id"], block.get("error") or block.get("result"), bool(block.get("error")))
            case _:
                yield from self.said("reply", [block])

    def _tool_call(self, call: Record) -> Iterator[Entry]:
        call_id, tool = call["id"], str(call["function"])
        self._made.add(call_id)
        self._waiting[call_id] = self.thread
        yield self.call(_COMMON_NAMES.get(tool, tool), call.get("arguments"), call_id)._replace(tool=tool)

    def _result(self, call_id: str, content: Any, error: Any) -> Iterator[Entry]:
        if call_id in self._made and call_id not in self._waiting:
            return  # an edited copy
        thread = self._waiting.pop(call_id, self.thread)  # that of a hand-off is first sent to the other agent
        event = self.tool_events.get(call_id, {})
        result = self.result(
            call_id,
            member(error, "message") or content,
            failed=bool(error),
            exit_code=self.exit_codes.get(call_id) if event.get("function") in ("bash", "python") else None,
            flag="rejected" if member(error, "type") == "approval" else "",
        )
        yield result._replace(thread=thread, time=moment(event.get("completed")) or self.time)


def _with_pictures(content: Any) -> list[Any]:
    return [{"image_url": url} if (url := member(block, "image")) else block for block in listed(content)]
