"""Telling from a result's own text how its call ended, for the formats that record no status."""

import re

from cdbsh.core.pages import Flag
from cdbsh.text.encoding import encode

# Where a hook can change a result only by blocking it, the agent records a failure. Ours then says so first.
DID_RUN = "[cdbsh: the tool did run, so do not repeat the call. Its result follows, as screened.]"
SCRIPT_ERROR = "Script error:\n"

_HEADER_STARTS = ("Chunk ID: ", "Command: ", "Exit code: ", "Wall time", "Script ")
_HEADER_CODE = r"(?m)^(?:Process exited with code|Exit code:) (-?\d{1,10})$"
_SCRIPTED_CODE = r'\{"chunk_id":"\w+","wall_time_seconds":[-+\d.e]+,"exit_code":(-?\d{1,10})'
_WRAPPED_CODE = r'"metadata": ?\{"exit_code": ?(-?\d{1,10})[^{}]*\}\}\Z'
_TRAILER = r"(?m)^(?:[<\[][^\n]* with exit code|Exit Code:) (-?\d{1,10})[.\]>]*$"
_TRAILER_REACH = 600
_ABORTED = r"(?:Wall time: [\d.]+ seconds\n)?aborted(?: by user|\Z)"
_REJECTED = r"rejected by user(?! approval settings)"
_BLOCKED = r"(?:Command|Tool call) blocked by PreToolUse hook|(?:patch|exec command) rejected|approval policy is "
_FORBIDDEN = 'CreateProcess { message: "Rejected('
_EDITOR_FAILURE = (
    r"(?:ERROR:\s+|Error: )?(?:Ran into \[|Invalid `\w+` param|Parameter `\w+` is|No replacement was perf)"
)
_REFUSAL = (
    r"(?:\w+ )?\w+ (?:verification )?failed(?::| for `)|failed to parse function arguments|failed in sandbox"
    rf"|{_BLOCKED}|{_ABORTED}|unsupported call|execution error:"
)


def outcome(text: str, is_command: bool) -> tuple[bool, int]:
    """Whether the call failed, and the size in bytes of the header that differs on every run."""
    header = _header(text)
    return header.startswith("Script failed") or bool(stated_exit_code(text, is_command)), len(encode(header))


def stated_exit_code(text: str, is_command: bool) -> int | None:
    """Of the commands whose results a script printed, that of the first which failed."""
    end = text[-_TRAILER_REACH:]
    if header := _header(text):
        codes = re.findall(_SCRIPTED_CODE, text) if header.startswith("Script ") else re.findall(_HEADER_CODE, header)
    elif text.startswith('{"output"'):
        codes = re.findall(_WRAPPED_CODE, end)
    else:
        codes = re.findall(_TRAILER, end)[-1:] if is_command else []
    return next(filter(None, map(int, codes)), 0) if codes else None


def is_refusal(text: str) -> bool:
    """Whether this is the prose that Codex gives the model when it could not run a tool."""
    return re.match(_REFUSAL, text) is not None


def flag_of_refusal(text: str) -> Flag:
    if re.match(_ABORTED, text):
        return "interrupted"
    if says_rejected(text[-_TRAILER_REACH:]):
        return "rejected"
    return "blocked" if re.match(_BLOCKED, text) or _FORBIDDEN in text else ""


def says_rejected(text: str) -> bool:
    """By the person, and not by their settings."""
    return re.search(_REJECTED, text) is not None


def is_editor_failure(text: str) -> bool:
    """Whether this is what `str_replace_editor` and its copies say when they did nothing."""
    return re.match(_EDITOR_FAILURE, text) is not None


def _header(text: str) -> str:
    timed = text.find("Wall time") if text.startswith(_HEADER_STARTS) else -1
    end = re.compile(r"\nOutput:(?:\n|\Z)").search(text, timed, timed + 300) if timed >= 0 else None
    return text[: end.end()] if end else ""
