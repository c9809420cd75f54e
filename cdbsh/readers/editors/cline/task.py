"""The task folders of Cline's older extension, in which a call may be XML in a reply and its result a user's text."""

import json
import re
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from cdbsh.core.events import About, Entry, Event
from cdbsh.core.pages import FileFact
from cdbsh.readers.common.content import moment, text_and_pictures
from cdbsh.readers.common.entries import each
from cdbsh.readers.common.messages.api_messages import Messages
from cdbsh.readers.common.paths import repository_of
from cdbsh.readers.editors.cline import task_text
from cdbsh.sources.source import Record
from cdbsh.sources.transcript import Transcript
from cdbsh.text.members import listed, member

_CAVEAT = "a task folder has no system prompt, and seldom an exit code"
_FOLDER = r"# Current (?:Working|Workspace) Directory \((.+)\) Files"


class Task(Messages):
    def __init__(self, transcript: Transcript) -> None:
        super().__init__()
        self._transcript = transcript
        self._requests: deque[Record] = deque()  # the usage of each reply to come
        self._awaited: deque[str] = deque()  # the ids of the XML calls with no result yet
        self._tools: dict[str, str] = {}  # by call id

    def events(self) -> Iterator[Event]:
        messages = self._transcript.main.head(sys.maxsize)
        folder = re.search(_FOLDER, text_and_pictures(messages[0].get("content"))[0])
        self.cwd = folder[1] if folder else ""
        task_id = self._transcript.folder.name if self._transcript.folder.parent.name == "tasks" else ""
        yield About(id=task_id, cwd=self.cwd, project=repository_of(self.cwd), caveat=_CAVEAT)
        requests = list(self._recorded_requests())
        if len(requests) == sum(message.get("role") == "assistant" for message in messages):
            self._requests, requests = deque(requests), []
        yield from _with_saved_files(list(each(self._stored, messages)))
        for request in requests:  # they cannot be matched with the replies, but were still paid for
            yield from self._used(request, model=None, aside=True)

    def _recorded_requests(self) -> Iterator[Record]:
        source = self._transcript.side("ui_messages.json")
        if not source:
            return
        for shown in source.head(sys.maxsize):
            if shown.get("say") == "api_req_started":
                with suppress(RecursionError, TypeError, ValueError):
                    if member(request := json.loads(shown.get("text", "")), "tokensOut"):
                        yield request | {"ts": shown.get("ts")}

    def _used(self, request: Record, model: str | None, aside: bool = False) -> Iterator[Event]:
        self.time = moment(request["ts"]) or self.time
        tokens = map(request.get, ("tokensIn", "tokensOut", "cacheReads", "cacheWrites"))
        with_cached = "apiProtocol" in request  # as Cline's forks count
        turn_id, usd = str(next(self.numbers)), request.get("cost") or None
        return self.usage(turn_id, model, *tokens, with_cached=with_cached, usd=usd, aside=aside)

    def _stored(self, message: Record) -> Iterator[Event]:
        self.time = moment(message.get("ts")) or self.time
        blocks = listed(message["content"])
        if message["role"] == "user":
            yield from self._user(deque(blocks))
            return
        if self._requests:
            yield from self._used(self._requests.popleft(), member(message, "modelInfo", "modelId"))
        self._awaited.clear()
        for block in blocks:
            if isinstance(block, str) or block["type"] == "text":
                yield from self._reply(text_and_pictures([block])[0])
            else:
                yield from self.block(block)

    def _reply(self, text: str) -> Iterator[Entry]:
        for part in task_text.split_reply(text):
            if isinstance(part, str):
                yield self.entry("reply", part)
            else:
                self._awaited.append(f"call {next(self.numbers)}")
                yield self.call(part.tool, part.arguments, self._awaited[-1])

    def call(self, tool: str, arguments: Any, call_id: str) -> Entry:
        self._tools[call_id] = tool
        entry = super().call(tool, arguments, call_id)
        if tool == "replace_in_file" and entry.paths:
            return entry._replace(facts=task_text.replacements(entry.paths[0], str(arguments.get("diff"))))
        # The editor trims and formats what is written, so only the result can say what the file holds.
        return entry._replace(facts=()) if tool == "write_to_file" else entry

    def _user(self, blocks: deque[Any]) -> Iterator[Entry]:
        while blocks:
            block = blocks.popleft()
            if member(block, "type") == "tool_result":
                yield from self._answer(block["tool_use_id"], block.get("content"), bool(block.get("is_error")))
                continue
            text, pictures = text_and_pictures([block])
            if self._awaited and (heading := task_text.result_heading(text)):
                body = [blocks.popleft()] if heading == text and blocks else []
                yield from self._answer(self._awaited.popleft(), [block, *body], failed=False)
            elif words := task_text.typed_words(text):
                yield self.entry("prompt", words)
                yield from self.said("note", task_text.after_words(text), tool="attachment")
            elif pictures:
                yield self.entry("note", text, pictures=pictures, tool="attachment")
            else:
                yield from self.said("note", text, tool="environment" if text.startswith("<environment") else "harness")

    def _answer(self, call_id: str, content: Any, failed: bool) -> Iterator[Entry]:
        result = self.result(call_id, content, failed)
        body = result.text.removeprefix(task_text.result_heading(result.text)).lstrip()
        rejected = body.startswith(task_text.DENIED)
        code = task_text.exit_code(body) if call_id in self.commands else None
        yield result._replace(
            error=failed or rejected or bool(code) or body.startswith(task_text.FAILED),
            exit_code=code,
            flag="rejected" if rejected else "",
        )
        if rejected or self._tools.get(call_id) in task_text.ASKING_TOOLS:  # any other result could forge the words
            yield from self.said("prompt", task_text.quoted_words(body))


def _with_saved_files(events: list[Event]) -> Iterator[Event]:
    """Give each edit that cannot be replayed the file as its result says it was saved."""
    results = {event.call_id: event for event in events if isinstance(event, Entry) and event.kind == "result"}
    for event in events:
        if isinstance(event, Entry) and event.action == "edit" and event.paths and event.call_id in results:
            text = results[event.call_id].text
            if not event.facts or task_text.was_altered(text):
                saved = task_text.saved_file(text)
                facts = () if saved is None else (FileFact(event.paths[0], "write", text=saved),)
                yield event._replace(facts=facts)
                continue
        yield event
