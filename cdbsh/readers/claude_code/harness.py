"""What the harness put in: attachments, system records, and almost half of the texts in the user's role."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from cdbsh.core.events import Compacted, Entry, Event
from cdbsh.readers._calls import readable
from cdbsh.readers._content import count, text_and_pictures
from cdbsh.readers.claude_code.records import Record

_TAG = re.compile(
    r"\s*<(system-reminder|ide|task-notification|local-command|command|bash|user-prompt-submit-hook|teammate-message"
    r"|user-memory-input|tick)(?=[-_ >])([\w-]*)"
)
_SOURCES = {"system-reminder": "reminder", "local-command": "command", "user-prompt-submit-hook": "hook"}
_NOTICES = ("[Request interrupted by user", "Caveat: The messages below were generated")
_WARM_UP = "Warmup"  # the whole task of a subagent that 2.0.x starts to fill the prompt cache
_SUMMARY = "This session is being continued from a previous conversation that ran out of context"

_SILENT_ATTACHMENTS = frozenset({"auto_mode", "command_permissions", "output_style"})
_TEXT_FIELDS = (
    *("filename", "path", "content", "snippet", "stdout", "stderr", "files"),
    *("addedBlocks", "addedLines", "blockingError", "response"),
)
_UNTOLD_FIELDS = frozenset({"type", "toolUseID", "hookName", "hookEvent", "processId", "exitCode", "durationMs"})


def user_entries(typed: Entry, is_meta: bool = False) -> Iterator[Entry]:
    """Sort a text that came in the user's role into notes and a prompt."""
    text, position = typed.text, 0
    while tag := _TAG.match(text, position):
        # These two are put in front of the person's own words; the others fill the whole text.
        closer = f"</{tag[1]}{tag[2]}>"
        close = text.find(closer, position) if tag[1] in ("system-reminder", "ide") else -1
        end = close + len(closer) if close >= 0 and _continues(text, close + len(closer)) else len(text)
        note = _tagged(typed, text[position:end], _SOURCES.get(tag[1], tag[1]))
        yield note if end == len(text) else note._replace(pictures=())
        if (position := end) == len(text):
            return
    if position:
        typed = typed._replace(text=text[position:])
    if typed.text.startswith(_SUMMARY):
        yield typed._replace(kind="summary")
    elif is_meta or typed.text.startswith(_NOTICES) or typed.text == _WARM_UP:
        yield typed._replace(kind="note", tool="harness")
    else:
        yield typed


def _continues(text: str, position: int) -> bool:
    return re.compile(r"\s*\S").match(text, position) is not None


def _tagged(typed: Entry, text: str, source: str) -> Entry:
    label = f"{_element(text, 'command-name')} {_element(text, 'command-args')}".strip() or _element(text, "summary")
    label = label or re.sub(r"</?[\w-]+>", " ", text[:400])
    call_id = _element(text, "tool-use-id") if source == "task-notification" else ""
    return typed._replace(kind="note", text=text, tool=source, label=label, call_id=call_id)


def _element(text: str, name: str) -> str:
    return text.partition(f"<{name}>")[2].partition(f"</{name}>")[0]


def attachment_entries(attachment: Mapping[str, Any], thread: str, time: float | None, uuid: str) -> Iterator[Entry]:
    kind = str(attachment["type"])
    if kind == "queued_command":
        text, pictures = text_and_pictures(attachment["prompt"])
        yield from user_entries(Entry("prompt", text, thread, time, uuid, pictures=pictures))
    elif kind not in _SILENT_ATTACHMENTS and (text := _attachment_text(attachment)):
        yield Entry("note", text, thread, time, uuid, "hook" if "hook" in kind else kind)


def _attachment_text(attachment: Mapping[str, Any]) -> str:
    texts = list(map(readable, filter(None, map(attachment.get, _TEXT_FIELDS))))
    if texts or not attachment.keys().isdisjoint(_TEXT_FIELDS):
        return "\n".join({text.strip(): text for text in texts}.values())  # a hook's content repeats its stdout
    return readable({name: value for name, value in attachment.items() if name not in _UNTOLD_FIELDS})


def system_events(record: Record, thread: str, time: float | None) -> Iterator[Event]:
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
        yield Compacted(thread, str(facts.get("trigger", "")), count(facts.get("preTokens")) or None, trimmed)
    elif record.subtype == "api_error":
        yield Entry("note", _api_error(record.error), thread, time, tool="api", error=True, unseen=True)
    elif text := readable(record.content):
        yield Entry("note", text, thread, time, tool="system", unseen=record.subtype != "local_command")


def _api_error(error: Any) -> str:
    if isinstance(error, dict):
        error = {name: value for name, value in error.items() if name != "headers"}
    return readable(error) or "API error"
