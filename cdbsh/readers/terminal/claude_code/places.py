"""Where Claude Code keeps sessions: in a folder for each project, which it names after the project's path."""

import os
import re
import struct
from collections.abc import Sequence
from pathlib import Path

from cdbsh.core.protocols import AgentCopy
from cdbsh.readers.common.paths import agent_folder, claude_home

_LONGEST_NAME = 200  # past which a project's folder gets a hash for its end
_BASE_36 = "0123456789abcdefghijklmnopqrstuvwxyz"


def projects_folders() -> list[Path]:
    """The first is where today's versions look."""
    current = claude_home() / "projects"
    if os.environ.get("CLAUDE_CONFIG_DIR"):
        return [current]
    return [current, agent_folder("XDG_CONFIG_HOME", ".config") / "claude/projects"]


def agent_copy(origin: Path, names: Sequence[str]) -> AgentCopy | None:
    if origin.suffix != ".jsonl" or origin.parent.parent != projects_folders()[0].resolve():
        return None
    return AgentCopy(id=origin.stem, paths=[origin, *(origin.parent / name for name in names[1:])])


def project_folder(cwd: Path) -> Path:
    """Claude Code is JavaScript, so it goes by UTF-16 code units."""
    units = [unit for (unit,) in struct.iter_unpack("<H", str(cwd).encode("utf-16-le", "replace"))]
    name = re.sub(r"[^a-zA-Z0-9]", "-", "".join(map(chr, units)))
    if len(name) > _LONGEST_NAME:
        name = f"{name[:_LONGEST_NAME]}-{_hash(units)}"
    return projects_folders()[0] / name


def _hash(units: Sequence[int]) -> str:
    """Java's hash of a string, without its sign, in base 36."""
    value = 0
    for unit in units:
        value = (value * 31 + unit) % 2**32
    value, digits = min(value, 2**32 - value), ""
    while value:
        value, digit = divmod(value, len(_BASE_36))
        digits = _BASE_36[digit] + digits
    return digits or "0"
