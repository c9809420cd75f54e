"""Plain API messages. Logs mix the three dialects, and without tool calls they look alike, so one parser reads all."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import Any, ClassVar

from cdbsh.core.events import About, Compacted, Entry, Event, Skipped
from cdbsh.core.pages import MAIN
from cdbsh.readers.common.content import moment
from cdbsh.readers.common.copies.stand_ins import user_message
from cdbsh.readers.common.entries import EntryMaker, each
from cdbsh.readers.common.messages.api_usage import api_usage
from cdbsh.readers.common.messages.look_alikes import has_foreign_blocks, opens_another_format
from cdbsh.readers.common.messages.responses_items import item_events
from cdbsh.readers.common.tools.outcomes import is_editor_failure
from cdbsh.sources.source import Record
from cdbsh.sources.transcript import Transcript
from cdbsh.text.members import listed, member

_ROLES = ("system", "developer", "user", "assistant", "tool", "function")
_ANTHROPIC_BLOCKS = ("tool_use", "tool_result", "thinking", "redacted_thinking", "image", "compaction")
_RESPONSES_BLOCKS = ("input_text", "output_text", "input_image")
_RESPONSES_ITEMS = ("function_call", "function_call_output", "custom_tool_call", "custom_tool_call_output")


class ListReader:
    """The reader of one dialect: an array, JSON Lines, a request, or a log of requests."""

    dialect: ClassVar[str]

    def recognises(self, head: Sequence[Mapping[str, Any]]) -> bool:
        return _dialect(head) == self.dialect

    def read(self, transcript: Transcript) -> Iterator[Event]:
        return transcript.main.read(_Log().record)

    def history(self) -> Iterator[Path]:
        return iter(())

    def stand_in(self, gone: Sequence[Mapping[str, Any]], text: str) -> Record:
        return user_message(text)


def _dialect(head: Sequence[Mapping[str, Any]]) -> str | None:
    """None if these are not plain API messages."""
    if not head or opens_another_format(head[0]):
        return None
    requests = [request for record in head if (request := _request(record))]
    if not requests and not _is_message(head[0]):
        return None
    messages = [message for request in requests for message in _history(request)] or list(head)
    return None if any(map(has_foreign_blocks, messages)) else _dialect_of(requests, messages)


def _dialect_of(requests: list[Mapping[str, Any]], messages: list[Any]) -> str:
    """Messages with nothing that is peculiar to an API are taken as Chat Completions."""
    blocks = [member(block, "type") for message in messages for block in listed(member(message, "content"))]
    if any("system" in request for request in requests) or any(kind in blocks for kind in _ANTHROPIC_BLOCKS):
        return "anthropic"
    if any("input" in request for request in requests) or any(kind in blocks for kind in _RESPONSES_BLOCKS):
        return "responses"
    return "responses" if any(member(message, "type") in _RESPONSES_ITEMS for message in messages) else "chat"


def _is_message(value: Any) -> bool:
    if member(value, "role") in _ROLES:
        return isinstance(value.get("content"), str | list) or "tool_calls" in value
    return member(value, "type") in _RESPONSES_ITEMS and "call_id" in value


def _request(record: Mapping[str, Any]) -> Mapping[str, Any] | None:
    """The request that a record is, or wraps."""
    for request in (record, record.get("request"), record.get("body"), member(record, "request", "body")):
        if isinstance(request, dict) and any(map(_is_message, _history(request))):
            return request
    return None


def _history(request: Mapping[str, Any]) -> list[Any]:
    history = request.get("messages", request.get("input"))
    if isinstance(history, str) and "model" in request and "instructions" in request:
        return [{"role": "user", "content": history}]
    return history if isinstance(history, list) else []


class Messages(EntryMaker):
    def __init__(self, thread: str = MAIN) -> None:
        super().__init__(thread)
        self.numbers = count(1)  # for what the format gives no id
        self.request: Any = None  # the one being answered, if it was recorded

    def message(self, message: Record) -> Iterator[Event]:
        """A message, an item or a whole response."""
        yield from self.response_usage(message)
        role = message.get("role")
        if "choices" in message:
            yield from each(self.message, [choice["message"] for choice in message["choices"][:1]])
        elif message.get("object") == "response":
            yield from each(self.message, message["output"])
        elif role is None:
            yield from item_events(self, message) if "type" in message else [Skipped("record with no role")]
        elif role in ("tool", "function"):
            yield self._tool_result(message)
        elif role == "assistant":
            yield from self._assistant(message)
        elif role == "user":
            blocks = listed(message["content"])
            yield from each(self.block, [block for block in blocks if _is_result(block)])
            yield from self.user([block for block in blocks if not _is_result(block)])
        else:
            yield from self.system(message["content"]) if role in _ROLES else [Skipped(f"{role} message")]

    def response_usage(self, response: Any) -> Iterator[Event]:
        if isinstance(member(response, "usage"), dict):
            self.time = moment(response.get("created") or response.get("created_at")) or self.time
            yield from api_usage(self, str(response.get("id") or next(self.numbers)), response, self.request)

    def _tool_result(self, message: Record) -> Entry:
        call_id = message.get("tool_call_id") or message.get("name") or ""
        result = self.result(call_id, message.get("content"), message.get("is_error") is True)
        return result._replace(error=True) if call_id in self.paths and is_editor_failure(result.text) else result

    def _assistant(self, message: Record) -> Iterator[Event]:
        yield from self.said("thinking", message.get("reasoning_content") or message.get("reasoning"))
        yield from each(self.block, message.get("content") or message.get("refusal"))
        yield from each(self._tool_call, message.get("tool_calls"))
        if function := message.get("function_call"):  # the old form, whose result is linked by name
            yield self.call(function["name"], function.get("arguments"), function["name"])

    def _tool_call(self, call: Record) -> Iterator[Event]:
        tool = call.get("function") or call["custom"]
        yield self.call(tool["name"], tool.get("arguments", tool.get("input")), call.get("id") or "")

    def block(self, block: Record | str) -> Iterator[Event]:
        if isinstance(block, str) or "text" in block:
            yield from self.said("reply", [block])
        elif block["type"].endswith("tool_use"):
            yield self.call(block["name"], block.get("input"), block["id"])
        elif _is_result(block):
            yield self.result(block["tool_use_id"], block.get("content"), bool(block.get("is_error")))
        elif block["type"] in ("thinking", "refusal"):
            yield from self.said("thinking" if block["type"] == "thinking" else "reply", block[block["type"]])
        elif block["type"] == "compaction":
            yield Compacted(self.thread)
            yield from self.said("summary", block.get("content"))
        elif block["type"] != "redacted_thinking":
            yield Skipped(f"{block['type']} block")


def _is_result(block: Any) -> bool:
    return str(member(block, "type")).endswith("tool_result")


class _Log(Messages):
    """Each request repeats the history, so its nth copy of something is new only if no request had n before."""

    def __init__(self) -> None:
        super().__init__()
        self.given: Counter[Hashable] = Counter()

    def record(self, record: Record) -> Iterator[Event]:
        self.time = moment(record.get("timestamp"))
        request = self.request = _request(record)
        if request is None:
            yield from self.message(record)
            return
        if isinstance(cwd := record.get("cwd"), str):
            self.cwd = cwd
            yield About(cwd=cwd)
        is_all_new = bool(request.get("previous_response_id"))  # the provider holds the history
        held: Counter[Hashable] = Counter()
        for event in self._exchange(request, record.get("response")):
            key = (event.kind, event.call_id, hash((event.text, event.pictures))) if isinstance(event, Entry) else event
            held[key] += 1
            if is_all_new or held[key] > self.given[key]:
                self.given[key] += 1
                yield event

    def _exchange(self, request: Mapping[str, Any], response: Any) -> Iterator[Event]:
        if not request.get("previous_response_id") or not self.given:
            yield from self.system(request.get("system") or request.get("instructions"))
            yield from self.said("note", request.get("tools"), tool="tools")
        yield from each(self.message, _history(request))
        if isinstance(response, dict):
            yield from each(self.message, response.get("body", response))
