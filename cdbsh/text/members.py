"""Parsed JSON whose shape is not known."""

import json
from typing import Any

_to_json = json.JSONEncoder(ensure_ascii=False).encode


def listed(value: Any) -> list[Any]:
    """A value that may be a list, one item or missing."""
    return value if isinstance(value, list) else [] if value is None else [value]


def member(value: Any, *names: str) -> Any:
    """What lies down a path of names through nested objects, or None."""
    for name in names:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def readable(value: Any) -> str:
    """An object as one `name: value` a member, with its strings left unescaped."""
    if isinstance(value, str):
        return value
    if isinstance(value, dict):
        return "\n".join([f"{name}: {_as_member(inner)}" for name, inner in value.items()])
    return "" if value is None else _as_member(value)


def _as_member(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, dict) and value:
        return "\n" + readable(value)
    if isinstance(value, list) and any(isinstance(item, dict | str) for item in value):
        return "".join([f"\n- {readable(item)}" for item in value])
    return str(value) if type(value) is int else _to_json(value)  # the encoder is slow to start
