"""Reading one session in file order, since the parent links branch, loop and break."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import Any

from cdbsh.core.events import About, Entry, Event, Rewind, Skipped, Spawn, Usage
from cdbsh.core.pages import MAIN, FileFact
from cdbsh.readers.claude_code import STATE_RECORDS
from cdbsh.readers.claude_code.harness import attachment_entries, system_events, user_entries
from cdbsh.readers.claude_code.records import FileRead, LogRecord, Message, Progress, ToolUseResult
from cdbsh.readers.claude_code.side_files import SideFiles
from cdbsh.readers.common.calls import call, readable
from cdbsh.readers.common.content import count, moment, text_and_pictures
from cdbsh.sources.transcript import Transcript

_CREATED = "File created successfully at: "


class SessionReader:
    def __init__(self, transcript: Transcript) -> None:
        self.transcript = transcript
        self.session_ids: set[str] = set()
        self.beside = SideFiles(transcript)
        self.seen: set[str] = set()  # record uuids
        self.own_agent: str | None = None  # set if the main file is itself a subagent's
        self.started = False
        self.sidechains: dict[str | None, str] = {}  # record uuid to thread, where subagents have no id
        self.tasks: dict[int, str] = {}  # hash of a subagent's task to the call that gave it
        self.threads: set[str] = set()
        self.prompts: dict[str, str] = {}  # record uuid to the typed prompt that is its child
        self.titles: dict[str, str] = {}

    def events(self) -> Iterator[Event]:
        yield from self.transcript.main.read(self._record, LogRecord)
        for thread, source in self.beside.agents():
            yield Spawn(thread, apart=True)
            yield from source.read(partial(self._record, thread=thread), LogRecord)
        yield About(title=self.titles.get("custom") or self.titles.get("ai") or self.titles.get("summary", ""))

    def _record(self, record: LogRecord, thread: str | None = None) -> Iterable[Event]:
        if record.type == "progress":
            return self._progress(record)
        if record.type in STATE_RECORDS:
            self._note_title(record)
            return ()
        if record.uuid in self.seen:
            return ()
        if record.uuid:
            self.seen.add(record.uuid)
        if thread is None and (record.is_sidechain or record.session_id not in self.session_ids):
            return self._placed(record)
        return self._content(record, thread or MAIN)

    def _placed(self, record: LogRecord) -> Iterator[Event]:
        """A record of the main file whose session or thread has yet to be worked out."""
        if not self.started and record.is_sidechain:
            self.own_agent = record.agent_id
        self.started = True
        if record.session_id and record.session_id not in self.session_ids:
            self.session_ids.add(record.session_id)
            if self.own_agent is None:
                self.beside.add_session(record.session_id)
            yield About(record.session_id, record.cwd or "")
        if not record.is_sidechain or (record.agent_id and record.agent_id == self.own_agent):
            thread = MAIN
        else:
            thread = record.agent_id or self.sidechains.get(record.parent_uuid) or f"agent{len(self.threads) + 1}"
            if record.uuid:
                self.sidechains[record.uuid] = thread
        yield from self._content(record, thread)

    def _content(self, record: LogRecord, thread: str) -> Iterable[Event]:
        time, message = moment(record.timestamp), record.message
        if thread != MAIN and thread not in self.threads:
            self.threads.add(thread)
            task = text_and_pictures(message.content)[0] if isinstance(message, Message) else ""
            return [Spawn(thread, self.tasks.get(hash(task), "")), *self._content(record, thread)]
        if record.type in ("assistant", "user"):
            if not isinstance(message, Message):
                raise TypeError("a message record with no message")
            return (self._user if record.type == "user" else self._assistant)(record, message, thread, time)
        if record.type == "attachment":
            return attachment_entries(record.attachment or {}, thread, time, record.uuid or "")
        return system_events(record, thread, time) if record.type == "system" else [Skipped(record.type)]

    def _progress(self, record: LogRecord) -> Iterable[Event]:
        """A subagent's messages as its parent saw them: their only trace if the side file is gone."""
        data = record.data
        if not isinstance(data, Progress) or not isinstance(data.message, LogRecord) or not data.agent_id:
            return ()
        spawn = Spawn(data.agent_id, record.parent_call_id or "")
        if self.beside.has_agent(data.agent_id):
            return [spawn]
        data.message.timestamp = data.message.timestamp or record.timestamp
        return [spawn, *self._record(data.message, data.agent_id)]

    def _note_title(self, record: LogRecord) -> None:
        if record.custom_title:
            self.titles["custom"] = record.custom_title
        elif record.ai_title:
            self.titles["ai"] = record.ai_title
        elif isinstance(record.summary, str) and self.seen:  # those at the top of a file title other sessions
            self.titles["summary"] = record.summary

    def _assistant(self, record: LogRecord, message: Message, thread: str, time: float | None) -> Iterator[Event]:
        uuid = record.uuid or ""
        if used := message.usage:
            yield Usage(
                id=message.id or uuid,
                thread=thread,
                time=time,
                model=message.model or "",
                input=count(used.input_tokens),
                output=count(used.output_tokens),
                cache_read=count(used.cache_read_input_tokens),
                cache_write=count(used.cache_creation_input_tokens),
            )
        if record.is_api_error_message:
            text = text_and_pictures(message.content)[0]
            yield Entry("note", text, thread=thread, time=time, id=uuid, tool="api", error=True, unseen=True)
            return
        for block in _blocks(message):
            kind = str(block["type"])
            if kind.endswith("tool_use"):
                entry = call(str(block["name"]), block.get("input"), str(block["id"]), thread, time, uuid)
                if entry.action == "delegate" and isinstance(task := block["input"].get("prompt"), str):
                    self.tasks[hash(task)] = entry.call_id
                yield entry
            elif kind in ("text", "thinking"):
                if text := readable(block.get(kind)):
                    yield Entry("reply" if kind == "text" else "thinking", text, thread=thread, time=time, id=uuid)
            elif kind.endswith("tool_result"):  # of a tool that the provider runs
                yield from self._result(block, None, thread, time, uuid)
            elif kind != "redacted_thinking":
                yield Skipped(f"{kind} block")

    def _user(self, record: LogRecord, message: Message, thread: str, time: float | None) -> Iterator[Event]:
        uuid, words = record.uuid or "", []
        for block in _blocks(message):
            if block["type"] == "tool_result":
                yield from self._result(block, record.tool_use_result, thread, time, uuid)
            else:
                words.append(block)
        if not words:
            return
        for text, pictures in _texts(words):
            if record.is_compact_summary:
                yield Entry("summary", text, thread=thread, time=time, id=uuid, pictures=pictures)
                continue
            typed = Entry("prompt", text, thread=thread, time=time, id=uuid, pictures=pictures)
            for entry in user_entries(typed, bool(record.is_meta)):
                if entry.kind == "prompt" and thread == MAIN and record.parent_uuid:
                    if (sibling := self.prompts.get(record.parent_uuid, uuid)) != uuid:
                        yield Rewind(sibling)
                    self.prompts[record.parent_uuid] = uuid
                yield entry

    def _result(
        self, block: Mapping[str, Any], details: object, thread: str, time: float | None, uuid: str
    ) -> Iterator[Event]:
        text, pictures = text_and_pictures(block.get("content"))
        call_id, facts = str(block["tool_use_id"]), _file_facts(details, text)
        if isinstance(details, ToolUseResult) and isinstance(details.agent_id, str):
            yield Spawn(details.agent_id, call_id)
        error = bool(block.get("is_error"))
        yield Entry(
            "result",
            text,
            thread=thread,
            time=time,
            id=uuid,
            call_id=call_id,
            facts=facts,
            pictures=pictures,
            error=error,
        )
        if text.startswith("<persisted-output>") and (source := self.beside.full_output(text)):
            yield Entry(
                "note",
                source.text(),
                thread=thread,
                time=time,
                id=uuid,
                tool="full output",
                call_id=call_id,
                unseen=True,
            )


def _blocks(message: Message) -> list[dict[str, Any]]:
    return [{"type": "text", "text": message.content}] if isinstance(message.content, str) else message.content or []


def _texts(blocks: list[dict[str, Any]]) -> list[tuple[str, tuple[str, ...]]]:
    """Each block's text, with the message's pictures on the last."""
    parts = [text_and_pictures([block]) for block in blocks]
    pictures = tuple(picture for _, some in parts for picture in some)
    *first, last = [text for text, _ in parts if text] or [""]
    return [*((text, ()) for text in first), *([(last, pictures)] if last or pictures else [])]


def _file_facts(details: object, text: str) -> tuple[FileFact, ...]:
    if not isinstance(details, ToolUseResult):  # as in a subagent's results
        return (FileFact(text.removeprefix(_CREATED), "before"),) if text.startswith(_CREATED) else ()
    match details.file:
        case FileRead(file_path=str(path), start_line=int(first), total_lines=int(total)):
            return (FileFact(path, "read", first_line=first, total_lines=total),)
    before = details.original_file if details.original_file is not None else details.original_file_contents
    if details.type == "create":
        before = ""
    if isinstance(before, str) and isinstance(details.file_path, str):
        return (FileFact(details.file_path, "before", text=before),)
    return ()
