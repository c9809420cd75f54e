"""OpenCode: the document that `opencode export` writes."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from cdbsh.core.events import About, Compacted, Entry, Event, Rewind, Skipped
from cdbsh.core.pages import FileFact
from cdbsh.readers.common.content import count, moment
from cdbsh.readers.common.entries import EntryMaker, each, listed, member
from cdbsh.readers.common.stand_ins import picked
from cdbsh.sources.source import Record
from cdbsh.sources.transcript import Transcript

_BOOKKEEPING = ("step-start", "snapshot", "patch", "agent")
_FIRST_LINE = r"(?m)^(\d{1,9})[:|] "
_TOTAL_LINES = r"(?m)^\((?:End of file - total|Showing lines \d+-\d+ of) (\d{1,9})"


class OpenCode:
    def recognises(self, head: Sequence[Mapping[str, Any]]) -> bool:
        return any(str(member(record, "info", "id")).startswith("ses_") and "messages" in record for record in head)

    def read(self, transcript: Transcript) -> Iterator[Event]:
        return transcript.main.read(_Export().document)

    def history(self) -> Iterator[Path]:
        """None: the sessions are in a database that also holds credentials, and that an image must not keep."""
        return iter(())

    def stand_in(self, gone: Sequence[Mapping[str, Any]], text: str) -> Record:
        info = picked(gone[-1].get("info"), "id", "sessionID", "time") | {"role": "user"}
        return {"info": info, "parts": [{"type": "text", "text": text}]}


class _Export(EntryMaker):
    def __init__(self) -> None:
        super().__init__()
        self.info: Record = {}  # of the current message
        self.ids: list[str] = []  # of the messages so far
        self.results: list[Entry] = []  # held until the step that made their calls ends
        self.pruned: dict[str, float] = {}  # when each call's result left the context
        self.compaction = Compacted()  # the next one
        self.window = 0

    def document(self, document: Record) -> Iterator[Event]:
        yield from each(self._about, document.get("info"))
        yield from each(self._message, document["messages"])
        if reverted := member(document, "info", "revert", "messageID"):
            yield Rewind(reverted)

    def _about(self, info: Record) -> Iterator[Event]:
        self.cwd, title = str(info.get("directory") or ""), info.get("title") or ""
        yield About(info["id"], self.cwd, "" if title.startswith(("New session - ", "Child session - ")) else title)

    def _message(self, message: Record) -> Iterator[Event]:
        self.info, parts = message["info"], listed(message["parts"])
        self.id, self.time = str(self.info.get("id")), moment(member(self.info, "time", "created"))
        self.ids.append(self.id)
        if trimmed := tuple(call_id for call_id, time in self.pruned.items() if time <= (self.time or 0)):
            yield Compacted(trigger="pruned", tokens_before=self.window or None, trimmed=trimmed)
            self.pruned = {call_id: time for call_id, time in self.pruned.items() if call_id not in trimmed}
        if self.info["role"] == "user":
            yield from self.user([block for part in parts if (block := _typed(part))])
            yield from each(self._part, [part for part in parts if not _typed(part)])
            return
        for number, step in enumerate(_steps(parts)):
            yield from self._usage(f"{self.id}.{number}", member(step[-1], "tokens") or self.info.get("tokens"))
            yield from each(self._part, step)
            results, self.results = self.results, []
            yield from results
        if error := self.info.get("error"):
            yield from self.api_error(member(error, "data", "message") or member(error, "name"))

    def _usage(self, response_id: str, used: Any) -> Iterator[Event]:
        cached = count(member(used, "cache", "read")), count(member(used, "cache", "write"))
        fresh, output = count(member(used, "input")), count(member(used, "output"))
        if member(used, "total") != fresh + output + sum(cached):  # some providers count reasoning within the output
            output += count(member(used, "reasoning"))
        self.window = fresh + output + sum(cached) or self.window
        return self.usage(response_id, self.info.get("modelID"), fresh, output, *cached)

    def _part(self, part: Record) -> Iterator[Event]:
        kind = part["type"]
        if kind == "tool":
            yield self._tool(part["tool"], part["callID"], part["state"])
        elif kind == "text":
            yield from self._text(part)
        elif kind == "reasoning":
            yield from self.said("thinking", part["text"])
        elif kind == "compaction":
            tail = part.get("tail_start_id")
            kept = tuple(self.ids[self.ids.index(tail) :]) if tail in self.ids else ()
            trigger = "auto" if part.get("auto") else "manual"
            self.compaction = Compacted(trigger=trigger, tokens_before=self.window or None, kept=kept)
        elif kind == "subtask":
            yield from self.said("note", part["prompt"], tool="subtask")
        elif kind == "retry":
            yield from self.api_error(member(part, "error", "data", "message"))
        elif kind not in (*_BOOKKEEPING, "step-finish", "file"):  # a text file comes as synthetic text
            yield Skipped(f"{kind} part")

    def _text(self, part: Record) -> Iterator[Event]:
        if self.info["role"] == "user":
            yield from self.said("note", part["text"], tool="harness", unseen=bool(part.get("ignored")))
        elif self.info.get("summary") is True and part["text"]:
            self.info["summary"] = False
            yield self.compaction
            yield self.entry("summary", part["text"])
        else:
            yield from self.said("reply", part["text"])

    def _tool(self, tool: str, call_id: str, state: Record) -> Entry:
        self.time = moment(member(state, "time", "start")) or self.time
        call = self.call(tool, state.get("input"), call_id)
        if state["status"] in ("completed", "error"):
            pictures = [block for file in listed(state.get("attachments")) if (block := _typed(file))]
            failed = state["status"] == "error" or bool(member(state, "metadata", "exit"))
            result = self.result(call_id, [state.get("output", state.get("error", "")), *pictures], failed)
            result = self._read(result) if tool == "read" else result._replace(facts=_pre_images(state, call.paths))
            self.results.append(result._replace(time=moment(member(state, "time", "end")) or self.time))
            if pruned := moment(member(state, "time", "compacted")):
                self.pruned[call_id] = pruned
        return call

    def _read(self, result: Entry) -> Entry:
        first, total = re.search(_FIRST_LINE, result.text), re.search(_TOTAL_LINES, result.text)
        if not first or "(line truncated to" in result.text:
            return result
        return self.showing(result, int(first[1]), int(total[1]) if total else 0)


def _typed(part: Any) -> Record | None:
    """A part as a block of content, if it is the person's own words or a picture."""
    match part:
        case {"type": "text", "text": str(text)} if not (part.get("synthetic") or part.get("ignored")):
            return {"text": text}
        case {"type": "file", "mime": str(media), "url": str(url)} if media.startswith("image/"):
            return {"image_url": url}
    return None


def _steps(parts: list[Any]) -> Iterator[list[Any]]:
    """The parts of each response. Older versions put several responses in one message."""
    step: list[Any] = []
    for part in parts:
        if member(part, "type") not in _BOOKKEEPING:
            step.append(part)
        if member(part, "type") == "step-finish":
            yield step
            step = []
    if step:
        yield step


def _pre_images(state: Record, paths: tuple[str, ...]) -> tuple[FileFact, ...]:
    details = state.get("metadata")
    if member(details, "exists") is False:
        return tuple(FileFact(path, "before") for path in paths)
    changes = [member(details, "filediff"), *listed(member(details, "files"))]
    recorded = [(member(change, "file") or member(change, "filePath"), member(change, "before")) for change in changes]
    return tuple(
        FileFact(path, "before", text=text) for path, text in recorded if path in paths and isinstance(text, str)
    )


PLUGIN = OpenCode
