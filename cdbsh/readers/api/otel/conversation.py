"""The spans of one session as events. A model's span has a whole request, and so repeats the history."""

import json
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from typing import Any

from cdbsh.core.errors import NotASessionError
from cdbsh.core.events import About, Entry, Event, Skipped, Spawn
from cdbsh.core.pages import MAIN
from cdbsh.readers.api.otel.spans import TracedSpan
from cdbsh.readers.common.entries import SYSTEM_PROMPT, EntryMaker, each
from cdbsh.sources.source import Record
from cdbsh.text.members import listed, member

_CAVEAT = "Spans do not say when a history was compacted or rewound."
_MODEL_OPERATIONS = ("chat", "text_completion", "generate_content")
_TOKENS = ("input_tokens", "output_tokens", "cache_read.input_tokens", "cache_creation.input_tokens")


class TracedConversation(EntryMaker):
    def __init__(self) -> None:
        super().__init__()
        self._outermost = MAIN  # the thread of a span that no tool started
        self._inner_threads: dict[str, str] = {}  # by span id, the thread of what happens inside it
        self._model_spans: set[str] = set()
        self._call_ids: dict[str, str] = {}  # by the id of a tool's span
        self._called: set[str] = set()
        self._ran: defaultdict[str, dict[str, TracedSpan]] = defaultdict(dict)  # by thread and call, until it is sent
        self._given: defaultdict[str, Counter[Hashable]] = defaultdict(Counter)  # by thread
        self._answered: set[str] = set()  # the threads whose last request got a response

    def events(self, sessions: dict[str, list[TracedSpan]]) -> Iterator[Event]:
        """Where a file of several sessions is read as one, the later ones are threads."""
        for number, (name, spans) in enumerate(sessions.items()):
            yield About(id=name, caveat=_CAVEAT)
            self._outermost = name if number else MAIN
            yield from each(self._span, spans)
        for thread in list(self._ran):
            self.thread = thread
            yield from each(self._unsent_result, list(self._ran[thread]))
        if not self._called and not any(self._given.values()):
            raise NotASessionError(
                "its spans hold no `gen_ai.input.messages`", advice="Turn on the capture of content, and trace it again"
            )

    def _span(self, span: TracedSpan) -> Iterator[Event]:
        self.thread = self._inner_threads[span.id] = self._inner_threads.get(span.parent, self._outermost)
        self.time = span.start
        operation = span.attributes.get("operation.name")
        if operation == "execute_tool":
            yield from self._tool(span)
        elif operation in _MODEL_OPERATIONS:
            self._model_spans.add(span.id)
            if span.parent not in self._model_spans:  # or else two libraries traced one request
                yield from self._exchange(span)

    def _tool(self, span: TracedSpan) -> Iterator[Event]:
        call_id = self._call_ids[span.id] = str(span.attributes.get("tool.call.id") or span.id)
        self._inner_threads[span.id] = span.id
        self._ran[self.thread][call_id] = span
        if call_id not in self._called:
            call = self.call(span.attributes["tool.name"], span.attributes.get("tool.call.arguments"), call_id)
            yield self._given_now(call)

    def _exchange(self, span: TracedSpan) -> Iterator[Event]:
        if self.thread != MAIN:
            yield Spawn(self.thread, self._call_ids.get(self.thread, ""))
        fields = span.attributes
        instructions = {"role": "system", "parts": _parsed(fields.get("system_instructions"))}
        request = list(each(self._message, [instructions, *_parsed(fields.get("input.messages"))]))
        sent = {event.call_id for event in request if isinstance(event, Entry) and event.kind == "result"}
        yield from each(self._unsent_result, [call_id for call_id in self._ran[self.thread] if call_id not in sent])
        self._ran[self.thread].clear()
        yield from self._new_in(request)
        self.time = span.end
        tokens = [fields.get(f"usage.{name}") for name in _TOKENS]
        model = fields.get("response.model") or fields.get("request.model")
        yield from self.usage(span.id, model, *tokens, with_cached=True, response_id=fields.get("response.id"))
        for event in each(self._message, _parsed(fields.get("output.messages"))[:1]):  # the rest are other choices
            self._answered.add(self.thread)
            yield self._given_now(event) if isinstance(event, Entry) else event
        yield from self.api_error(span.error)

    def _new_in(self, request: list[Event]) -> Iterator[Event]:
        """The nth copy of something is new only if no request had n before, unless a request repeats no history."""
        entries = [event for event in request if isinstance(event, Entry)]
        is_alone = self.thread in self._answered and not any(entry.kind in ("reply", "call") for entry in entries)
        self._answered.discard(self.thread)
        yield from (event for event in request if not isinstance(event, Entry))
        held: Counter[Hashable] = Counter()
        for entry in entries:
            held[_key(entry)] += 1
            if held[_key(entry)] > self._given[self.thread][_key(entry)] or (is_alone and entry.kind == "prompt"):
                yield self._given_now(entry)

    def _given_now(self, entry: Entry) -> Entry:
        self._given[self.thread][_key(entry)] += 1
        if entry.kind == "call":
            self._called.add(entry.call_id)
        return entry

    def _unsent_result(self, call_id: str) -> Iterator[Entry]:
        """One that no request is recorded to have held."""
        span = self._ran[self.thread][call_id]
        result = self.result(call_id, span.attributes.get("tool.call.result", span.error), bool(span.error))
        yield self._given_now(result._replace(time=span.end))

    def _message(self, message: Record) -> Iterator[Event]:
        spoken = []
        for part in listed(message["parts"]):
            if block := _block(part):
                spoken.append(block)
            else:
                yield from self._said(message["role"], spoken)
                spoken = []
                yield from self._part(part)
        yield from self._said(message["role"], spoken)

    def _said(self, role: str, blocks: list[Record]) -> Iterator[Entry]:
        if role == "user":
            return self.user(blocks)
        return self.said("reply", blocks) if role == "assistant" else self.said("note", blocks, tool=SYSTEM_PROMPT)

    def _part(self, part: Record) -> Iterator[Event]:
        call_id = str(part.get("id") or "")
        match part["type"]:
            case "reasoning" | "thinking":
                yield from self.said("thinking", part.get("content"))
            case "tool_call":
                yield self.call(part["name"], part.get("arguments"), call_id)
            case "tool_call_response":
                span = self._ran[self.thread].get(call_id)
                result = self.result(call_id, part.get("response", part.get("result")), bool(span and span.error))
                yield result._replace(time=span.end) if span else result
            case kind:
                yield Skipped(f"{kind} part")


def _block(part: Record) -> Record | None:
    """A part of what was said, as the other formats have it."""
    match part:
        case {"type": "text"}:
            return {"text": part.get("content") or ""}
        case {"type": "blob", "content": str(data)} if member(part, "modality") == "image":
            return {"type": "image", "data": data}
        case {"type": "uri" | "file"}:
            return dict(part)
    return None


def _key(entry: Entry) -> Hashable:
    """A call's arguments may be written one way in a response, and another when they are sent back."""
    return entry.kind, entry.call_id or hash((entry.text, entry.pictures))


def _parsed(value: Any) -> list[Any]:
    """Most exporters can only carry messages as JSON in a string."""
    return listed(json.loads(value) if isinstance(value, str) else value)
