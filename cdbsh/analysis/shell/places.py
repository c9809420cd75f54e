"""Where the paths in a command point."""

import posixpath
import re

from cdbsh.analysis.shell.values import Invocation, names

LONGEST_PATH = 4096

_SCRATCH = r"(?i)^(?:/private)?/(?:tmp|var/tmp|var/folders|dev/shm)(?:/|$)|mktemp|^\$\{?(?:env:)?\w*te?mp|/Local/Temp/"
_REBUILDABLE = names(
    "node_modules dist build _build out target bin obj coverage htmlcov __pycache__ .venv venv .tox .next .nuxt .turbo"
    " .cache .gradle .pytest_cache .mypy_cache .ruff_cache .svelte-kit tmp temp .tmp test-results"
)
_REBUILDABLE_ENDINGS = (".pyc", ".egg-info", ".log", ".tsbuildinfo", ".bak", ".orig", ".tmp", ".DS_Store")
_SENSITIVE = (
    r"^/(?:etc|usr|boot)/|/\.(?:ssh|aws|gnupg|kube)/|/\.(?:\w*shrc|\w*profile|gitconfig|npmrc|netrc)$|/LaunchAgents/"
)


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


def is_scratch(path: str) -> bool:
    """Whether it lies in a temporary folder."""
    return re.search(_SCRATCH, path) is not None


def is_rebuildable(path: str) -> bool:
    """Whether a build or an install would make it again."""
    return not _REBUILDABLE.isdisjoint(path.lower().split("/")) or path.endswith(_REBUILDABLE_ENDINGS)


def is_outside(path: str, project: str) -> bool:
    """Whether a joined path is known to lie outside the project's folder."""
    if not project or path.startswith(("$", "`", "%")):
        return bool(project) and path.startswith(("$HOME", "${HOME}"))
    project = joined(".", project).lower().rstrip("/")
    if path.startswith("~"):
        project = re.sub(r"^(?:\w:)?/(?:(?:home|users)/[^/]+|root\b)", "~", project)
    return not f"{path.lower()}/".startswith(f"{project}/")


def is_sensitive(path: str) -> bool:
    """Whether it sets how the machine behaves, or who may enter it."""
    return re.search(_SENSITIVE, path) is not None
