"""Replaying Gemini's changes without the losses: a rewrite of the history must not replace what the model saw."""

from collections.abc import Iterator
from hashlib import sha256
from typing import Any

from cdbsh.core.events import Compacted, Event, Rewind, Skipped
from cdbsh.readers.common.entries import each
from cdbsh.readers.terminal.gemini import compression
from cdbsh.sources.source import Record
from cdbsh.text.encoding import encode
from cdbsh.text.members import listed, member

_DEEPEST_PROJECT = 50


class ChangeLog:
    def __init__(self) -> None:
        self.facts: Record = {}
        self.timeline: list[Record | Rewind | Compacted] = []
        self.live: dict[str, Record] = {}  # the messages that are still in the history, by their latest id
        self.results: dict[str, list[Any]] = {}  # the first parts seen for each call id
        self.owners: dict[str, tuple[str, Any]] = {}  # the first message with each call id, and what it asked
        self.masked: set[str] = set()  # call ids

    def fact(self, name: str) -> str:
        value = self.facts.get(name)
        return value if isinstance(value, str) else ""

    def apply(self, record: Record) -> Iterator[Event]:
        """Take in a record. The only events are for what could not be read."""
        if "$rewindTo" in record:
            self._rewind(record["$rewindTo"])
        elif "$patch" in record:
            yield from self._patch(record["$patch"])
        elif "$set" in record or "sessionId" in record:
            change = dict(record.get("$set", record))
            messages = change.pop("messages", None)
            self.facts |= change
            if messages is not None:
                yield from self._replace(listed(messages))
        else:
            yield from self._put(record) if "type" in record else [Skipped("record with no type")]

    def _put(self, message: Record) -> list[Event]:
        name = message["id"] = str(message.get("id") or f"message {len(self.timeline)}")
        self._keep_results(message)
        if known := self.live.get(name):
            known |= message | {"id": known["id"]}
        else:
            self.live[name] = message
            self.timeline.append(message)
        return []

    def _rewrite(self, message: Record) -> list[Event]:
        """A message as a rewrite has it. It may add to the one that we have, and change nothing."""
        if known := self.live.get(message.get("id", "")):
            self._keep_results(message)
            known |= {name: value for name, value in message.items() if not known.get(name)}
            return []
        return self._put(message) if "type" in message else []

    def _replace(self, messages: list[Any]) -> Iterator[Event]:
        staying = {str(member(message, "id")) for message in messages}
        dropped = [self.live.pop(name) for name in list(self.live) if name not in staying]
        start = len(self.timeline)
        yield from self._rewrite_all(messages)
        if dropped:
            self._settle(dropped, start)

    def _patch(self, patch: Record) -> Iterator[Event]:
        if removed := set(listed(patch.get("removeIds"))):
            dropped = [self.live.pop(name) for name in list(self.live) if name in removed]
            self._settle(dropped, self._start_of_rewrite(dropped))
        yield from self._rewrite_all([patch, *listed(patch.get("updates"))])

    def _rewrite_all(self, messages: list[Any]) -> Iterator[Event]:
        masked = set(self.masked)
        yield from each(self._rewrite, messages)
        if newly := self.masked - masked:
            self.timeline.append(Compacted(trigger="masked", trimmed=tuple(sorted(newly))))

    def _start_of_rewrite(self, dropped: list[Record]) -> int:
        """A patch comes after the messages that its rewrite added."""
        gone, start = {message["id"] for message in dropped}, len(self.timeline)
        while start and isinstance(message := self.timeline[start - 1], dict):
            if message["id"] in gone or compression.is_response(message):
                break
            start -= 1
            if compression.is_snapshot(message):
                break
        return start

    def _settle(self, dropped: list[Record], start: int) -> None:
        """Mark what a rewrite dropped, and take out what it only copied to the timeline from `start` on."""
        added = self.timeline[start:]
        written = [step for step in added if isinstance(step, dict)]
        copied = {copy["id"]: original for copy, original in compression.copies(written, dropped)}
        self.live |= copied
        fresh = {message["id"] for message in written} - copied.keys()
        kept = dict.fromkeys(message["id"] for name, message in self.live.items() if name not in fresh)
        self.timeline[start:] = [step for step in added if not isinstance(step, dict) or step["id"] in fresh]
        # Notices and slash commands fall out of every rewrite; the model's own turns only when it is compressed.
        lost = [gone for gone in dropped if gone["type"] == "gemini" and gone["id"] not in kept]
        if any(gone.get("content") or gone.get("toolCalls") for gone in lost):
            self.timeline.insert(start, Compacted(trigger="history rewritten", kept=tuple(kept)))

    def _rewind(self, name: str) -> None:
        names = list(self.live)
        first_gone = names.index(name) if name in self.live else 0
        if names:
            self.timeline.append(Rewind(self.live[names[first_gone]]["id"]))
            self.live = {kept: self.live[kept] for kept in names[:first_gone]}

    def _keep_results(self, message: Record) -> None:
        found = _responses(listed(message.get("content")))
        for number, call in enumerate(listed(message.get("toolCalls"))):
            if not isinstance(call, dict):
                continue
            parts, given = listed(call.get("result")), str(call.get("id") or "")
            asked = call.get("name"), call.get("args")
            owner, first_asked = self.owners.setdefault(given, (message["id"], asked))
            if not given or (owner != message["id"] and asked != first_asked):  # another call has this id
                call["id"] = f"{message['id']}.{number}"
            if parts:  # which may hold its siblings' responses too
                found[str(call["id"])] = _responses(parts).get(given, parts)
        for call_id, parts in found.items():
            first = self.results.setdefault(call_id, parts)
            if member(first[0], "functionResponse", "response") != member(parts[0], "functionResponse", "response"):
                self.masked.add(call_id)

    def project_folder(self) -> str:
        """Only a hash of the folder is recorded, so it is worked out from the paths that the calls used."""
        calls = (call for message in self.timeline for call in listed(member(message, "toolCalls")))
        for call in calls:
            given = str(member(call, "args", "file_path") or member(call, "args", "absolute_path"))
            full = str(member(call, "resultDisplay", "filePath") or given)
            separator = "\\" if full[1:2] == ":" else "/"
            if full.endswith(relative := separator + given.replace("/", separator)):
                return full.removesuffix(relative)
            steps = full.split(separator)[:_DEEPEST_PROJECT]
            for folder in (separator.join(steps[:depth]) for depth in range(1, len(steps) + 1)):
                if sha256(encode(folder)).hexdigest() == self.facts.get("projectHash"):
                    return folder
        return ""


def _responses(parts: list[Any]) -> dict[str, list[Any]]:
    """Each function response with the parts that follow it, by call id."""
    found: dict[str, list[Any]] = {}
    group: list[Any] = []
    for part in parts:
        if response := member(part, "functionResponse"):
            group = found[str(member(response, "id"))] = []
        group.append(part)
    return found
