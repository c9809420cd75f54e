"""Plain API messages. Logs mix the three dialects, and without tool calls they look alike, so one parser reads all."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from itertools import count
from typing import Any

from cdbsh.core.events import About, Compacted, Entry, Event, Skipped
from cdbsh.core.pages import MAIN
from cdbsh.readers.common.content import moment
from cdbsh.readers.common.entries import EntryMaker, each
from cdbsh.readers.common.messages.api_usage import api_usage
from cdbsh.readers.common.messages.lists import ROLES, history_of, request_in
from cdbsh.readers.common.messages.responses_items import item_events
from cdbsh.readers.common.tools.outcomes import is_editor_failure
from cdbsh.sources.source import Record
from cdbsh.text.members import listed, member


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
            yield from self.system(message["content"]) if role in ROLES else [Skipped(f"{role} message")]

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


class RequestLog(Messages):
    """Each request repeats the history, so its nth copy of something is new only if no request had n before."""

    def __init__(self) -> None:
        super().__init__()
        self.given: Counter[Hashable] = Counter()

    def record(self, record: Record) -> Iterator[Event]:
        self.time = moment(record.get("timestamp"))
        request = self.request = request_in(record)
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
        yield from each(self.message, history_of(request))
        if isinstance(response, dict):
            yield from each(self.message, response.get("body", response))
