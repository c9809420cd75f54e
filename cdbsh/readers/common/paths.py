"""Paths: those of the machine that a transcript was written on, and the agents' folders on this one."""

import ntpath
import os
import posixpath
import re
from collections.abc import Collection, Iterator
from pathlib import Path

from cdbsh.core.pages import UNKNOWN_FOLDER

_EDITORS = ("Code", "Code - Insiders", "VSCodium", "Cursor")
_WORKTREE = r"[/\\]\.(?:(?:claude|gemini|qwen)[/\\])?worktrees[/\\]"
_HOME = r"/root|(?:\w:)?[/\\](?:Users|home)[/\\][^/\\]+"  # where worktrees of many repositories may be kept


def absolute(path: str, cwd: str) -> str:
    """`path` as seen from `cwd`, by the rules of the system that `cwd` is on."""
    if not cwd or path.startswith(("/", "\\", "~")) or path[1:2] == ":":
        return path
    system = ntpath if cwd[1:2] == ":" or cwd.startswith("\\\\") else posixpath
    return str(system.normpath(system.join(cwd, path)))


def path_of(address: str) -> str:
    """The path in an address such as `file:///srv/my%20shop`. A plain path stays as it is."""
    if not (start := re.match(r"[\w-]+://[^/]*", address)):
        return address
    from urllib.parse import unquote  # slow to import

    path = unquote(address[start.end() :])
    return path[1:] if path[2:3] == ":" else path  # a Windows drive


def shared_folder(folders: Collection[str]) -> str:
    """The one in which all of a call's commands start."""
    return UNKNOWN_FOLDER if len(set(folders)) > 1 else next(iter(folders), "")


def repository_of(cwd: str) -> str:
    """The repository's own folder, if `cwd` is in a worktree that is kept inside it. Otherwise empty."""
    worktree = re.search(_WORKTREE, cwd)
    folder = cwd[: worktree.start()] if worktree else ""
    return "" if re.fullmatch(_HOME, folder) else folder


def agent_folder(variable: str, default: str) -> Path:
    """The folder that an environment variable names, or else `default` in the home folder."""
    chosen = os.environ.get(variable)
    return Path(chosen).expanduser() if chosen else Path.home() / default


def claude_home() -> Path:
    return agent_folder("CLAUDE_CONFIG_DIR", ".claude")


def codex_home() -> Path:
    return agent_folder("CODEX_HOME", ".codex")


def gemini_home() -> Path:
    """The folder that holds `.gemini`."""
    return agent_folder("GEMINI_CLI_HOME", "")


def editor_user_folders() -> list[Path]:
    """Where VS Code and its forks keep their user's state on this machine."""
    settings = (
        agent_folder("XDG_CONFIG_HOME", ".config"),
        Path.home() / "Library/Application Support",
        agent_folder("APPDATA", "AppData/Roaming"),
    )
    return [user for folder in settings for editor in _EDITORS if (user := folder / editor / "User").is_dir()]


def logs_or_documents(found: set[Path]) -> Iterator[Path]:
    """Each `.jsonl` log, and each `.json` document that has not been copied into a log beside it."""
    for path in sorted(found):
        if path.suffix == ".jsonl" or (path.suffix == ".json" and path.with_suffix(".jsonl") not in found):
            yield path
