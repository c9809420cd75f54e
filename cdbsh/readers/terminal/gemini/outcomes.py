"""What the text of one of Gemini's results says of how its call ended."""

import re

from cdbsh.core.pages import Flag

_OPENING = r"<untrusted_context[^>\n]*>\n"
_SHELL_ENDING = (
    r"(?:\nExit Code: (?:(?P<code>-?\d{1,9})|(?P<none>\(none\))))?(?:\nSignal: (?:\(none\)|(?P<signal>\w+)))?"
    r"(?:\nBackground PIDs: .*)?\nProcess Group PGID: \S+(?:\n</untrusted_context>)?\Z"
)
_ENDING_REACH = 600
_STOPPED = "Command was cancelled by user"
_GAVE_UP = r"Command was automatically cancelled|Subagent '[^'\n]*' finished\.\nTermination Reason: (?!GOAL\n)"
_REFUSED = r"\[Operation Cancelled\] (?:Reason: )?User (?:denied|did not allow)"
_BLOCKED = r'Tool execution (?:blocked: |(?:for "[^\n]*" )?(?:denied by policy|requires user confirmation))'


def wrapper_size(text: str, is_command: bool) -> int:
    """The bytes that stand before a result's own first line."""
    opening = re.match(f"{_OPENING}(?:Output: )?" if is_command else _OPENING, text)
    return len(opening[0].encode(errors="replace")) if opening else 0


def exit_code(text: str) -> int | None:
    """Newer versions give it only if it is not 0."""
    ending = _shell_ending(text)
    if not ending or ending["none"] or (ending["signal"] and not ending["code"]):
        return None
    return int(ending["code"] or 0)


def was_cut_off(text: str) -> bool:
    """Whether a command was killed, or a subagent ended short of its goal. The status is "success" all the same."""
    ending = _shell_ending(text)
    return bool(re.match(f"(?:{_OPENING})?(?:{_GAVE_UP})", text) or (ending and ending["signal"]))


def flag(text: str, status: object) -> Flag:
    if re.match(_REFUSED, text):
        return "rejected"
    if status == "error" and re.match(_BLOCKED, text):
        return "blocked"
    return "interrupted" if status == "cancelled" or re.match(f"(?:{_OPENING})?{_STOPPED}", text) else ""


def _shell_ending(text: str) -> re.Match[str] | None:
    return re.search(_SHELL_ENDING, text[-_ENDING_REACH:])
