"""Files that have the outline of plain API messages, and would lose their calls or results if read as such."""

from collections.abc import Mapping
from typing import Any

from cdbsh.text.members import listed, member


def opens_another_format(record: Mapping[str, Any]) -> bool:
    return "trajectory_format" in record or is_cline_session(record) or opens_cline_task(record)


def is_cline_session(record: Mapping[str, Any]) -> bool:
    return "sessionId" in record and record.get("agent") in ("lead", "subagent", "teammate") and "messages" in record


def opens_cline_task(record: Mapping[str, Any]) -> bool:
    openings = [str(member(block, "text")).partition(">")[0] for block in listed(record.get("content"))]
    return "<environment_details" in openings and openings[0] in ("<task", "<user_message")


def has_foreign_blocks(message: Any) -> bool:
    for block in listed(member(message, "content")):
        match block:
            case {"type": "tool_result"} if "tool_use_id" not in block:  # as in Amp
                return True
            case {"type": "tool-call" | "tool-result" | "toolCall" | "toolRequest"} | {"toolUse": _}:
                return True
    return False
