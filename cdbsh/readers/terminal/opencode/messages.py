"""Turning one session's messages, as `opencode export` writes them, into entries."""

from collections.abc import Iterator
from typing import Any

from cdbsh.core.events import About, Compacted, Entry, Event, Rewind, Skipped, Spawn
from cdbsh.core.pages import MAIN
from cdbsh.readers.common.content import count, moment
from cdbsh.readers.common.entries import EntryMaker, each
from cdbsh.readers.terminal.opencode import results
from cdbsh.sources.source import Record
from cdbsh.text.members import listed, member

_BOOKKEEPING = ("step-start", "snapshot", "patch", "agent")
_RANDOM_LENGTH = 14
_UNTITLED = ("New session - ", "Child session - ")


class ExportedSession(EntryMaker):
    def __init__(self, thread: str = MAIN) -> None:
        super().__init__(thread)
        self.session_id = ""
        self.subagents: set[str] = set()
        self.info: Record = {}  # of the current message
        self.ids: list[str] = []  # of the messages so far
        self.results: list[Entry] = []  # held until the step that made their calls ends
        self.pruned: dict[str, float] = {}  # when each call's result left the context
        self.compaction = Compacted(thread)  # the next one
        self.window = 0

    def document(self, document: Record) -> Iterator[Event]:
        yield from each(self._about, [document])
        yield from each(self.message, document["messages"])
        if reverted := member(document, "info", "revert", "messageID"):
            yield Rewind(reverted, self.thread)

    def _about(self, document: Record) -> Iterator[Event]:
        info = document["info"]
        self.session_id, self.cwd, title = str(info["id"]), str(info.get("directory") or ""), info.get("title") or ""
        if self.thread == MAIN:
            yield About(
                id=self.session_id,
                cwd=self.cwd,
                title="" if title.startswith(_UNTITLED) else title,
                agent="kilo" if document.get("program") == "kilo" else "",
                project=info.get("repository") or "",
                parent=info.get("parentID") or "",
            )

    def message(self, message: Record) -> Iterator[Event]:
        self.info, parts = message["info"], listed(message["parts"])
        self.id, self.time = str(self.info.get("id")), moment(member(self.info, "time", "created"))
        self.ids.append(self.id)
        if trimmed := tuple(call_id for call_id, time in self.pruned.items() if time <= (self.time or 0)):
            yield Compacted(self.thread, trigger="pruned", tokens_before=self.window or None, trimmed=trimmed)
            self.pruned = {call_id: time for call_id, time in self.pruned.items() if call_id not in trimmed}
        if self.info["role"] == "user":
            yield from self.user([block for part in parts if (block := _typed(part))])
            yield from each(self._part, [part for part in parts if not _typed(part)])
            return
        for number, step in enumerate(_steps(parts)):
            yield from self._usage(number, step[-1] if member(step[-1], "tokens") else self.info)
            yield from each(self._part, step)
            held, self.results = self.results, []
            yield from held
        if error := self.info.get("error"):
            said = member(error, "data", "message") or member(error, "name")
            if member(error, "name") == "MessageAbortedError":
                yield self.interruption(said)._replace(unseen=True)
            else:
                yield from self.api_error(said)

    def _usage(self, number: int, holder: Record) -> Iterator[Event]:
        used, is_summary = holder.get("tokens"), self.info.get("summary") is True
        cached = count(member(used, "cache", "read")), count(member(used, "cache", "write"))
        fresh, output = count(member(used, "input")), count(member(used, "output"))
        if member(used, "total") != fresh + output + sum(cached):  # some providers count reasoning within the output
            output += count(member(used, "reasoning"))
        total, created = fresh + output + sum(cached), member(self.info, "time", "created")
        if not is_summary:
            self.window = total or self.window
        return self.usage(
            f"{self.id}.{number}",
            self.info.get("modelID"),
            *(fresh, output, *cached),
            usd=holder.get("cost") or None,  # it is 0 under a subscription, and for a model with no known price
            response_id=created and f"opencode {created} {number} {total}",  # a fork copies these under new ids
            aside=is_summary,
        )

    def _part(self, part: Record) -> Iterator[Event]:
        kind = part["type"]
        if kind == "tool":
            yield from self._tool(part["tool"], part["callID"], part["state"])
        elif kind == "text":
            yield from self._text(part)
        elif kind == "reasoning":
            yield from self.said("thinking", part["text"])
        elif kind == "compaction":
            tail = part.get("tail_start_id")
            kept = tuple(self.ids[self.ids.index(tail) :]) if tail in self.ids else ()
            trigger = "auto" if part.get("auto") else "manual"
            self.compaction = Compacted(self.thread, trigger=trigger, tokens_before=self.window or None, kept=kept)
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

    def _tool(self, tool: str, call_id: str, state: Record) -> Iterator[Event]:
        self.time = moment(member(state, "time", "start")) or self.time
        yield (call := self.call(tool, state.get("input"), call_id))
        subagent = member(state, "metadata", "sessionId")
        if call.action == "delegate" and subagent and subagent not in self.subagents:  # a later call may resume it
            self.subagents.add(subagent)
            yield Spawn(thread_name(subagent), call_id)
        if state["status"] in ("completed", "error"):
            pictures = [block for file in listed(state.get("attachments")) if (block := _typed(file))]
            ended = moment(member(state, "time", "end")) or self.time
            self.results += [entry._replace(time=ended) for entry in results.entries(self, call, state, pictures)]
            if pruned := moment(member(state, "time", "compacted")):
                self.pruned[call_id] = pruned


def thread_name(session_id: str) -> str:
    """The random end of a subagent's id. Its start is a time, and so is much the same for all."""
    return session_id[-_RANDOM_LENGTH:]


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
