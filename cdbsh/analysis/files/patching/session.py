"""The patch of one file or of the whole session, with all that keeps it from being exact."""

from dataclasses import dataclass, field
from typing import NamedTuple

from cdbsh.analysis.files.history import FileHistory
from cdbsh.analysis.files.patching.net_change import MASKED, net_change
from cdbsh.analysis.files.patching.patchwork import MisfitError
from cdbsh.analysis.files.patching.unified import patch
from cdbsh.analysis.files.patching.worktrees import Worktrees, is_refused_by_git
from cdbsh.analysis.files.touched import TouchedFile, paths_of
from cdbsh.core.errors import SealedError
from cdbsh.core.verdict import has_mask
from cdbsh.image.safe import Image


class Caveat(NamedTuple):
    path: str
    reason: str


class PatchedFile(NamedTuple):
    path: str  # as the patch names it
    added: int  # lines
    removed: int
    worktree: str  # empty for the session's own folder


@dataclass
class PatchSet:
    parts: list[str] = field(default_factory=list)
    files: list[PatchedFile] = field(default_factory=list)
    left_out: list[Caveat] = field(default_factory=list)
    assumed: list[Caveat] = field(default_factory=list)  # in the patch, although the record does not confirm all of it
    changed_later: list[Caveat] = field(default_factory=list)
    not_only_edits: list[Caveat] = field(default_factory=list)  # its patch also has what something else changed
    suspects: list[int] = field(default_factory=list)  # the calls that may have changed other files

    @property
    def exact(self) -> bool:
        return not (self.left_out or self.assumed or self.changed_later or self.suspects)

    def add(
        self,
        history: FileHistory,
        file: TouchedFile,
        place: tuple[str, str],
        first: int | None = None,
        last: int | None = None,
    ) -> None:
        """Raises SealedError."""
        worktree, path = place
        try:
            change = net_change(history, file, first, last)
            made = patch(history, file, change, path)
        except MisfitError as misfit:
            self.left_out.append(Caveat(file.path, str(misfit)))
            return
        if made.text:
            self.parts.append(made.text)
            self.files.append(PatchedFile(path=path, added=made.added, removed=made.removed, worktree=worktree))
        if assumed := MASKED if has_mask(made.text) else change.assumed:
            self.assumed.append(Caveat(path, assumed))
        if made.text and change.found_changed_at is not None:
            reason = f"by page {change.found_changed_at} a command, a tool or a person had changed it too"
            self.not_only_edits.append(Caveat(path, reason))
        if change.later:
            self.changed_later.append(Caveat(path, change.later.text))


def file_patch(history: FileHistory, file: TouchedFile, first: int | None, last: int | None) -> PatchSet:
    """Raises SealedError."""
    found = PatchSet()
    found.add(history, file, history.image.analysis(Worktrees).place(file.path) or ("", file.path), first, last)
    return found


def session_patch(history: FileHistory) -> PatchSet:
    image = history.image
    worktrees = image.analysis(Worktrees)
    found = PatchSet(suspects=history.side_effects.suspects)
    places = {file.path: worktrees.place(file.path) for file in history.changed}
    # One patch can change a path only once. The session's own folder has the first claim to it.
    claims = {place[1]: place for place in sorted(filter(None, places.values()), reverse=True)}
    for file in history.changed:
        place = places[file.path]
        if place and claims[place[1]] != place and not is_refused_by_git(file.path):
            place = claims[file.path] = "", file.path  # that worktree lies within the folder
        if place is None:
            found.left_out.append(Caveat(file.path, "it is outside the folder"))
        elif claims[place[1]] != place:
            found.left_out.append(Caveat(file.path, "another worktree's copy of it is in the patch"))
        else:
            try:
                found.add(history, file, place)
            except SealedError:
                found.left_out.append(Caveat(file.path, "it is sealed"))
    sealed = (image.pages[number] for number in sorted(image.withheld))
    edits = (page for page in sealed if (page.kind, page.action) == ("call", "edit"))
    found.left_out += [Caveat(f"the edit at page {page.number}", "it is sealed") for page in edits]
    found.left_out += _never_answered(image, {file.path for file in history.changed})
    return found


def _never_answered(image: Image, changed: set[str]) -> list[Caveat]:
    """The other files that a call set out to edit. Some agents record no results, and a session can break off."""
    calls = (page for page in image.pages if page.action == "edit" and page.paths and page.partner is None)
    asked = {path: call.number for call in calls for path in paths_of(image, call) if path not in changed}
    return [Caveat(path, f"its edit has no recorded result; `x {call}` shows it") for path, call in asked.items()]
