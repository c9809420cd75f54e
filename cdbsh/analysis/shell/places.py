"""Where the paths in a command point."""

import posixpath
import re

from cdbsh.analysis.shell.values import Invocation

LONGEST_PATH = 4096


def joined(folder: str, path: str) -> str:
    """A path as seen from a folder, with forward slashes. One that starts with `~` or a variable stands alone."""
    path = path.replace("\\", "/")
    is_anchored = re.match(r"[/~$`%]|[A-Za-z]:", path) is not None
    return posixpath.normpath(path if is_anchored else posixpath.join(folder.replace("\\", "/"), path))


def moved_to(invocation: Invocation, folder: str) -> str:
    """The folder in which the next command runs."""
    if invocation.program in ("popd", "pop-location") or len(folder) > LONGEST_PATH:
        return "$OLDPWD"
    if invocation.program not in ("cd", "pushd", "chdir", "set-location", "push-location"):
        return folder
    target = (invocation.operands or ["~"])[-1]
    return "$OLDPWD" if target == "-" else joined(folder, target)
