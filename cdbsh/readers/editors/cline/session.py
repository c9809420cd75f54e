"""Cline's messages, which are in Anthropic's blocks, as entries."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from cdbsh.core.events import About, Compacted, Entry, Event, Spawn
from cdbsh.core.pages import MAIN, FileFact
from cdbsh.readers.common.content import count, moment, text_and_pictures
from cdbsh.readers.common.entries import each
from cdbsh.readers.common.messages.api_messages import Messages
from cdbsh.readers.common.paths import absolute, repository_of
from cdbsh.sources.source import Record, Source
from cdbsh.sources.transcript import Transcript
from cdbsh.text.members import listed, member

_WRAPPER = r"(?s)\s*<user_input\b[^>]*>(.*)</user_input>\s*"
_FAILURE = r"Command exited with code (-?\d{1,9})"
_CREATED = "File created successfully at: "


class Session(Messages):
    def __init__(self, transcript: Transcript, thread: str = MAIN) -> None:
        super().__init__(thread)
        self._transcript = transcript
        self._tasks: dict[str, str] = {}  # the call that gave each to a subagent

    def document(self, document: Record) -> Iterator[Event]:
        session_id, is_lead = document["sessionId"], document["agent"] == "lead"
        manifest = self._beside(f"{session_id}.json")
        self.cwd = member(manifest, "cwd") or ""
        yield About(
            id=session_id,
            cwd=self.cwd,
            title=member(manifest, "metadata", "title") or "",
            branch=member(manifest, "metadata", "git", "branch") or "",
            project=repository_of(self.cwd),
            parent="" if is_lead else member(document, "origin", "parentThreadId") or "",
        )
        yield from self._thread(document, self._beside(f"{session_id}.compaction.json"))
        if is_lead:
            yield from self._subagents(session_id)

    def _beside(self, name: str) -> Record | None:
        source = self._transcript.side(name)
        return next(iter(source.head(1)), None) if source and source is not self._transcript.main else None

    def _subagents(self, session_id: str) -> Iterator[Event]:
        for path in sorted(self._transcript.folder.glob("*.messages.json")):
            if path == self._transcript.path or path.is_symlink() or not path.is_file():
                continue
            first = next(iter(Source(path.parent, path.name).head(1)), {})  # other sessions may share the folder
            if str(first.get("sessionId")).startswith(f"{session_id}__") and (document := self._beside(path.name)):
                child = Session(self._transcript, path.name.removesuffix(".messages.json"))
                child.cwd = self.cwd
                task = _unwrapped(member(next(iter(listed(document.get("messages"))), None), "content"))
                yield Spawn(child.thread, self._tasks.get(task, ""), apart=True)
                yield from each(child._thread, document)

    def _thread(self, document: Record, compaction: Record | None = None) -> Iterator[Event]:
        """The file keeps every message. Only the latest compaction is on record, beside it."""
        messages = listed(document["messages"])
        compacted = count(member(compaction, "source_message_count")) if compaction else len(messages)
        yield from self.system(document.get("system_prompt"))
        yield from each(self._stored, messages[:compacted])
        if compaction:
            remaining = listed(compaction.get("messages"))
            kept = tuple(str(member(message, "id")) for message in remaining if not _is_summary(message))
            yield Compacted(thread=self.thread, kept=kept)
            yield from each(self._stored, list(filter(_is_summary, remaining)))
        yield from each(self._stored, messages[compacted:])

    def _stored(self, message: Record) -> Iterator[Event]:
        self.id, self.time = str(message.get("id") or next(self.numbers)), moment(message.get("ts")) or self.time
        if used := message.get("metrics"):
            tokens = map(used.get, ("inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens"))
            model = member(message, "modelInfo", "id")
            yield from self.usage(self.id, model, *tokens, with_cached=True, usd=used.get("cost") or None)
        if _is_summary(message):
            yield from self.said("summary", message["content"])
        elif member(message, "metadata", "displayOnly"):
            failed = member(message, "metadata", "displayRole") == "error"
            yield from self.said(
                "note", message["content"], tool="api" if failed else "system", error=failed, unseen=True
            )
        elif member(message, "metadata", "userRunSpan") == 0 and not _has_results(message):  # it starts no run
            yield from self.said("note", message["content"], tool="harness")
        else:
            yield from self.message(message)

    def user(self, content: Any) -> Iterator[Entry]:
        for entry in super().user(content):
            yield entry._replace(text=_unwrapped(entry.text))

    def call(self, tool: str, arguments: Any, call_id: str) -> Entry:
        entry = super().call(tool, arguments, call_id)
        if tool == "read_files":
            files = listed(member(arguments, "files"))
            paths = tuple(absolute(str(member(file, "path") or file), self.cwd) for file in files)
            return entry._replace(paths=paths, label=" ".join(paths))
        if tool == "editor" and entry.paths and arguments.keys() == {"path", "new_text"}:  # it makes a new file
            return entry._replace(facts=(FileFact(entry.paths[0], "write", text=arguments["new_text"]),))
        if tool == "spawn_agent":
            self._tasks[str(member(arguments, "task"))] = call_id
        return entry

    def result(self, call_id: str, content: Any, failed: bool = False, **_: Any) -> Entry:
        """Cline's own tools answer with a list of outcomes, one for each command or file, and mark failures there."""
        outcomes = _outcomes(content)
        if not outcomes:
            return super().result(call_id, content, failed)
        failures = [outcome for outcome in outcomes if not outcome["success"]]
        code = _exit_code(failures) if call_id in self.commands else None
        parts = [part for outcome in outcomes for part in _shown(outcome, with_query=len(outcomes) > 1)]
        entry = super().result(call_id, parts, failed or bool(failures), exit_code=code)
        if entry.text.startswith(_CREATED) and call_id in self.paths:
            return entry._replace(facts=(FileFact(self.paths[call_id], "before"),))
        return entry


def _outcomes(content: Any) -> list[Record]:
    if isinstance(content, str) and content.startswith(('{"query"', '[{"query"')):
        with suppress(RecursionError, ValueError):
            content = json.loads(content)
    outcomes = listed(content)
    return outcomes if all(member(one, "success") is not None and "query" in one for one in outcomes) else []


def _shown(outcome: Record, with_query: bool) -> list[Any]:
    heading = [f"query: {outcome['query']}"] if with_query else []
    error = outcome.get("error")
    is_repeated = not error or str(error) in str(outcome.get("result"))
    return [*heading, *listed(outcome.get("result") or None), *([] if is_repeated else [error])]


def _exit_code(failures: list[Record]) -> int | None:
    if not failures:
        return 0
    stated = re.match(_FAILURE, str(failures[0].get("error")))
    return int(stated[1]) if stated else None


def _unwrapped(content: Any) -> str:
    text = text_and_pictures(content)[0]
    wrapped = re.fullmatch(_WRAPPER, text)
    return wrapped[1] if wrapped else text


def _is_summary(message: Any) -> bool:
    return bool(member(message, "metadata", "kind") == "compaction_summary")


def _has_results(message: Record) -> bool:
    return any(member(block, "type") == "tool_result" for block in listed(message["content"]))
