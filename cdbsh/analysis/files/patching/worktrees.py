"""Where a file stands in the repository, when the session edited it in another worktree."""

import re

from cdbsh.analysis.files.effects.git import GitEffects
from cdbsh.analysis.files.touched import tidy_path, with_folders
from cdbsh.image.safe import Image

_REFUSED_BY_GIT = r"(?i)^(/|~|[a-z]:|\.\./)|(^|/)\.git/"


def is_refused_by_git(path: str) -> bool:
    """Whether git would refuse the path, in the session's folder."""
    return re.search(_REFUSED_BY_GIT, path) is not None


class Worktrees:
    def __init__(self, image: Image) -> None:
        added = image.analysis(GitEffects).worktrees
        self._roots = {tidy_path(root, image.cwd) for root in (image.project, *added) if root}
        self._roots.discard(tidy_path(image.cwd, image.cwd))
        # Tools that make worktrees put them in the repository, or in a folder beside it that is named after it.
        name = re.escape(tidy_path(image.project, "").rpartition("/")[2])
        self._usual_root = rf"(?:(?:\.\w+/|\.)|.*/{name}[-._]+)worktrees/[^/]+"

    def place(self, path: str) -> tuple[str, str] | None:
        """The worktree, which is empty for the session's own, and the path within it. None if it is in none."""
        roots = (
            folder
            for folder in with_folders(path)[1:]
            if folder in self._roots or re.fullmatch(self._usual_root, folder)
        )
        root = next(roots, "")
        within = path.removeprefix(f"{root}/") if root else path
        return None if is_refused_by_git(within) else (root, within)
