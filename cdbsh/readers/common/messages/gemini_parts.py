"""The parts of a message in Gemini's API, which Gemini CLI and Qwen Code both record."""

import re
from typing import Any

from cdbsh.text.members import member

BEFORE_ATTACHED_FILES = "--- Content from referenced files ---"  # the rest of the message is the files'
SNAPSHOT = "<state_snapshot>"  # opens the summary of a compression


def typed_and_attached(parts: list[Any]) -> tuple[list[Any], list[Any]]:
    """A user's message as the person's own parts, and those of the files that they named with `@`."""
    texts = [str(member(part, "text")).strip() for part in parts]
    end = texts.index(BEFORE_ATTACHED_FILES) if BEFORE_ATTACHED_FILES in texts else len(parts)
    return parts[:end], parts[end:]


def holds_a_snapshot(lines: bytes) -> bool:
    """For a quick look at a part of a transcript, without parsing it."""
    opening = SNAPSHOT.encode()
    return opening in lines and re.search(rb'"(?:text|content)": ?"(?:\\n| )*' + opening, lines) is not None


def function_calls(parts: list[Any]) -> list[Any]:
    return [call for part in parts if (call := member(part, "functionCall"))]
