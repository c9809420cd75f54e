"""What the harness put in: attachments, system records, and almost half of the texts in the user's role."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from cdbsh.core.events import Compacted, Entry, Event
from cdbsh.readers.claude_code.records import LogRecord
from cdbsh.readers.common.calls import readable
from cdbsh.readers.common.content import count, text_and_pictures
from cdbsh.readers.common.harness_text import HarnessMarks, Piece

_FAMILY = r"(?:[-_][\w-]*)?"  # as in <bash-input> and <bash-stdout>
_SOURCES = {
    "system-reminder": "reminder",
    "ide": "ide",
    "task-notification": "task-notification",
    "local-command": "command",
    "command": "command",
    "bash": "bash",
    "user-prompt-submit-hook": "hook",
    "teammate-message": "teammate-message",
    "user-memory-input": "user-memory-input",
    "tick": "tick",
}
_MARKS = HarnessMarks(
    leading=(f"system-reminder{_FAMILY}", f"ide{_FAMILY}"),
    whole=tuple(tag + _FAMILY for tag in _SOURCES),
    openings={
        "This session is being continued from a previous conversation that ran out of context": "summary",
        "[Request interrupted by user": "harness",
        "Caveat: The messages below were generated": "harness",
    },
)
_WARM_UP = "Warmup"  # the whole task of a subagent that 2.0.x starts to fill the prompt cache

_SILENT_ATTACHMENTS = frozenset({"auto_mode", "command_permissions", "output_style"})
_TEXT_FIELDS = (
    *("filename", "path", "content", "snippet", "stdout", "stderr", "files"),
    *("addedBlocks", "addedLines", "blockingError", "response"),
)
_UNTOLD_FIELDS = frozenset({"type", "toolUseID", "hookName", "hookEvent", "processId", "exitCode", "durationMs"})


def user_entries(typed: Entry, is_meta: bool = False) -> Iterator[Entry]:
    """Sort a text that came in the user's role into notes and a prompt. Its pictures go with the last of them."""
    *first, last = list(_MARKS.split(typed.text)) or [Piece(typed.text)]
    for piece in first:
        yield _sorted(typed._replace(text=piece.text, pictures=()), piece.source, is_meta)
    yield _sorted(typed._replace(text=last.text), last.source, is_meta)


def _sorted(typed: Entry, source: str, is_meta: bool) -> Entry:
    if source == "summary":
        return typed._replace(kind="summary")
    if family := next((tag for tag in _SOURCES if source.startswith(tag)), None):
        return _tagged(typed, _SOURCES[family])
    if source or is_meta or typed.text == _WARM_UP:
        return typed._replace(kind="note", tool="harness")
    return typed


def _tagged(typed: Entry, source: str) -> Entry:
    text = typed.text
    label = f"{_element(text, 'command-name')} {_element(text, 'command-args')}".strip() or _element(text, "summary")
    label = label or re.sub(r"</?[\w-]+>", " ", text[:400])
    call_id = _element(text, "tool-use-id") if source == "task-notification" else ""
    return typed._replace(kind="note", tool=source, label=label, call_id=call_id)


def _element(text: str, name: str) -> str:
    return text.partition(f"<{name}>")[2].partition(f"</{name}>")[0]


def attachment_entries(attachment: Mapping[str, Any], thread: str, time: float | None, uuid: str) -> Iterator[Entry]:
    kind = str(attachment["type"])
    if kind == "queued_command":
        text, pictures = text_and_pictures(attachment["prompt"])
        yield from user_entries(Entry("prompt", text, thread=thread, time=time, id=uuid, pictures=pictures))
    elif kind not in _SILENT_ATTACHMENTS and (text := _attachment_text(attachment)):
        yield Entry("note", text, thread=thread, time=time, id=uuid, tool="hook" if "hook" in kind else kind)


def _attachment_text(attachment: Mapping[str, Any]) -> str:
    texts = list(map(readable, filter(None, map(attachment.get, _TEXT_FIELDS))))
    if texts or not attachment.keys().isdisjoint(_TEXT_FIELDS):
        return "\n".join({text.strip(): text for text in texts}.values())  # a hook's content repeats its stdout
    return readable({name: value for name, value in attachment.items() if name not in _UNTOLD_FIELDS})


def system_events(record: LogRecord, thread: str, time: float | None) -> Iterator[Event]:
    if record.subtype == "compact_boundary":
        facts = record.compact_metadata or {}
        preserved = facts.get("preservedMessages") or ()
        kept = preserved.get("uuids", ()) if isinstance(preserved, dict) else preserved
        yield Compacted(
            thread, str(facts.get("trigger", "")), count(facts.get("preTokens")) or None, kept=tuple(map(str, kept))
        )
    elif record.subtype == "microcompact_boundary":
        facts = record.microcompact_metadata or {}
        trimmed = tuple(map(str, facts.get("compactedToolIds", ())))
        yield Compacted(
            thread=thread,
            trigger=str(facts.get("trigger", "")),
            tokens_before=count(facts.get("preTokens")) or None,
            trimmed=trimmed,
        )
    elif record.subtype == "api_error":
        yield Entry("note", _api_error(record.error), thread=thread, time=time, tool="api", error=True, unseen=True)
    elif text := readable(record.content):
        yield Entry("note", text, thread=thread, time=time, tool="system", unseen=record.subtype != "local_command")


def _api_error(error: Any) -> str:
    if isinstance(error, dict):
        error = {name: value for name, value in error.items() if name != "headers"}
    return readable(error) or "API error"
