"""One thread's records. Pages come from the response items, since the events beside them are copies."""

import re
from collections.abc import Iterable, Iterator, Set

from cdbsh.core.events import About, Compacted, Entry, Event, Skipped, Usage
from cdbsh.core.pages import MAIN
from cdbsh.readers.common.content import count, moment
from cdbsh.readers.common.entries import SYSTEM_PROMPT, EntryMaker, each
from cdbsh.readers.common.messages.responses_items import item_events
from cdbsh.readers.terminal.codex import is_old_header, messages
from cdbsh.readers.terminal.codex.header import RolloutHeader
from cdbsh.readers.terminal.codex.past import Past
from cdbsh.readers.terminal.codex.runs import Runs
from cdbsh.readers.terminal.codex.usage import Meter
from cdbsh.sources.source import Record
from cdbsh.text.members import listed, member

_BOOKKEEPING = frozenset(
    {"world_state", "inter_agent_communication_metadata", "security_risk_score", "retained_context", "realtime_item"}
)
_SPAWNED = r'\{"agent_id": ?"([\w-]+)"'
_OPENING_ID = "opening"


class Rollout(EntryMaker):
    def __init__(self, header: RolloutHeader, thread: str = MAIN, replayed_usage: Set[str] = frozenset()) -> None:
        super().__init__(thread)
        self.header = header
        self.cwd, self.time = header.cwd, header.time
        self.began: float | None = None
        self.past = Past(thread)
        self.runs = Runs(self)
        self.spawns: dict[str, str] = {}  # the call that started each subagent, by its thread's id
        self._meter = Meter(self, lineage=header.forked_from or header.id, replayed=replayed_usage)
        self._records = 0
        self._ordinal = 0
        self._in_replayed_turn = False
        self._turn_id: str | None = None
        self._turn_is_stopped = False

    def opening(self) -> Iterator[Entry]:
        self.id = _OPENING_ID
        return self.said("note", self.header.instructions, tool=SYSTEM_PROMPT)

    def inherited(self, end: int, record: Record) -> Iterable[Event]:
        """A record of the file that this thread was forked from, at the ordinal `end`."""
        return _unpaid(self._events(record)) if record["ordinal"] < end else ()

    def record(self, record: Record) -> Iterable[Event]:
        if not self._is_replayed(record):
            return self._events(record)
        if self.thread == MAIN:  # its model saw all that, but another session paid for it
            return _unpaid(self._events(record))
        if info := member(record, "payload", "info"):  # the running total goes on from the parent's
            list(self._meter.counted(info))
        return ()

    def _is_replayed(self, record: Record) -> bool:
        if self.header.own_start is not None and "ordinal" in record:
            return count(record["ordinal"]) < self.header.own_start
        match record.get("payload"):
            case {"type": "task_started", "turn_id": str(turn_id)}:
                self._in_replayed_turn = self.header.is_replayed_turn(turn_id)
        return self._in_replayed_turn

    def _events(self, record: Record) -> Iterator[Event]:
        self.time = moment(record.get("timestamp")) or self.time
        self.began = self.began or self.time
        self._ordinal = count(record.get("ordinal"))
        self._records += 1
        self.id = str(self._records)
        events = self._by_type(record) if "payload" in record else self._old_record(record)
        for event in events:
            if isinstance(event, Entry):
                self.past.add(event, self._ordinal)
            yield event

    def _enter_part(self, number: int) -> None:
        """An entry's id is the number of its record and, where a record lists items, that of its item."""
        self.id = f"{self._records}.{number}"

    def _by_type(self, record: Record) -> Iterable[Event]:
        kind, payload = record["type"], record["payload"]
        match kind:
            case "response_item":
                is_summary = member(record, "metadata", "compaction_output") and payload.get("role") == "assistant"
                return () if is_summary else self._item(payload)  # the compaction repeats it
            case "event_msg":
                return self._event(payload)
            case "session_meta":  # a fork repeats those of its ancestors, the oldest last
                if payload.get("id") != self.header.id and self.header.forked_from:
                    self._meter.lineage = str(payload.get("id"))
                return ()
            case "turn_context":
                self._meter.model = str(payload.get("model") or self._meter.model)
                self.cwd = str(payload.get("cwd") or self.cwd)
                return ()
            case "token_usage_record":
                return self._meter.recorded(payload)
            case "compacted":
                return self._compacted(payload)
            case "inter_agent_communication":
                return self.said("note", payload.get("content"), tool="agent message")
        return () if kind in _BOOKKEEPING else [Skipped(kind)]

    def _old_record(self, record: Record) -> Iterator[Event]:
        if "items" in record:
            for number, item in enumerate(listed(record["items"])):
                self._enter_part(number)
                yield from each(self._item, [item])
        elif not is_old_header(record) and "record_type" not in record:
            yield from self._item(record)

    def _item(self, item: Record) -> Iterator[Event]:
        events = self._input(item) if messages.is_input(item) else item_events(self, item)
        for event in events:
            if isinstance(event, Entry) and event.kind == "call":
                event = self.runs.called(event)
            elif isinstance(event, Entry) and event.kind == "result":
                event = self.runs.returned(event)
                if spawned := re.match(_SPAWNED, event.text):
                    self.spawns.setdefault(spawned[1], event.call_id)
            if isinstance(event, Entry) and event.flag == "interrupted":
                self._turn_is_stopped = True
                if self.header.parent:  # a subagent is stopped by its parent, or by the end of the session
                    event = event._replace(flag="")
            yield event

    def _input(self, message: Record) -> Iterator[Entry]:
        for entry in messages.input_entries(self, message):
            if entry.kind == "prompt" and self.header.reviewer:
                yield entry._replace(kind="note", tool=self.header.reviewer)
            elif entry.kind == "prompt" or entry.text != self.header.instructions:  # which the opening has
                yield entry

    def _event(self, event: Record) -> Iterator[Event]:
        match event:
            case {"type": "token_count", "info": dict(info)}:
                yield from self._meter.counted(info)
            case {"type": "thread_name_updated", "thread_name": str(title)} if self.thread == MAIN:
                if event.get("thread_id", self.header.id) == self.header.id:
                    yield About(title=title)
            case {"type": "thread_rolled_back", "num_turns": turns}:
                yield from self.past.roll_back(count(turns))
            case {"type": "error"}:
                yield from self.api_error(event.get("message"))
            case {"type": "task_started" | "task_complete" | "turn_aborted"}:
                yield from self._turn_boundary(event)
            case {"type": "exec_command_end" | "patch_apply_end" | "mcp_tool_call_end", "call_id": str(call_id)}:
                self.runs.ended(call_id, event, self._is_of_this_turn(event))
            case {"item": {"type": "CommandExecution" | "FileChange" | "McpToolCall", "id": str(call_id)}}:
                if event["type"] == "item_completed":
                    self.runs.ended(call_id, event["item"], self._is_of_this_turn(event))
            case {"type": "entered_review_mode"} | {"item": {"type": "EnteredReviewMode"}}:  # a subagent is asked
                yield from self.said("prompt", event.get("item", event).get("user_facing_hint"), unseen=True)
            case (
                {"type": "collab_agent_spawn_end", "call_id": str(call_id), "new_thread_id": str(thread)}
                | {"type": "sub_agent_activity", "event_id": str(call_id), "agent_thread_id": str(thread)}
                | {"item": {"type": "SubAgentActivity", "id": str(call_id), "agent_thread_id": str(thread)}}
            ):
                self.spawns.setdefault(thread, call_id)

    def _is_of_this_turn(self, event: Record) -> bool:
        return not self._turn_id or event.get("turn_id", self._turn_id) == self._turn_id

    def _turn_boundary(self, event: Record) -> Iterator[Entry]:
        self._turn_id = event.get("turn_id") if event["type"] == "task_started" else None
        self.runs.turn_ended()
        for error in self.api_error(member(event, "error", "message")):
            if not self.past.ends_with(error):  # some versions record it as an event too
                yield error
        is_unmarked_stop = event.get("reason") == "interrupted" and not self._turn_is_stopped
        if is_unmarked_stop and not self.header.parent:
            yield self.interruption("The turn was interrupted.")._replace(unseen=True)
        self._turn_is_stopped = False

    def _compacted(self, compaction: Record) -> Iterator[Event]:
        """The replacement history mostly repeats old prompts and notes, and so tells which of them were kept."""
        summary = compaction.get("message")
        items = [item for item in listed(compaction.get("replacement_history")) if isinstance(item, dict)]
        given = [entry for item in items for entry in self._replacement(item) if entry.text != summary]
        added = [entry for entry in given if entry.kind == "note" and not self.past.holds(entry)]
        kept = (_OPENING_ID, *self.past.keep(given)) if self.header.instructions else self.past.keep(given)
        yield Compacted(self.thread, tokens_before=self._meter.window, kept=kept)
        yield from self.said("summary", summary)
        for number, note in enumerate(added):
            self._enter_part(number)
            yield note._replace(id=self.id, flag="")

    def _replacement(self, item: Record) -> Iterable[Entry]:
        if item.get("type") == "additional_tools":
            return self.said("note", item["tools"], tool="tools")
        return self._input(item) if messages.is_input(item) else ()


def records_through(entry_id: str) -> int:
    """How many of a thread's records it takes to reach an entry."""
    return 1 if entry_id == _OPENING_ID else int(entry_id.partition(".")[0])


def _unpaid(events: Iterable[Event]) -> Iterator[Event]:
    return (event for event in events if not isinstance(event, Usage))
