"""Telling the person from the harness, which writes almost half of the texts in the user's role."""

import re
from collections.abc import Iterator
from typing import Any

from cdbsh.core.events import Entry
from cdbsh.readers.common.harness_text import CLAUDE_SUMMARY, HarnessMarks, Piece
from cdbsh.text.members import member

INTERRUPTED = "[Request interrupted by user"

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
    "cross-session-message": "teammate-message",
    "user-memory-input": "user-memory-input",
    "tick": "tick",
}
_MARKS = HarnessMarks(
    leading=(f"system-reminder{_FAMILY}", f"ide{_FAMILY}"),
    whole=tuple(tag + _FAMILY for tag in _SOURCES),
    openings={
        CLAUDE_SUMMARY: "summary",
        INTERRUPTED: "interruption",
        "Caveat: The messages below were generated": "harness",
        "Your task is to create a detailed summary of the conversation so far": "harness",
        "Another Claude session sent a message": "teammate-message",
        "Operation stopped by hook:": "hook",
        "Stop hook feedback:": "hook",
    },
)
_WARM_UP = "Warmup"  # the whole task of a subagent that 2.0.x starts to fill the prompt cache
_BUILT_IN_TASKS = ("/goal", "/plan")  # the built-in commands whose arguments are work for the model
_LABEL_REACH = 400


def sender(origin: Any, is_meta: Any) -> str:
    """Who sent a message, by its record's marks. Empty if they do not rule out the person."""
    kind = member(origin, "kind")
    if isinstance(kind, str) and kind not in ("human", "unclassified"):
        return kind
    return "harness" if is_meta else ""


def user_entries(typed: Entry, sent_by: str) -> Iterator[Entry]:
    """Sort a text that came in the user's role into notes and a prompt. Its pictures go with the last of them."""
    *first, last = list(_MARKS.split(typed.text)) or [Piece(typed.text)]
    for piece in first:
        yield _sorted(typed._replace(text=piece.text, pictures=()), piece.source, sent_by)
    yield _sorted(typed._replace(text=last.text), last.source, sent_by)


def without_tags(text: str) -> str:
    """The start of a text, for a label."""
    return re.sub(r"</?[\w-]+>", " ", text[:_LABEL_REACH])


def _sorted(typed: Entry, source: str, sent_by: str) -> Entry:
    if source == "summary":
        return typed._replace(kind="summary")
    if source == "interruption":
        return typed._replace(kind="note", tool="harness", flag="interrupted")
    if family := next((tag for tag in _SOURCES if source.startswith(tag)), None):
        return _command(typed, sent_by) if family == "command" else _tagged(typed, _SOURCES[family])
    if source or sent_by or typed.text == _WARM_UP:
        return typed._replace(kind="note", tool=source or sent_by or "harness")
    return typed


def _command(typed: Entry, sent_by: str) -> Entry:
    """A skill is a request to the model. Its tags open with its message, and those of a built-in with its name."""
    name, arguments = _element(typed.text, "command-name"), _element(typed.text, "command-args")
    line = f"{name} {arguments}".strip()
    is_skill = typed.text.lstrip().startswith("<command-message>") and name.startswith("/")
    if not sent_by and (is_skill or (arguments and name in _BUILT_IN_TASKS)):
        return typed._replace(text=line)
    return typed._replace(kind="note", tool="command", label=line or without_tags(typed.text))


def _tagged(typed: Entry, source: str) -> Entry:
    text = typed.text
    return typed._replace(
        kind="note",
        tool=source,
        label=_element(text, "summary") or without_tags(text),
        call_id=_element(text, "tool-use-id") if source == "task-notification" else "",
        command=_element(text, "bash-input") if source == "bash" else "",
    )


def _element(text: str, name: str) -> str:
    return text.partition(f"<{name}>")[2].partition(f"</{name}>")[0]
