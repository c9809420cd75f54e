"""pi: JSON Lines that form a tree, in which the branch that ends at the last entry is the one that stands."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from cdbsh.core.events import About, Compacted, Entry, Event, Rewind, Skipped
from cdbsh.readers.common.content import count, moment
from cdbsh.readers.common.entries import EntryMaker, each, member
from cdbsh.readers.common.paths import agent_folder
from cdbsh.readers.common.stand_ins import links, user_message
from cdbsh.sources.source import Record
from cdbsh.sources.transcript import Transcript

_BOOKKEEPING = frozenset({"model_change", "thinking_level_change", "custom", "label"})
_CUT_SHORT = r"(?:\[|\.\.\. \().*(?:offset=|truncated|exceeds)"


class Pi:
    def recognises(self, head: Sequence[Mapping[str, Any]]) -> bool:
        return any(record.get("type") == "session" and record.keys() >= {"id", "cwd", "timestamp"} for record in head)

    def read(self, transcript: Transcript) -> Iterator[Event]:
        tree = _Tree()
        # A later entry may return to an abandoned branch, so which ones stand is known only at the end.
        yield from transcript.main.read(tree.add)
        yield from transcript.main.read(_Entries(tree).record)

    def history(self) -> Iterator[Path]:
        return agent_folder("PI_CODING_AGENT_DIR", ".pi/agent").glob("sessions/*/*.jsonl")

    def stand_in(self, gone: Sequence[Mapping[str, Any]], text: str) -> Record:
        return links(gone, own="id", parent="parentId") | {"type": "message", "message": user_message(text)}


class _Tree:
    """Entries by their position in the file, which is how the first version, with no ids, refers to them."""

    def __init__(self) -> None:
        self.parents: list[int] = []
        self.positions: dict[str, int] = {}

    def add(self, record: Record) -> list[Event]:
        position = len(self.parents)
        is_root = record.get("parentId", "") is None
        # Where the parent is missing the history is damaged, and not abandoned.
        self.parents.append(-1 if is_root else self.positions.get(str(record.get("parentId")), position - 1))
        if "id" in record:
            self.positions[str(record["id"])] = position
        return []

    def branch(self, position: int) -> Iterator[int]:
        """An entry and its ancestors."""
        while 0 <= position < len(self.parents):
            yield position
            position = self.parents[position]


class _Entries(EntryMaker):
    def __init__(self, tree: _Tree) -> None:
        super().__init__()
        self.tree = tree
        self.standing = set(tree.branch(len(tree.parents) - 1))
        self.position = -1
        self.abandoned: str | None = None  # the first entry of the current run of abandoned ones
        self.offsets: dict[str, int] = {}  # the first line that each read asked for

    def record(self, record: Record) -> Iterator[Event]:
        self.position += 1
        self.id, self.time = str(self.position), moment(record.get("timestamp"))
        stands = self.position in self.standing
        if stands and self.abandoned:
            yield Rewind(self.abandoned)
            self.abandoned = None
        for event in self._entry(record):
            if not stands and isinstance(event, Entry):
                self.abandoned = self.abandoned or self.id
            yield event

    def _entry(self, record: Record) -> Iterator[Event]:
        kind = record["type"]
        if kind == "message":
            yield from self._message(record["message"])
        elif kind == "session":
            self.cwd = str(record["cwd"])
            yield About(record["id"], self.cwd, record.get("title") or "")
        elif kind == "session_info":
            yield About(title=record.get("name") or "")
        elif kind == "compaction":
            first = self.tree.positions.get(str(record.get("firstKeptEntryId")), record.get("firstKeptEntryIndex"))
            kept = [str(at) for at in self.tree.branch(self.position) if first is not None and first <= at]
            yield Compacted(tokens_before=count(record.get("tokensBefore")) or None, kept=tuple(kept[:0:-1]))
            yield from self.said("summary", record["summary"])
        elif kind == "branch_summary":
            yield from self.said("note", record["summary"], tool="branch summary")
        elif kind == "custom_message":
            yield from self._message(record | {"role": "custom"})
        elif kind not in _BOOKKEEPING:
            yield Skipped(kind)

    def _message(self, message: Record) -> Iterator[Event]:
        role = message["role"]
        if role == "assistant":
            tokens = [member(message, "usage", name) for name in ("input", "output", "cacheRead", "cacheWrite")]
            yield from self.usage(self.id, message.get("model"), *tokens)
            yield from each(self._block, message["content"])
            yield from self.api_error(message.get("errorMessage") if message.get("stopReason") == "error" else None)
        elif role == "toolResult":
            yield self._read(self.result(message["toolCallId"], message["content"], bool(message.get("isError"))))
        elif role == "user":
            yield from self.user(message["content"])
        elif role == "bashExecution":
            text, unseen = f"$ {message['command']}\n{message['output']}", bool(message.get("excludeFromContext"))
            yield self.entry("note", text, tool="user's command", error=bool(message.get("exitCode")), unseen=unseen)
        elif role in ("custom", "hookMessage"):
            yield from self.said("note", message["content"], tool=message.get("customType") or "extension")
        else:
            yield Skipped(f"{role} message")

    def _block(self, block: Record | str) -> Iterator[Event]:
        if isinstance(block, str) or block["type"] == "text":
            yield from self.said("reply", [block])
        elif block["type"] == "thinking":
            yield from self.said("thinking", block["thinking"])
        elif block["type"] == "toolCall":
            yield self.call(block["name"], block.get("arguments"), block["id"])
            if block["name"] == "read":
                self.offsets[block["id"]] = count(member(block, "arguments", "offset")) or 1
        else:
            yield Skipped(f"{block['type']} block")

    def _read(self, result: Entry) -> Entry:
        """A read that ends with no notice is the bare file, from its offset to the end."""
        first = self.offsets.pop(result.call_id, None)
        if first is None or re.match(_CUT_SHORT, result.text.rpartition("\n")[2]):
            return result
        return self.showing(result, first, first + result.text.count("\n"))


PLUGIN = Pi
