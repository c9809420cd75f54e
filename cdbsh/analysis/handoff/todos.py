"""The agent's own list of what is left to do."""

import re

from cdbsh.analysis.steps import open_text, result_of
from cdbsh.core.pages import MAIN
from cdbsh.image.safe import Image

_WHOLE_LISTS = ("todowrite", "todo_write", "write_todos", "update_plan")
_ONE_AT_A_TIME = ("taskcreate", "taskupdate")
_CLOSED = ("completed", "done", "cancelled", "deleted")


def open_todos(image: Image) -> tuple[int, list[str]]:
    """The last call that changed them, and each with its status.

    Some tools are given the whole list each time, and some one change.
    """
    todos: dict[str, dict[str, str]] = {}
    page = -1
    for call in image.pages:
        tool, result = call.tool.lower(), result_of(image, call)
        if tool not in _WHOLE_LISTS + _ONE_AT_A_TIME or call.thread != MAIN or call.rewound:
            continue
        if result is None or result.error or (text := open_text(image, call)) is None:
            continue
        page = call.number
        if tool in _WHOLE_LISTS:
            todos = {str(index): _fields(entry) for index, entry in enumerate(text.split("\n- ")[1:])}
        elif number := re.search(r"#(\w+)", open_text(image, result) or ""):
            todos.setdefault(number[1], {}).update(_fields(text))
    titled = ((todo.get("status", "pending"), _title(todo)) for todo in todos.values())
    return page, [f"[{status}] {title}" for status, title in titled if title and status not in _CLOSED]


def _fields(text: str) -> dict[str, str]:
    return dict(re.findall(r"(?m)^(\w+): (.*)$", text))


def _title(todo: dict[str, str]) -> str:
    return next(filter(None, map(todo.get, ("subject", "content", "step", "description"))), "")
