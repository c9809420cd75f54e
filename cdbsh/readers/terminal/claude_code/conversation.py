"""One thread's records, as entries."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import msgspec

from cdbsh.core.events import Compacted, Entry, Event, Skipped, Spawn
from cdbsh.core.pages import FileFact
from cdbsh.readers.common.content import count, moment, text_and_pictures
from cdbsh.readers.common.entries import EntryMaker
from cdbsh.readers.terminal.claude_code import file_facts, outcomes
from cdbsh.readers.terminal.claude_code.attachments import AttachmentMemory, Attachments
from cdbsh.readers.terminal.claude_code.harness import sender, user_entries
from cdbsh.readers.terminal.claude_code.records import LogRecord, Message, Tokens, ToolUseResult
from cdbsh.readers.terminal.claude_code.side_files import SideFiles
from cdbsh.readers.terminal.claude_code.usage import UsageTally
from cdbsh.system import files
from cdbsh.text.encoding import encode
from cdbsh.text.members import readable

_SYNTHETIC = "<synthetic>"  # the model of a reply that the harness made up
_POLL_ARGUMENTS = {"BashOutput": "bash_id", "TaskOutput": "task_id"}


class ThreadMemory(msgspec.Struct):
    """All that a thread's records leave behind for the later ones."""

    cwd: str = ""
    commands: dict[str, str] = {}  # by call id, of those that may still be running
    paths: dict[str, str] = {}  # by call id
    last_usage: tuple[str | None, Tokens] | None = None
    awaited: dict[str, Entry] = {}  # the calls with no result yet
    background: dict[str, str] = {}  # the id of each task to that of the call which started it
    attachments: AttachmentMemory = msgspec.field(default_factory=AttachmentMemory)


class Shared(msgspec.Struct):
    """What the threads of a session have in common."""

    ledger: UsageTally = msgspec.field(default_factory=UsageTally)
    tasks: dict[str, str] = {}  # the mark of a subagent's task to the call that gave it
    threads: dict[str, str] = {}  # by the call that started each
    memories: dict[str, ThreadMemory] = {}  # by thread


def task_mark(task: str) -> str:
    return files.checksum([encode(task)])


class Conversation(EntryMaker):
    def __init__(self, thread: str, shared: Shared, beside: SideFiles) -> None:
        super().__init__(thread)
        self._shared, self._beside = shared, beside
        self._memory = shared.memories.setdefault(thread, ThreadMemory())
        self.cwd, self.commands, self.paths = self._memory.cwd, self._memory.commands, self._memory.paths
        self._attachments = Attachments(self, self._memory.attachments)

    def events(self, record: LogRecord) -> Iterable[Event]:
        self.time, self.id = moment(record.timestamp), record.uuid or ""
        self.cwd = self._memory.cwd = record.cwd or self.cwd
        if record.type in ("assistant", "user"):
            if not isinstance(record.message, Message):
                raise TypeError("a message record with no message")
            return (self._user if record.type == "user" else self._assistant)(record, record.message)
        if record.type == "attachment":
            return self._attachments.entries(record.attachment or {}, record.rendered)
        return self._system(record) if record.type == "system" else [Skipped(record.type)]

    def _assistant(self, record: LogRecord, message: Message) -> Iterator[Event]:
        if message.usage and (not message.id or (message.id, message.usage) != self._memory.last_usage):
            self._memory.last_usage = message.id, message.usage  # each block of a response has a record that repeats it
            yield from self._shared.ledger.response(self, record, message, message.usage)
        if record.is_api_error_message:
            yield from self.api_error(message.content)
            return
        for block in _blocks(message):
            kind = str(block["type"])
            if kind.endswith("tool_use"):
                yield self._call(str(block["name"]), block.get("input"), str(block["id"]))
            elif kind == "text" and message.model == _SYNTHETIC:
                yield from self.said("note", block.get(kind), tool="harness")
            elif kind in ("text", "thinking"):
                if text := readable(block.get(kind)):
                    yield self.entry("reply" if kind == "text" else "thinking", text)
            elif kind.endswith("tool_result"):  # of a tool that the provider runs
                yield from self._result(record, block)
            elif kind != "redacted_thinking":
                yield Skipped(f"{kind} block")

    def _call(self, tool: str, arguments: Any, call_id: str) -> Entry:
        call = self.call(tool, arguments, call_id)
        if call.action == "delegate" and isinstance(task := arguments.get("prompt"), str):
            self._shared.tasks[task_mark(task)] = call_id
        elif tool in _POLL_ARGUMENTS and (
            start := self._memory.background.get(str(arguments.get(_POLL_ARGUMENTS[tool])))
        ):
            call = self.polling(call, start)
        elif tool == "Bash":  # its shell lasts, and each record says where it then is
            call = call._replace(folder=self.cwd)
        self._memory.awaited[call_id] = call
        return call

    def _user(self, record: LogRecord, message: Message) -> Iterator[Event]:
        words = []
        for block in _blocks(message):
            if block["type"] == "tool_result":
                yield from self._result(record, block)
            else:
                words.append(block)
        if not words:
            return
        sent_by = sender(record.origin, record.is_meta or record.prompt_source == "system")
        for text, pictures in _texts(words):
            if record.is_compact_summary:
                yield self.entry("summary", text, pictures=pictures)
            else:
                yield from user_entries(self.entry("prompt", text, pictures=pictures), sent_by)

    def _result(self, record: LogRecord, block: Mapping[str, Any]) -> Iterator[Event]:
        text, pictures = text_and_pictures(block.get("content"))
        call_id, failed, details = str(block["tool_use_id"]), bool(block.get("is_error")), record.tool_use_result
        call = self._memory.awaited.pop(call_id, None)
        if isinstance(details, ToolUseResult) and (details.agent_id or details.usage):
            yield from self._subagent(call_id, details)
        flag = outcomes.stop_of(record, text, call.tool if call else "") if failed else ""
        yield self.entry(
            "result",
            text,
            call_id=call_id,
            facts=() if failed else self._facts(record, call_id, text),
            pictures=pictures,
            error=failed,
            exit_code=self._exit_code(call, text, failed, details) if call and call.action == "run" else None,
            flag=flag,
        )
        if flag == "rejected":
            yield from self.said("prompt", outcomes.words_on_refusing(text))
        elif text.startswith("<persisted-output>") and (source := self._beside.full_output(text)):
            yield self.entry("note", source.text(), tool="full output", call_id=call_id, unseen=True)

    def _facts(self, record: LogRecord, call_id: str, text: str) -> tuple[FileFact, ...]:
        if isinstance(record.tool_use_result, ToolUseResult):
            return file_facts.of_details(record.tool_use_result)
        return file_facts.of_bare_result(self.paths.get(call_id), text, record.tool_result_write_kind)

    def _exit_code(self, call: Entry, text: str, failed: bool, details: object) -> int | None:
        if call.flag != "poll" and (task := outcomes.background_task(text)):
            self._memory.background[task] = call.call_id
            return None
        self.commands.pop(call.call_id, None)
        return outcomes.polled_exit_code(text) if call.flag == "poll" else outcomes.exit_code(text, failed, details)

    def _subagent(self, call_id: str, details: ToolUseResult) -> Iterator[Spawn]:
        thread = self._shared.threads.get(call_id)
        if thread is None and isinstance(details.agent_id, str):
            thread = details.agent_id
            yield Spawn(thread, call_id)
        self._shared.ledger.subagent_ended(thread or call_id, call_id, self.time, details)

    def _system(self, record: LogRecord) -> Iterator[Event]:
        if record.subtype == "compact_boundary":
            facts = record.compact_metadata or {}
            preserved = facts.get("preservedMessages") or ()
            kept = preserved.get("uuids", ()) if isinstance(preserved, dict) else preserved
            yield self._compacted(facts)._replace(kept=(*self._attachments.standing_ids, *map(str, kept)))
        elif record.subtype == "microcompact_boundary":
            facts = record.microcompact_metadata or {}
            yield self._compacted(facts)._replace(trimmed=tuple(map(str, facts.get("compactedToolIds", ()))))
        elif record.subtype == "api_error":
            yield from self.api_error(_without_headers(record.error) or "API error")
        else:
            yield from self.said("note", record.content, tool="system", unseen=record.subtype != "local_command")

    def _compacted(self, facts: Mapping[str, Any]) -> Compacted:
        trigger, tokens = str(facts.get("trigger", "")), count(facts.get("preTokens"))
        return Compacted(thread=self.thread, trigger=trigger, tokens_before=tokens or None)


def _blocks(message: Message) -> list[dict[str, Any]]:
    return [{"type": "text", "text": message.content}] if isinstance(message.content, str) else message.content or []


def _texts(blocks: list[dict[str, Any]]) -> list[tuple[str, tuple[str, ...]]]:
    """Each block's text, with the message's pictures on the last."""
    parts = [text_and_pictures([block]) for block in blocks]
    pictures = tuple(picture for _, some in parts for picture in some)
    *first, last = [text for text, _ in parts if text] or [""]
    return [*((text, ()) for text in first), *([(last, pictures)] if last or pictures else [])]


def _without_headers(error: Any) -> Any:
    return {name: value for name, value in error.items() if name != "headers"} if isinstance(error, dict) else error
