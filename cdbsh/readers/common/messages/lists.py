"""Knowing plain API messages when we see them, and whose API they are of."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

from cdbsh.core.events import Event
from cdbsh.readers.common.copies.stand_ins import user_message
from cdbsh.readers.common.messages.look_alikes import has_foreign_blocks, opens_another_format
from cdbsh.sources.source import Record
from cdbsh.sources.transcript import Transcript
from cdbsh.text.members import listed, member

ROLES = ("system", "developer", "user", "assistant", "tool", "function")
_ANTHROPIC_BLOCKS = ("tool_use", "tool_result", "thinking", "redacted_thinking", "image", "compaction")
_RESPONSES_BLOCKS = ("input_text", "output_text", "input_image")
_RESPONSES_ITEMS = ("function_call", "function_call_output", "custom_tool_call", "custom_tool_call_output")


class ListReader:
    """The reader of one dialect: an array, JSON Lines, a request, or a log of requests."""

    dialect: ClassVar[str]

    def recognises(self, head: Sequence[Mapping[str, Any]]) -> bool:
        return _dialect(head) == self.dialect

    def read(self, transcript: Transcript) -> Iterator[Event]:
        from cdbsh.readers.common.messages.api_messages import RequestLog

        return transcript.main.read(RequestLog().record)

    def history(self) -> Iterator[Path]:
        return iter(())

    def stand_in(self, gone: Sequence[Mapping[str, Any]], text: str) -> Record:
        return user_message(text)


def _dialect(head: Sequence[Mapping[str, Any]]) -> str | None:
    """None if these are not plain API messages."""
    if not head or opens_another_format(head[0]):
        return None
    requests = [request for record in head if (request := request_in(record))]
    if not requests and not _is_message(head[0]):
        return None
    messages = [message for request in requests for message in history_of(request)] or list(head)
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
    if member(value, "role") in ROLES:
        return isinstance(value.get("content"), str | list) or "tool_calls" in value
    return member(value, "type") in _RESPONSES_ITEMS and "call_id" in value


def request_in(record: Mapping[str, Any]) -> Mapping[str, Any] | None:
    """The request that a record is, or wraps."""
    for request in (record, record.get("request"), record.get("body"), member(record, "request", "body")):
        if isinstance(request, dict) and any(map(_is_message, history_of(request))):
            return request
    return None


def history_of(request: Mapping[str, Any]) -> list[Any]:
    history = request.get("messages", request.get("input"))
    if isinstance(history, str) and "model" in request and "instructions" in request:
        return [{"role": "user", "content": history}]
    return history if isinstance(history, list) else []
