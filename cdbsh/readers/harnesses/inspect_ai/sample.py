"""One sample. Its events give each request, with times, usage and subagents; `messages` is only how it ended."""

from collections.abc import Iterator, Mapping
from typing import Any

from cdbsh.core.events import About, Compacted, Event, Skipped, Spawn
from cdbsh.core.pages import MAIN
from cdbsh.readers.common.content import count, moment
from cdbsh.readers.common.entries import each
from cdbsh.readers.harnesses.inspect_ai.messages import SampleMessages
from cdbsh.sources.source import Record
from cdbsh.text.members import listed, member, readable

_ATTACHMENT = "attachment://"
_THREAD_SPANS = ("tool", "handoff", "scorer")  # a model that is asked inside one of these has a thread of its own
_TOKENS = ("input_tokens", "output_tokens", "input_tokens_cache_read", "input_tokens_cache_write")


class EvalSample(SampleMessages):
    def __init__(self) -> None:
        super().__init__()
        self._sample: Record = {}
        self._pool: list[Record] = []  # the messages that requests refer to by position
        self._threads: dict[str, str] = {}  # by span id
        self._tool_span = ""  # the last to begin, which is that of the next tool event
        self._calls: dict[str, str] = {}  # call ids, by thread
        self._compactions: dict[str, Record] = {}  # by thread, until its next request shows what was kept
        self._responses = 0

    def record(self, exported: Record) -> Iterator[Event]:
        sample = self._sample = _resolved(exported["sample"], exported["sample"].get("attachments") or {})
        self._pool = listed(member(sample, "events_data", "messages"))
        yield self._about(exported["eval"])
        self.time = moment(sample.get("started_at"))
        yield from each(self._event, sample.get("events"))
        yield from self._rest()
        error = member(sample, "error", "message")
        if all(member(event, "error") != error for event in listed(sample.get("events"))):
            yield from self.said("note", error, tool="harness", error=True, unseen=True)
        if sample.get("limit"):
            yield from self.said("note", readable(sample["limit"]), tool="limit", error=True, unseen=True)
        yield from self.said("note", readable(sample.get("scores") or None), tool="scores", unseen=True)

    def _about(self, evaluation: Record) -> About:
        name, epoch = self._sample["id"], self._sample["epoch"]
        task, run = evaluation.get("task"), evaluation.get("eval_id")
        title = f"{task}, sample {name}" + (f", epoch {epoch}" if count(epoch) != 1 else "")
        own_id = self._sample.get("uuid") or (f"{run}-{name}-{epoch}" if run else "")
        return About(id=own_id, title=title if task else "")

    def _rest(self) -> Iterator[Event]:
        """What came after the last request. Where responses were recorded, any other reply is an edited copy."""
        self.thread = MAIN
        messages = listed(self._sample["messages"])
        if self._responses:
            messages = [message for message in messages if member(message, "role") != "assistant"]
        yield from each(self.message, messages)
        yield from self.unsent_results()

    def _event(self, event: Record) -> Iterator[Event]:
        self.thread = self._threads.get(event.get("span_id", ""), MAIN)
        match event:
            case {"event": "span_begin", "type": "scorers"}:
                yield from self._rest()
            case {"event": "span_begin", "id": str(span)}:
                inherited = self._threads.get(event.get("parent_id", ""), MAIN)
                self._threads[span] = span if event.get("type") in _THREAD_SPANS else inherited
                self._tool_span = span if event.get("type") in ("tool", "handoff") else self._tool_span
            case {"event": "tool", "id": str(call_id)}:
                self._calls[self._tool_span] = call_id
                self.tool_events[call_id] = event
            case {"event": "sandbox", "action": "exec"} if self.thread in self._calls:
                self.exit_codes[self._calls[self.thread]] = event.get("result")
            case {"event": "compaction"} if not member(event, "metadata", "error"):
                self._compactions[self.thread] = event
            case {"event": "model"}:
                yield from self._exchange(event)
            case {"event": str()}:
                pass
            case _:
                yield Skipped("malformed event")

    def _exchange(self, event: Record) -> Iterator[Event]:
        self.time = moment(event.get("timestamp"))
        if self.thread != MAIN:
            yield Spawn(self.thread, self._calls.get(self.thread, ""))
        request = list(listed(event.get("input")))
        for start, end in listed(event.get("input_refs")):
            request += self._pool[count(start) : count(end)]
        if compaction := self._compactions.pop(self.thread, None):
            kept = tuple(map(self.id_of, request))
            yield from self.unsent_results()
            yield Compacted(self.thread, tokens_before=count(compaction.get("tokens_before")) or None, kept=kept)
        yield from each(self.message, request)
        self.time = moment(event.get("completed")) or self.time
        if event.get("error"):
            yield from self.api_error(event["error"])
            return
        self._responses += 1
        if event.get("cache") != "read":  # a response from Inspect's own cache costs nothing
            used = member(event, "output", "usage")
            model = member(event, "output", "model") or event.get("model")
            tokens = [member(used, name) for name in _TOKENS]
            yield from self.usage(str(self._responses), model, *tokens, usd=member(used, "total_cost"))
        yield from each(self.message, [choice["message"] for choice in event["output"]["choices"][:1]])


def _resolved(value: Any, attachments: Mapping[str, str]) -> Any:
    """Long strings are stored once, and named wherever they occur."""
    if isinstance(value, str) and value.startswith(_ATTACHMENT):
        return attachments.get(value.removeprefix(_ATTACHMENT), value)
    if isinstance(value, dict):
        return {name: _resolved(item, attachments) for name, item in value.items()}
    return [_resolved(item, attachments) for item in value] if isinstance(value, list) else value
