"""Making a tool call into an entry: its readable text, and what it reads, edits or runs."""

import json
from collections.abc import Mapping
from typing import Any

from cdbsh.core.events import Entry
from cdbsh.core.pages import Action, FileFact

_TOOLS: dict[Action, str] = {
    "read": "read notebookread",
    "edit": "edit multiedit write notebookedit",
    "run": "bash powershell",
    "search": "grep glob ls",
    "fetch": "webfetch websearch",
    "delegate": "task agent",
}
_ACTIONS = {tool: action for action, tools in _TOOLS.items() for tool in tools.split()}

# Agents differ in what they call the same argument.
_PATH = ("file_path", "notebook_path", "path")
_OLD = ("old_string",)
_NEW = ("new_string",)
_CONTENT = ("content",)
_SUBJECT = ("command", "url", "pattern", "query", "description", "subject", "skill", *_PATH)

_to_json = json.JSONEncoder(ensure_ascii=False).encode


def call(tool: str, arguments: Any, call_id: str, thread: str, time: float | None, entry_id: str = "") -> Entry:
    if not isinstance(arguments, dict):
        return Entry("call", readable(arguments), thread, time, entry_id, tool, call_id)
    action = _ACTIONS.get(tool.lower(), "")
    path = _first(arguments, _PATH) if action in ("read", "edit") else None
    facts = _changes(path, arguments) if path and action == "edit" else ()
    label = path or _first(arguments, _SUBJECT) or ""
    paths = (path,) if path else ()
    return Entry("call", readable(arguments), thread, time, entry_id, tool, call_id, label, action, paths, facts)


def readable(value: Any) -> str:
    """An object as one `name: value` a member, with its strings left unescaped."""
    if isinstance(value, str):
        return value
    if isinstance(value, dict):
        return "\n".join([f"{name}: {_member(member)}" for name, member in value.items()])
    return "" if value is None else _member(value)


def _member(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, dict) and value:
        return "\n" + readable(value)
    if isinstance(value, list) and any(isinstance(item, dict | str) for item in value):
        return "".join([f"\n- {readable(item)}" for item in value])
    return _to_json(value)


def _first(arguments: Mapping[str, Any], names: tuple[str, ...]) -> str | None:
    for name in names:
        if isinstance(value := arguments.get(name), str):
            return value
    return None


def _changes(path: str, arguments: Mapping[str, Any]) -> tuple[FileFact, ...]:
    if isinstance(edits := arguments.get("edits"), list):
        return tuple(fact for edit in edits if isinstance(edit, dict) for fact in _changes(path, edit))
    old, new = _first(arguments, _OLD), _first(arguments, _NEW)
    if old is not None and new is not None:
        return (FileFact(path, "edit", new, old, bool(arguments.get("replace_all"))),)
    content = _first(arguments, _CONTENT)
    return () if content is None else (FileFact(path, "write", content),)
