"""A tool's arguments and its result, which is text or the tree of nodes that a prompt was rendered from."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from cdbsh.core.events import Entry
from cdbsh.text.members import listed, member

_FAILURES = ("ERROR while calling tool:", "ERROR: Your input to the tool was invalid")
_FAILED_EDITS = ("String replacement failed", "Applying patch failed")


def replacements(arguments: Any) -> list[Any]:
    with suppress(TypeError, ValueError):  # the model wrote bad JSON
        return listed(member(json.loads(arguments), "replacements"))
    return []


def result_text(result: Any) -> str:
    values = (member(part, "value") for part in listed(member(result, "content")))
    return "".join(value if isinstance(value, str) else _rendered(member(value, "node")) for value in values)


def has_failed(call: Entry, text: str) -> bool:
    """No status is recorded of the tools that Copilot brings."""
    return text.startswith(_FAILURES) or (call.action == "edit" and any(sign in text for sign in _FAILED_EDITS))


def _rendered(root: Any) -> str:
    pieces: list[str] = []
    for node in _leaves(root):
        if node.get("lineBreakBefore") and pieces and not pieces[-1].endswith("\n"):
            pieces.append("\n")
        pieces.append(node["text"])
    return "".join(pieces)


def _leaves(node: Any) -> Iterator[Any]:
    if member(node, "text"):
        yield node
    for child in listed(member(node, "children")):
        yield from _leaves(child)
