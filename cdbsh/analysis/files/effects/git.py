"""The git commands that take edits back, and those that move to another branch or tree."""

from collections import defaultdict
from typing import NamedTuple

from cdbsh.analysis.files.effects.commands import command_effects
from cdbsh.analysis.files.effects.suspects import GIT_VALUED
from cdbsh.analysis.files.touched import tidy_path, with_folders
from cdbsh.analysis.shell.places import joined
from cdbsh.analysis.shell.values import Invocation
from cdbsh.image.safe import Image


class Revert(NamedTuple):
    page: int  # the call
    back_to: int  # the last call that staged or committed, whose work stays; -1 if there is none


class GitEffects:
    def __init__(self, image: Image) -> None:
        self.worktrees: list[str] = []  # those that the session added to its own repository
        self.branches: list[tuple[int, str]] = []  # each that it moved to, with the call
        self._reverts: defaultdict[str, list[Revert]] = defaultdict(list)  # by the whole path of a file or a folder
        self._cwd = cwd = image.cwd
        staged = committed = -1
        for effect in image.analysis(command_effects):
            for git in effect.git:
                folder = _folder_of(git)
                operands = git.operands_without((*GIT_VALUED, "-b", "-B"))
                match operands:
                    case ["add", *_]:
                        staged = effect.call.number
                    case ["commit", *_]:
                        staged = committed = effect.call.number
                    case ["worktree", "add", path, *_] if tidy_path(folder, "") == tidy_path(cwd, ""):
                        self.worktrees.append(joined(folder, path))
                if branch := _branch_entered(git, operands):
                    self.branches.append((effect.call.number, branch))
                from_commit = "HEAD" in operands or git.has("--hard", "--staged")
                revert = Revert(page=effect.call.number, back_to=committed if from_commit else staged)
                for path in _reverted(git, operands):
                    self._reverts[joined(folder, path)].append(revert)

    def reverts(self, path: str) -> list[Revert]:
        """Those that name a file or a folder that holds it, in order."""
        places = with_folders(joined(self._cwd or ".", path))
        return sorted(revert for place in places for revert in self._reverts.get(place, ()))


def _folder_of(git: Invocation) -> str:
    match git.arguments:
        case ("-C", folder, *_):
            return joined(git.folder, folder)
    return git.folder


def _branch_entered(git: Invocation, operands: list[str]) -> str:
    match git.arguments:
        case ("checkout", "-b" | "-B", branch, *_) | ("switch", "-c" | "-C", branch, *_) | ("switch", branch):
            return branch.strip("-")
        case ("checkout", branch) if operands[1:] and "." not in branch:
            return branch
    return ""


def _reverted(git: Invocation, operands: list[str]) -> list[str]:
    """A branch's name may be among them, and matches no file."""
    match operands:
        case ["reset"] | ["reset", "HEAD"] if git.has("--hard"):
            return ["."]
        case ["restore", *paths] if not git.has("--source", "-s", "-p"):
            return [] if git.has("--staged", "-S") and not git.has("--worktree", "-W") else paths
        case ["checkout", "HEAD", *paths]:
            return paths
        case ["checkout", *paths] if "--" in git.arguments:
            return paths if git.arguments[git.arguments.index("--") - 1] == "checkout" else []
        case ["checkout", path] if "." in path:
            return [path]
    return []
