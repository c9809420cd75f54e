"""Turning each version of a file into what a patchwork takes."""

from collections.abc import Iterator, Sequence

from cdbsh.analysis.files.diffing import CONTEXT, changes, split_lines
from cdbsh.analysis.files.known_text import ABSENT, GAP, KnownText
from cdbsh.analysis.files.patching.patchwork import MisfitError, Patchwork
from cdbsh.analysis.files.recorded_hunks import reaches_the_end
from cdbsh.analysis.files.versions import FileVersion
from cdbsh.core.pages import FileFact

Sides = tuple[KnownText, KnownText]  # before and after; the same lines are unknown in both


class Stitcher:
    """Feeds a patchwork with each version in turn, as if nothing unrecorded came between them."""

    def __init__(self, start: FileVersion, *, was_read: bool) -> None:
        self.assumed = ""
        self._patchwork = Patchwork()
        self._loose: list[Sides] = []  # edits of lines that nothing else showed
        self._existed = self._exists = start.content.exists
        self._is_unseen = start.content.text == GAP and not was_read
        if start.certainty != "unknown":
            self._patchwork.start_from(start.content)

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
        elif not version.content.exists and not version.doubt:
            self._patchwork.overwrite("")
        elif version.hunks:
            if version.may_hide_tabs:
                self.assumed = "the spaces that indent its hunks may stand for tabs"
            for hunk in reversed(version.hunks):
                self._add_hunk(hunk, hunk.first_line - 1, at_end=reaches_the_end(hunk))
        elif not version.asked or any(fact.verb == "move" for fact in version.asked):
            raise MisfitError(f"what page {version.edit} did to it cannot be replayed")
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
            raise MisfitError()
        self.assumed = "the line numbers of some hunks were not recorded, so git must find them by their context"
        above, below = f"{GAP}\n" * max(start or 0, 1), "" if at_end else GAP
        old, new = (KnownText(above + text + below, ended=at_end) for text in (hunk.old, hunk.text))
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
