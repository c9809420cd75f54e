"""Small files in which an agent notes something about its sessions. They are consulted, and not kept in an image."""

import json
from pathlib import Path
from typing import Any

_MAX_CHARACTERS = 1 << 20


def text_in(path: Path) -> str:
    """Empty if there is no such file to read."""
    try:
        if path.is_file():
            with path.open(encoding="utf-8-sig") as file:
                return file.read(_MAX_CHARACTERS)
    except (OSError, ValueError):
        pass
    return ""


def setting_in(path: Path, name: str) -> str:
    """A string in a file that holds one JSON object. Empty if it is not there."""
    try:
        value: Any = json.loads(text_in(path))[name]
    except (LookupError, RecursionError, TypeError, ValueError):
        return ""
    return value if isinstance(value, str) else ""
