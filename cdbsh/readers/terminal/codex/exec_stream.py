"""What `codex exec --json` prints: the steps of a run, with neither its prompt nor its times."""

import shlex
from collections.abc import Iterator
from contextlib import suppress

from cdbsh.core.events import About, Entry, Event, Skipped
from cdbsh.readers.common.entries import EntryMaker
from cdbsh.readers.common.tools.command_lines import script_of
from cdbsh.readers.terminal.codex.usage import tokens_of
from cdbsh.sources.source import Record, Source
from cdbsh.text.members import member, readable

_CAVEAT = "`codex exec --json` prints no prompt, times or patch text, and only the total of its usage."
_BOOKKEEPING = ("turn.started", "item.updated", "item.plan.delta", "request_user_input")
_TOOLS = ("command_execution", "file_change", "mcp_tool_call", "collab_tool_call", "web_search")


def events(source: Source) -> Iterator[Event]:
    return source.read(_Stream().record)


class _Stream(EntryMaker):
    def __init__(self) -> None:
        super().__init__()
        self._runs = 0  # a log may hold several, each of which counts its items from 0
        self._thread_id = ""
        self._called: set[str] = set()
        self._last_error = ""

    def record(self, record: Record) -> Iterator[Event]:
        match record["type"]:
            case "thread.started":
                self._runs, self._thread_id = self._runs + 1, record["thread_id"]
                yield About(id=self._thread_id, caveat=_CAVEAT)
            case "item.started" | "item.completed":
                yield from self._item(record["item"], is_complete=record["type"] == "item.completed")
            case "turn.completed":  # with the running total of its thread, so the last one counts
                yield from self.usage(self._thread_id, "", *tokens_of(record["usage"]), with_cached=True, aside=True)
            case "error" | "turn.failed":  # the second repeats the first
                message = record.get("message") or member(record, "error", "message")
                if record["type"] == "error" or message != self._last_error:
                    yield from self.api_error(message)
                self._last_error = message
            case kind if kind not in _BOOKKEEPING:
                yield Skipped(kind)

    def _item(self, item: Record, is_complete: bool) -> Iterator[Event]:
        if item["type"] in _TOOLS:
            call_id = item["id"] if self._runs <= 1 else f"{item['id']}.{self._runs}"
            if call_id not in self._called:
                self._called.add(call_id)
                yield self._call(item, call_id)
            if is_complete and item["type"] != "web_search":
                yield self._result(item, call_id)
        elif is_complete:
            yield from self._said(item)

    def _said(self, item: Record) -> Iterator[Event]:
        match item["type"]:
            case "agent_message" | "plan":
                yield from self.said("reply", item["text"])
            case "reasoning":
                yield from self.said("thinking", item["text"])
            case "todo_list":
                yield from self.said("note", readable(item["items"]).strip(), tool="plan", unseen=True)
            case "error":  # one that did not end the turn
                yield from self.said("note", item["message"], tool="warning", unseen=True)
            case kind:
                yield Skipped(f"{kind} item")

    def _call(self, item: Record, call_id: str) -> Entry:
        match item["type"]:
            case "command_execution":
                return self.call("exec_command", {"cmd": _unwrapped(item["command"])}, call_id)
            case "file_change":
                paths = tuple(change["path"] for change in item["changes"])
                call = self.call("apply_patch", {"changes": item["changes"]}, call_id)
                return call._replace(label=" ".join(paths), paths=paths)
            case "mcp_tool_call":
                return self.call(f"mcp__{item['server']}__{item['tool']}", item.get("arguments"), call_id)
            case "collab_tool_call":
                return self.call(item["tool"], item.get("prompt"), call_id)
        return self.call("web_search", {"query": item.get("query")}, call_id)

    def _result(self, item: Record, call_id: str) -> Entry:
        output = (
            item.get("aggregated_output")
            or member(item, "error", "message")
            or member(item, "result", "content")
            or item.get("agents_states")
        )
        failed = item.get("status") in ("failed", "declined")
        return self.result(call_id, output or "", failed, exit_code=item.get("exit_code"))


def _unwrapped(command: str) -> str:
    """The model's own command, without the shell that Codex ran it in."""
    with suppress(ValueError):
        return script_of(shlex.split(command)) or command
    return command
