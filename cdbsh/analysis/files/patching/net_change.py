"""What a file's edits add up to."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from cdbsh.analysis.files.diffing import CONTEXT, changes, split_lines
from cdbsh.analysis.files.effects.git import Revert
from cdbsh.analysis.files.effects.timeline import Doubt
from cdbsh.analysis.files.history import FileHistory
from cdbsh.analysis.files.known_text import ABSENT, GAP, KnownText
from cdbsh.analysis.files.patching.patchwork import MisfitError, Patchwork
from cdbsh.analysis.files.recorded_hunks import reaches_the_end
from cdbsh.analysis.files.touched import TouchedFile
from cdbsh.analysis.files.versions import NEVER_SEEN, FileVersion, refuse_if_sealed
from cdbsh.core.pages import FileFact
from cdbsh.core.verdict import has_mask

MASKED = "a credential in it is masked"

Sides = tuple[KnownText, KnownText]  # before and after; the same lines are unknown in both


class NetChange(NamedTuple):
    steps: list[Sides]  # to apply in turn. There are several if the place of some edits is not known
    assumed: str = ""  # what the record does not confirm, if the file was not known exactly at both ends
    later: Doubt | None = None  # what may have changed the file again


def net_change(history: FileHistory, file: TouchedFile, first: int | None = None, last: int | None = None) -> NetChange:
    """From just after one page to just after another. Raises MisfitError and SealedError.

    By default, from just before the first edit to just after the last, or to a later look at the whole file.
    """
    versions = _between(history, file, first, last)
    reverts = [one for one in history.git.reverts(file.path) if versions[0].page < one.page <= (last or one.page)]
    end = max(
        (index for index, one in enumerate(versions) if one.edit is not None or one.certainty == "exact"), default=0
    )
    later = next((version.doubt for version in versions[end + 1 :] if version.doubt), None)
    before, after = versions[0], versions[end]
    # Two credentials have the same mask, so a change from one to the other would not show.
    masked = MASKED if any(has_mask(fact.old + fact.text) for one in versions[1:] for fact in one.asked) else ""
    reverted_since = any(revert.page > after.page and revert.back_to < after.page for revert in reverts)
    if before.certainty == after.certainty == "exact" and not (reverted_since and before.content.exists):
        return NetChange(steps=[(before.content, after.content)], assumed=masked, later=later)
    refuse_if_sealed(file, *versions[: end + 1])
    kept, undone = _without_reverted(versions[: end + 1], reverts)
    builder = _Builder(kept[0])
    for previous, version in pairwise(kept):
        builder.add(previous, version)
    doubts = [version.doubt for version in kept[1:] if version.doubt and version.doubt.page != version.edit]
    assumed = undone or masked or builder.assumed or (doubts[0].text if doubts else "")
    return NetChange(steps=builder.steps(), assumed=assumed, later=None if undone else later)


def _between(history: FileHistory, file: TouchedFile, first: int | None, last: int | None) -> list[FileVersion]:
    """The version at the start, and those that follow it."""
    versions = [NEVER_SEEN if first is None else history.at(file, first)[0]]
    for version in history.versions(file):
        if last is not None and version.page > last:
            break
        if first is None and version.edit is None and len(versions) == 1:
            versions = [version]
        elif first is None or version.page > first:
            versions.append(version)
    return versions


def _without_reverted(versions: list[FileVersion], reverts: Sequence[Revert]) -> tuple[list[FileVersion], str]:
    """Git takes a file back to where it was last staged or committed. It leaves alone a new file that was neither."""
    kept, undone, waiting = [versions[0]], "", list(reversed(reverts))
    for version in [*versions[1:], None]:
        while waiting and (version is None or waiting[-1].page < version.page):
            revert = waiting.pop()
            is_tracked = versions[0].content.exists or (len(kept) > 1 and kept[1].page < revert.back_to)
            while is_tracked and len(kept) > 1 and kept[-1].page > revert.back_to:
                if kept.pop().edit is not None:
                    undone = f"page {revert.page} reverted it with git, so the edits before that are left out"
        if version is not None:
            kept.append(version)
    return kept, undone


class _Builder:
    """Feeds a patchwork with each version in turn, as if nothing unrecorded came between them."""

    def __init__(self, start: FileVersion) -> None:
        self.assumed = ""
        self._patchwork = Patchwork()
        self._loose: list[Sides] = []  # edits of lines that nothing else showed
        self._existed = self._exists = start.content.exists
        self._is_unseen = start.content.text == GAP
        if start.certainty == "exact":
            self._patchwork.see_whole(start.content.text)

    def steps(self) -> list[Sides]:
        before, after = self._patchwork.sides()
        return [*self._loose, (before if self._existed else ABSENT, after if self._exists else ABSENT)]

    def add(self, previous: FileVersion, version: FileVersion) -> None:
        if version.edit is not None:
            self._add_edit(previous, version)
            self._is_unseen = False
        if version.certainty == "exact":
            self._exists = version.content.exists
            self._patchwork.see_whole(version.content.text)

    def _add_edit(self, previous: FileVersion, version: FileVersion) -> None:
        if previous.certainty == version.certainty == "exact" and self._patchwork.ended:
            self._patchwork.overwrite(version.content.text)
        elif version.hunks:
            for hunk in reversed(version.hunks):
                self._add_hunk(hunk, hunk.first_line - 1, at_end=reaches_the_end(hunk))
        elif not version.asked or any(fact.verb == "move" for fact in version.asked):
            raise MisfitError(f"what page {version.edit} did to it was not recorded")
        elif version.certainty == "partial":
            self._add_difference(previous.content, version.content)
        elif not self._add_asked(version.asked):
            self._add_unplaced(previous, version)

    def _add_asked(self, asked: Sequence[FileFact]) -> bool:
        """False, with nothing done, unless the patchwork has all the lines that they change."""
        lines = list(self._patchwork.lines)
        for fact in asked:
            if fact.verb == "edit":
                if not self._patchwork.replace_text(fact.old, fact.text, fact.everywhere):
                    self._patchwork.lines = lines
                    return False
                continue
            if fact.verb == "write" and self._is_unseen:
                self._existed, self.assumed = False, "it is taken to be new, since nothing showed it before"
                self._patchwork.see_whole("")
            self._patchwork.overwrite(fact.text if fact.verb == "write" else "")
            self._exists, self._is_unseen = fact.verb == "write", False
        return True

    def _add_unplaced(self, previous: FileVersion, version: FileVersion) -> None:
        if version.content != previous.content:  # it was replayed on lines that may be out of date
            self._add_difference(previous.content, version.content)
            return
        for fact in version.asked:
            if not self._patchwork.replace_text(fact.old, fact.text, fact.everywhere):
                if fact.everywhere or not fact.old.endswith("\n") or not fact.text.endswith("\n"):
                    raise MisfitError(f"the lines around the edit at page {version.edit} were not recorded")
                self._add_hunk(fact, None)

    def _add_difference(self, before: KnownText, after: KnownText) -> None:
        for hunk, at_end in reversed(list(_hunks_between(before, after))):
            self._add_hunk(hunk, hunk.first_line - 1, at_end=at_end)

    def _add_hunk(self, hunk: FileFact, start: int | None, *, at_end: bool = False) -> None:
        if self._patchwork.replace_lines(split_lines(hunk.old), split_lines(hunk.text), start, at_end=at_end):
            return
        if self._patchwork.ended and GAP not in "".join(self._patchwork.lines):
            raise MisfitError("what was recorded of it does not fit together")
        self.assumed = "the line numbers of some hunks were not recorded, so git must find them by their context"
        around = KnownText(f"{GAP}\n" * max(start or 0, 1) + "{}" + ("" if at_end else GAP), ended=at_end)
        old, new = (replace(around, text=around.text.format(text)) for text in (hunk.old, hunk.text))
        self._loose.append((old, new))


def _hunks_between(before: KnownText, after: KnownText) -> Iterator[tuple[FileFact, bool]]:
    """For each run of known lines that changed, the changes with their context, and whether the file ends there."""
    old_runs, new_runs = (f"{text}\n" if not before.ended else text for text in (before.text, after.text))
    pairs = list(zip(old_runs.split(f"{GAP}\n"), new_runs.split(f"{GAP}\n"), strict=False))
    above = 0
    for index, (old_run, new_run) in enumerate(pairs):
        if old_run != new_run:
            old, new = split_lines(old_run), split_lines(new_run)
            found = list(changes(old, new))
            start = max(found[0].old_start - CONTEXT, 0)
            old_text, new_text = old[start : found[-1].old_end + CONTEXT], new[start : found[-1].new_end + CONTEXT]
            hunk = FileFact("", "hunk", old="".join(old_text), text="".join(new_text), first_line=above + start + 1)
            yield hunk, before.ended and index == len(pairs) - 1 and start + len(old_text) == len(old)
        above += old_run.count("\n") + 1
