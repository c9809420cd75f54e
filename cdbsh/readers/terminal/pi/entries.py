"""The entries of a session's file, and the events of a headless run that stand for them."""

import re
from collections.abc import Iterator
from typing import Any

from cdbsh.core.events import About, Compacted, Entry, Event, Rewind, Skipped
from cdbsh.readers.common.content import count, moment
from cdbsh.readers.common.entries import SYSTEM_PROMPT
from cdbsh.readers.common.paths import repository_of
from cdbsh.readers.terminal.pi.messages import PiMessages
from cdbsh.readers.terminal.pi.tree import Tree
from cdbsh.sources.source import Record
from cdbsh.text.members import member

_BOOKKEEPING = frozenset({"model_change", "thinking_level_change", "custom", "label"})
_PROGRESS = (
    r"(?:agent|turn|message|tool_execution|auto_retry|summarization_retry)_\w+"
    r"|queue_update|thinking_level_changed|(?:auto_)?compaction_start"
)
_ID_IN_FILE_NAME = r"Z_([^/\\]+)\.jsonl\Z"


class Entries(PiMessages):
    def __init__(self, tree: Tree) -> None:
        super().__init__()
        self.tree = tree
        self.standing = set(tree.branch(len(tree.parents) - 1))
        self.position = -1
        self.abandoned: str | None = None  # the first entry of the current run of abandoned ones
        self.system_entries: list[str] = []  # which outlast a compaction
        self.answered: dict[int, str] = {}  # the call id of each result, by position

    def record(self, record: Record) -> Iterator[Event]:
        self.position += 1
        self.id = str(self.position)
        self.time = moment(record.get("timestamp") or member(record, "message", "timestamp")) or self.time
        stands = self.position in self.standing
        if stands and self.abandoned:
            yield Rewind(self.abandoned)
            self.abandoned = None
        for event in self._entry(record):
            if isinstance(event, Entry):
                self._remember(event, stands)
            if stands or not isinstance(event, Compacted):  # leaving a branch brings back what was dropped on it
                yield event

    def _remember(self, entry: Entry, stands: bool) -> None:
        if not stands:
            self.abandoned = self.abandoned or self.id
        elif entry.kind == "result":
            self.answered[self.position] = entry.call_id
        elif entry.kind == "note" and entry.tool in (SYSTEM_PROMPT, "system"):
            self.system_entries.append(self.id)

    def _entry(self, record: Record) -> Iterator[Event]:
        match kind := record["type"]:
            case "message" | "message_end":
                yield from self.message(record["message"])
            case "custom_message":
                yield from self.message(record | {"role": "custom"})
            case "session":
                yield self._header(record)
            case "session_info" | "session_info_changed":
                yield About(title=record.get("name") or "")
            case "compaction":
                yield from self._compaction(record)
            case "compaction_end" | "auto_compaction_end":
                yield from self._printed_compaction(record)
            case "branch_summary":
                yield from self.spent_aside(record)
                yield from self.said("note", record["summary"], tool="branch summary")
            case "context_edit":
                yield from self._edit(record["targetId"], record.get("replacement"))
            case "usage":
                yield from self.spent_aside(record)
            case "entry_appended":
                yield from self._entry(record["entry"])
            case _ if kind not in _BOOKKEEPING and not re.fullmatch(_PROGRESS, kind):
                yield Skipped(kind)

    def _header(self, header: Record) -> About:
        self.cwd = str(header["cwd"])
        base = re.search(_ID_IN_FILE_NAME, str(header.get("parentSession")))
        return About(
            id=header["id"],
            cwd=self.cwd,
            title=header.get("title") or "",
            project=repository_of(self.cwd),
            forked_from=base[1] if base else "",
        )

    def _compaction(self, record: Record, trigger: str = "") -> Iterator[Event]:
        first = self.tree.positions.get(str(record.get("firstKeptEntryId")), record.get("firstKeptEntryIndex"))
        recent = [str(at) for at in self.tree.branch(self.position) if first is not None and first <= at]
        kept = tuple(dict.fromkeys([*self.system_entries, *reversed(recent[1:])]))  # the first is the compaction
        yield from self.spent_aside(record)
        yield Compacted(trigger=trigger, tokens_before=count(record.get("tokensBefore")) or None, kept=kept)
        yield from self.said("summary", record["summary"])

    def _printed_compaction(self, event: Record) -> Iterator[Event]:
        if result := event.get("result"):
            yield About(caveat="pi's JSON output does not say which messages a compaction kept; its session file does.")
            yield from self._compaction(result, event.get("reason") or "")
        yield from self.api_error(event.get("errorMessage"))

    def _edit(self, target: str, replacement: Any) -> Iterator[Event]:
        """From here on the model sees the replacement, or nothing, in place of an earlier entry."""
        if call_id := self.answered.get(self.tree.positions.get(target, -1)):
            yield Compacted(trigger="edited", trimmed=(call_id,))
        yield from self.said("note", member(replacement, "content"), tool="context edit")
