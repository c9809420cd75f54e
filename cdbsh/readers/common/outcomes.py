"""Telling from a result's own text whether its call failed, for the formats that record no status."""

import re

from cdbsh.text.encoding import encode

_HEADER_STARTS = ("Chunk ID: ", "Command: ", "Exit code: ", "Wall time", "Script ")
_HEADER_FAILURE = r"(?m)^(?:(?:Process exited with code|Exit code:) -?[1-9]\d*|Script failed)$"
_SCRIPTED_FAILURE = r'(?m)^\{"chunk_id":"\w+","wall_time_seconds":[-+\d.e]+,"exit_code":-?[1-9]'
_WRAPPED_FAILURE = r'"metadata": ?\{"exit_code": ?-?[1-9][^{}]*\}\}\Z'
_REFUSAL = (
    r"(?:\w+ (?:verification |spawn )?failed(?::| for `)|failed to parse function arguments|failed in sandbox"
    r"|(?:patch|exec command) rejected|aborted(?: by user|\Z)|unsupported call|execution error:)"
)
_TRAILER = r"(?m)^(?:[<\[][^\n]* with exit code|Exit Code:) (-?\d+)[.\]>]*$"
_TRAILER_REACH = 600


def outcome(text: str, is_command: bool) -> tuple[bool, int]:
    """Whether the call failed, and the size in bytes of the header that differs on every run."""
    if header := _header(text):
        scripted = text.startswith("Script ") and re.search(_SCRIPTED_FAILURE, text)
        return bool(scripted or re.search(_HEADER_FAILURE, header)), len(encode(header))
    end = text[-_TRAILER_REACH:]
    if text.startswith('{"output"'):
        return bool(re.search(_WRAPPED_FAILURE, end)), 0
    codes = re.findall(_TRAILER, end) if is_command else []
    return bool(codes and int(codes[-1])), 0


def is_refusal(text: str) -> bool:
    """Whether this is the prose that Codex gives the model when it could not run a tool."""
    return re.match(_REFUSAL, text) is not None


def _header(text: str) -> str:
    timed = text.find("Wall time") if text.startswith(_HEADER_STARTS) else -1
    end = re.compile(r"\nOutput:(?:\n|\Z)").search(text, timed, timed + 300) if timed >= 0 else None
    return text[: end.end()] if end else ""
