"""A step's results, and what Harbor's converters record beside them."""

from typing import Any

from cdbsh.sources.source import Record
from cdbsh.text.members import listed, member

_FAILURE_LINE = "[error] tool reported failure"


def as_seen(result: Record) -> Any:
    """Harbor adds its own lines to a result of Claude Code's, and may keep beside it what the model saw."""
    if (seen := member(result, "extra", "tool_result_metadata", "raw_tool_result", "content")) is not None:
        return seen
    content = result["content"]
    return content.removesuffix(f"\n\n{_FAILURE_LINE}") if isinstance(content, str) else content


def file_before(result: Record) -> str | None:
    details = member(result, "extra", "tool_result_metadata", "tool_use_result")
    before = "" if member(details, "type") == "create" else member(details, "originalFile")
    return before if isinstance(before, str) else None


def failed(result: Record) -> bool:
    """The format has no field for it, so each of Harbor's converters has its own way."""
    extra = result.get("extra")
    return (
        any(member(extra, mark) is True for mark in ("is_error", "tool_result_is_error"))
        or member(extra, "success") is False
        or member(extra, "status") in ("error", "failed")
        or (isinstance(result["content"], str) and result["content"].endswith(_FAILURE_LINE))
    )


def paired(step: Record) -> list[tuple[str, Any]]:
    """Each result after its call's id. One that names no call answers the step's next unanswered one, if any."""
    results = listed(member(step, "observation", "results"))
    named = [member(result, "source_call_id") for result in results]
    calls = [member(call, "tool_call_id") for call in listed(step.get("tool_calls"))]
    unanswered = (call_id for call_id in calls if call_id not in named)
    return [(call_id or next(unanswered, ""), result) for call_id, result in zip(named, results, strict=True)]
