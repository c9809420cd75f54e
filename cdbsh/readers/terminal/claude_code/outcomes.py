"""How a call ended: with what exit code, or by whose refusal."""

import re

from cdbsh.core.pages import Flag
from cdbsh.readers.common.tools.outcomes import DID_RUN
from cdbsh.readers.terminal.claude_code.harness import INTERRUPTED
from cdbsh.readers.terminal.claude_code.records import LogRecord, ToolUseResult
from cdbsh.text.members import member

_REFUSED = ("The user doesn't want to proceed", "The user doesn't want to take", "Permission for this tool use was den")
_BLOCKED = (
    r"(?s)(?:<tool_use_error>)?(?:(?:Hook )?PreToolUse:\S+ (?:hook|denied)|Blocked: |Claude requested permissions to "
    r"|This command requires approval|This Bash command contains multiple operations"
    r"|Sibling tool call errored|Permission to use .* has been denied|[^\n]* was blocked\. For security)"
)
_STOPPED_LATE = "this call was stopped while running"
_BEFORE_WORDS = r"the user said:\n|the following reason for the rejection:"
_NOT_TYPED = "The user wants to clarify these questions"  # what a button says in the person's place
_AFTER_WORDS = ("\n\n<system-reminder>", "\n\nNote: The user's next message")

_FAILED = re.compile(r"(?:Error: )?Exit code (-?\d{1,9})\b")
_STATES_EXIT_CODES = (2, 0, 37)  # the first version that is known to
_OWN_FAILURES = ("<", "Command ", "Error", "InputValidationError")  # such as a time-out
_POLLED = re.compile(r"<exit_code>(-?\d{1,9})</exit_code>")
_BACKGROUND = re.compile(r"Command [^\n]{0,120}?background[^\n]{0,60}?\bID: (\w+)")
_REACH = 600  # the harness speaks first, and the command's own output follows


def stop_of(record: LogRecord, text: str, tool: str) -> Flag:
    """Who stopped a call that failed, if anyone did. A rule's denial has the person's mark, but another source."""
    decision = record.permission_decision
    if record.tool_denial_kind in ("interrupted", "cancelled") or INTERRUPTED in text[:60]:
        return "interrupted"
    if text.startswith(_REFUSED):
        was_running = _STOPPED_LATE in text[:_REACH] or member(decision, "decision") == "accept"
        return "interrupted" if was_running else "rejected"
    by_person = str(member(decision, "source")).startswith("user")
    if by_person and record.tool_denial_kind == "user-rejected":
        return "rejected"
    is_blocked = record.tool_denial_kind or re.match(_BLOCKED, text[:_REACH])
    return "blocked" if is_blocked or (tool == "Bash" and _never_started(record, text)) else ""


def _never_started(record: LogRecord, text: str) -> bool:
    """A hook may refuse in any words. But a command that ran and failed has its exit code first, in later versions."""
    version = tuple(map(int, re.findall(r"\d{1,9}", str(record.version))))
    is_bare_error = isinstance(record.tool_use_result, str) and not text.startswith((*_OWN_FAILURES, DID_RUN))
    return version >= _STATES_EXIT_CODES and is_bare_error and not _FAILED.match(text)


def words_on_refusing(text: str) -> str:
    lead = re.search(_BEFORE_WORDS, text[:_REACH])
    words = text[lead.end() :] if lead else ""
    for addition in _AFTER_WORDS:
        words = words.partition(addition)[0]
    return "" if words.lstrip().startswith(_NOT_TYPED) else words.strip()


def background_task(text: str) -> str:
    """The id under which a command goes on running, if that is all that its result says."""
    started = _BACKGROUND.match(text)
    return started[1] if started else ""


def exit_code(text: str, failed: bool, details: object) -> int | None:
    """That of a command which was run to its end."""
    if failed:
        stated = _FAILED.match(text)
        return int(stated[1]) if stated else None
    if not isinstance(details, ToolUseResult):
        return 0
    if details.interrupted:
        return None
    return 1 if details.return_code_interpretation else 0  # as when grep finds nothing, which is no failure


def polled_exit_code(text: str) -> int | None:
    stated = _POLLED.search(text, 0, _REACH)
    return int(stated[1]) if stated else None
