"""The events of a conversation and of its subagents."""

from collections.abc import Iterator
from typing import Any

from cdbsh.core.events import About, Compacted, Entry, Event, Rewind, Skipped, Spawn
from cdbsh.core.pages import MAIN
from cdbsh.readers.common.content import moment
from cdbsh.readers.common.entries import SYSTEM_PROMPT, EntryMaker, each
from cdbsh.readers.common.paths import repository_of
from cdbsh.readers.harnesses.openhands import observations
from cdbsh.readers.harnesses.openhands.folders import is_state
from cdbsh.sources.source import Record
from cdbsh.text.members import listed, member

_CAVEAT = "OpenHands records local times with no zone; they are shown as if in UTC."
_BOOKKEEPING = frozenset(
    {
        *("CondensationRequest", "CondensationSummaryEvent", "ConversationStateUpdateEvent", "HookExecutionEvent"),
        *("LLMCompletionLogEvent", "SecurityAnalysisEvent", "StreamingDeltaEvent", "TokenEvent"),
    }
)
_TOKENS = ("prompt_tokens", "completion_tokens", "cache_read_tokens", "cache_write_tokens")
_ROOT = "__root__"  # the parent of an event that starts the conversation anew
_FINISH = "finish"  # the tool by which the model gives its last reply


class ConversationFamily:
    """Each state opens a thread."""

    def __init__(self) -> None:
        self._logs: list[_EventLog] = []
        self._tasks: dict[str, str] = {}  # call ids, by the prompt that they gave a subagent
        self._counted: set[str] = set()  # response ids. A parent's state repeats the usage of its subagents

    def record(self, record: Record) -> Iterator[Event]:
        if self._logs and not is_state(record):
            return self._logs[-1].event(record)
        self._logs.append(_EventLog(str(record["id"]) if self._logs else MAIN, self._tasks, self._counted))
        return self._logs[-1].state(record)

    def rest(self) -> Iterator[Event]:
        for log in reversed(self._logs):
            yield from log.unmatched_usage()


class _EventLog(EntryMaker):
    def __init__(self, thread: str, tasks: dict[str, str], counted: set[str]) -> None:
        super().__init__(thread)
        self._tasks = tasks
        self._counted = counted
        self._usage: dict[str, tuple[Record, Any]] = {}  # tokens and dollars, by response id, until that is met
        self._branch: dict[str, bool] = {}  # the events that stand, in order, and whether each made an entry
        self._in_context: dict[str, None] = {}  # event ids

    def state(self, state: Record) -> Iterator[Event]:
        self.cwd = str(member(state, "workspace", "working_dir") or "")
        if self.thread == MAIN:
            yield About(id=state["id"], cwd=self.cwd, project=repository_of(self.cwd), caveat=_CAVEAT)
        else:
            yield Spawn(self.thread, apart=True)
        for purpose, metrics in (member(state, "stats", "usage_to_metrics") or {}).items():
            responses, costs = listed(metrics.get("token_usages")), listed(metrics.get("costs"))
            for number, used in enumerate(responses):
                usd = costs[number]["cost"] if len(costs) == len(responses) else None  # a cost names no response
                self._usage[str(used.get("response_id") or f"{purpose} {number}")] = used, usd

    def event(self, event: Record) -> Iterator[Event]:
        event_id = str(event["id"])
        self.id, self.time = event_id, moment(event.get("timestamp"))
        yield from self._leave_branch(event.get("parent_id"))
        self._branch[event_id] = False
        for made in self._by_kind(event):
            if isinstance(made, Entry):
                self._branch[event_id] = True
                if made.kind != "summary":  # the next one takes its place
                    self._in_context[event_id] = None
            yield made

    def unmatched_usage(self) -> Iterator[Event]:
        """That of a condenser, or of another model that helps the agent."""
        return each(lambda response_id: self._paid(response_id, aside=True), list(self._usage))

    def _leave_branch(self, parent: Any) -> Iterator[Rewind]:
        first = ""
        while self._branch and (parent in self._branch or parent == _ROOT) and next(reversed(self._branch)) != parent:
            event_id, has_entries = self._branch.popitem()
            self._in_context.pop(event_id, None)
            first = event_id if has_entries else first
        if first:
            yield Rewind(first, self.thread)

    def _by_kind(self, event: Record) -> Iterator[Event]:
        match event["kind"]:
            case "SystemPromptEvent":
                prompt = [event["system_prompt"], *listed(event.get("dynamic_context"))]
                yield from self.said("note", prompt, tool=SYSTEM_PROMPT)
                yield from self.said("note", event.get("tools"), tool="tools")
            case "MessageEvent":
                yield from self._message(event)
            case "ActionEvent":
                yield from self._action(event)
            case "ObservationEvent" if event.get("tool_name") == _FINISH:
                pass
            case "ObservationEvent" | "AgentErrorEvent" | "UserRejectObservation":
                yield from observations.entries(self, event)
            case "Condensation":
                for forgotten in event["forgotten_event_ids"]:
                    self._in_context.pop(forgotten, None)
                yield Compacted(self.thread, kept=tuple(self._in_context))
                yield from self.said("summary", event.get("summary"))
            case "ConversationErrorEvent":
                yield from self.api_error(event.get("detail") or event.get("code"))
            case "PauseEvent" | "InterruptEvent":
                yield self.interruption("The conversation was stopped.")._replace(unseen=True)
            case kind if kind not in _BOOKKEEPING:
                yield Skipped(kind)

    def _message(self, event: Record) -> Iterator[Event]:
        message = event["llm_message"]
        content = observations.with_pictures(message["content"])
        if message["role"] == "assistant":
            yield from self._response(event.get("llm_response_id"), message, content)
        elif event.get("source") == "user":
            for prompt in self.said("prompt", content):
                if self.thread != MAIN and prompt.text in self._tasks:
                    yield Spawn(self.thread, self._tasks.pop(prompt.text))
                yield prompt
        else:
            yield from self.said("note", content, tool="harness")
        yield from self.said("note", event.get("extended_content"), tool="skill")

    def _action(self, event: Record) -> Iterator[Event]:
        yield from self._response(event.get("llm_response_id"), event, event.get("thought"))
        tool, action = event["tool_name"], event.get("action")
        if tool == _FINISH and action:
            yield from self.said("reply", action["message"])
            return
        call = self.call(tool, member(event, "tool_call", "arguments") or action, event["tool_call_id"])
        if call.action == "delegate":
            self._tasks[str(member(action, "prompt"))] = call.call_id
        if call.action == "run" and (member(action, "is_input") or not call.command):
            earlier = (call_id for call_id in reversed(self.commands) if call_id != call.call_id)
            call = self.polling(call, started_by=next(earlier, ""))
        yield call

    def _response(self, response_id: Any, holder: Record, words: Any) -> Iterator[Event]:
        yield from self._paid(str(response_id), aside=False)
        blocks = [block["thinking"] for block in listed(holder.get("thinking_blocks")) if "thinking" in block]
        yield from self.said("thinking", holder.get("reasoning_content") or blocks)
        yield from self.said("reply", words)

    def _paid(self, response_id: str, aside: bool) -> Iterator[Event]:
        used, usd = self._usage.pop(response_id, ({}, None))
        if not used or response_id in self._counted:
            return
        self._counted.add(response_id)
        tokens = [used.get(name) for name in _TOKENS]
        model, provider_id = used.get("model"), used.get("response_id")
        yield from self.usage(
            response_id, model, *tokens, with_cached=True, usd=usd, response_id=provider_id, aside=aside
        )
