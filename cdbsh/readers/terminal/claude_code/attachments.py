"""Attachments: what the harness adds to a request, from the system prompt to a hook's output."""

from collections.abc import Iterator, Mapping
from typing import Any

import msgspec

from cdbsh.core.events import Entry
from cdbsh.readers.common.content import text_and_pictures
from cdbsh.readers.common.entries import SYSTEM_PROMPT, EntryMaker
from cdbsh.readers.terminal.claude_code.harness import sender, user_entries, without_tags
from cdbsh.text.members import listed, member, readable

_SILENT = frozenset({"auto_mode", "command_permissions", "output_style", "session_context"})
_TEXT_FIELDS = (
    *("filename", "path", "content", "snippet", "stdout", "stderr", "files"),
    *("addedBlocks", "addedLines", "blockingError", "response"),
)
_UNTOLD_FIELDS = frozenset({"type", "toolUseID", "hookName", "hookEvent", "processId", "exitCode", "durationMs"})
_FOR_THE_SCREEN = ("hook_system_message", "hook_non_blocking_error", "hook_error_during_execution", "hook_cancelled")
_HOOKS_THAT_ADD_CONTEXT = ("SessionStart", "UserPromptSubmit")


class AttachmentMemory(msgspec.Struct):
    has_rendered: bool = False  # if so, an attachment with no such text was not sent
    standing: dict[str, Entry] = {}  # the system prompt and the tools, as last recorded


class Attachments:
    """Those of one thread. Newer versions record, as `rendered`, the very text that the model was sent."""

    def __init__(self, maker: EntryMaker, memory: AttachmentMemory) -> None:
        self._maker = maker
        self._memory = memory

    @property
    def standing_ids(self) -> tuple[str, ...]:
        """The entries that every request holds, even after a compaction."""
        return tuple(entry.id for entry in self._memory.standing.values())

    def entries(self, attachment: Mapping[str, Any], rendered: Any) -> Iterator[Entry]:
        kind = str(attachment["type"])
        self._memory.has_rendered |= rendered is not None
        if kind == "prompt_snapshot":
            yield from self._snapshot(SYSTEM_PROMPT, attachment.get("systemPrompt"))
            tools = [member(tool, "schema") or tool for tool in listed(attachment.get("tools"))]
            yield from self._snapshot("tools", tools)
        elif kind == "queued_command":
            yield from self._queued(attachment, rendered)
        elif rendered:
            text, pictures = _sent(rendered)
            yield self._note(attachment, text, pictures=pictures)
        elif kind not in _SILENT and (text := _recorded_text(attachment)):
            yield self._note(attachment, text, unseen=self._memory.has_rendered or not _was_sent(attachment))

    def _snapshot(self, source: str, content: Any) -> Iterator[Entry]:
        """It is recorded again and again, but a request holds it once."""
        text, known = text_and_pictures(content)[0], self._memory.standing.get(source)
        if text and not (known and known.text == text):
            entry = self._maker.entry("note", text, tool=source)
            self._memory.standing[source] = entry._replace(id=f"{entry.id} {source}")
            yield self._memory.standing[source]

    def _queued(self, attachment: Mapping[str, Any], rendered: Any) -> Iterator[Entry]:
        """A message that came while the model was at work."""
        text, pictures = text_and_pictures(attachment["prompt"])
        sent_by = sender(attachment.get("origin"), attachment.get("isMeta"))
        entries = list(user_entries(self._maker.entry("prompt", text, pictures=pictures), sent_by))
        if rendered and all(entry.kind == "note" for entry in entries):
            yield entries[-1]._replace(text=_sent(rendered)[0])
        else:
            yield from entries

    def _note(self, attachment: Mapping[str, Any], text: str, **fields: Any) -> Entry:
        kind, file = str(attachment["type"]), str(attachment.get("filename") or "")
        return self._maker.entry(
            "note",
            text,
            tool="hook" if "hook" in kind else kind,
            label=file or (without_tags(text) if text.startswith("<") else ""),
            paths=(file,) if file and kind == "edited_text_file" else (),  # the others only show or mention theirs
            **fields,
        )


def _sent(rendered: Any) -> tuple[str, tuple[str, ...]]:
    return text_and_pictures([block for message in listed(rendered) for block in listed(member(message, "content"))])


def _recorded_text(attachment: Mapping[str, Any]) -> str:
    texts = list(map(readable, filter(None, map(attachment.get, _TEXT_FIELDS))))
    if texts or not attachment.keys().isdisjoint(_TEXT_FIELDS):
        return "\n".join({text.strip(): text for text in texts}.values())  # a hook's content repeats its stdout
    return readable({name: value for name, value in attachment.items() if name not in _UNTOLD_FIELDS})


def _was_sent(attachment: Mapping[str, Any]) -> bool:
    """Most of what hooks print is only logged. What one adds to the context has an attachment of its own."""
    if attachment["type"] == "hook_success":
        return bool(attachment.get("content")) and attachment.get("hookEvent") in _HOOKS_THAT_ADD_CONTEXT
    if attachment["type"] == "async_hook_response":
        return bool(attachment.get("response"))
    return attachment["type"] not in _FOR_THE_SCREEN
