"""What a file's edits add up to."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from cdbsh.analysis.files.effects.git import Revert
from cdbsh.analysis.files.effects.timeline import Doubt
from cdbsh.analysis.files.habits import is_patch
from cdbsh.analysis.files.history import FileHistory
from cdbsh.analysis.files.patching.stitching import Sides, Stitcher
from cdbsh.analysis.files.touched import TouchedFile
from cdbsh.analysis.files.versions import NEVER_SEEN, FileVersion, refuse_if_sealed
from cdbsh.core.verdict import has_mask

MASKED = "a credential in it is masked"


class NetChange(NamedTuple):
    steps: list[Sides]  # to apply in turn. There are several if the place of some edits is not known
    assumed: str = ""  # what the record does not confirm, if the file was not known exactly at both ends
    later: Doubt | None = None  # what may have changed the file again
    found_changed_at: int | None = None  # where it first showed a change that no recorded edit made, which is included


def net_change(history: FileHistory, file: TouchedFile, first: int | None = None, last: int | None = None) -> NetChange:
    """From just after one page to just after another. Raises MisfitError and SealedError.

    By default, from just before the first edit to just after the last, or to a later look at the whole file.
    """
    versions = _between(history, file, first, last)
    until = len(history.image.pages) if last is None else last
    reverts = [revert for revert in history.git.reverts(file.path) if versions[0].page < revert.page <= until]
    end = max(
        (index for index, one in enumerate(versions) if one.edit is not None or one.certainty == "exact"), default=0
    )
    before, after = versions[0], versions[end]
    later = next((version.doubt for version in versions[end + 1 :] if version.doubt), None)
    later = later or _suspect(history, file, after.page, until + 1)
    masked = MASKED if any(map(_edits_a_mask, versions[1:])) else ""
    unsure_start = _named_before(history, file, before) if first is None else ""
    reverted_since = any(revert.page > after.page and revert.back_to < after.page for revert in reverts)
    if before.certainty == after.certainty == "exact" and not (reverted_since and before.content.exists):
        steps = [(before.content, after.content)]
        return NetChange(
            steps=steps,
            assumed=masked or unsure_start,
            later=later,
            found_changed_at=_first_changed_otherwise(versions),
        )
    refuse_if_sealed(file, *versions[: end + 1])
    kept, undone = _without_reverted(versions[: end + 1], reverts)
    stitcher = Stitcher(kept[0], was_read=min(file.reads, default=until) < min(file.edits, default=0))
    for previous, version in pairwise(kept):
        stitcher.add(previous, version)
    assumed = undone or masked or stitcher.assumed or unsure_start or _unconfirmed(history, file, kept, first)
    return NetChange(
        steps=stitcher.steps(),
        assumed=assumed,
        later=None if undone else later,
        found_changed_at=_first_changed_otherwise(kept),
    )


def _unconfirmed(history: FileHistory, file: TouchedFile, versions: list[FileVersion], first: int | None) -> str:
    """What stitching these versions together takes on trust."""
    edits = [version for version in versions[1:] if version.edit is not None]
    since = first if first is not None else edits[0].page if edits else versions[-1].page
    doubts = (one.doubt for one in versions[1:] if one.doubt and one.doubt.page != one.edit)
    # Once a file is unknown, further suspects make no new versions.
    if doubt := next(doubts, None) or _suspect(history, file, since, versions[-1].page):
        return doubt.text
    for version in edits:
        if version.edit is not None and version.certainty != "exact" and not version.hunks:
            call = history.image.pages[version.edit]
            if any(fact.everywhere for fact in version.asked) or is_patch(history.image, call):
                return f"page {call.number} is taken to have changed no line that was never shown"
    return ""


def _suspect(history: FileHistory, file: TouchedFile, after: int, before: int) -> Doubt | None:
    found = history.side_effects.first(file.path, after, before)
    return found[1] if found else None


def _named_before(history: FileHistory, file: TouchedFile, start: FileVersion) -> str:
    """A command such as `cp` may have made or changed the file before anything showed it."""
    doubt = history.side_effects.first_to_name(file.path)
    known_from = start.page if start.certainty == "exact" else min(file.edits, default=0)
    return f"{doubt.text} before it was seen" if doubt and doubt.page <= known_from else ""


def _between(history: FileHistory, file: TouchedFile, first: int | None, last: int | None) -> list[FileVersion]:
    """The version at the start, and those that follow it."""
    keeps_all = bool(history.git.reverts(file.path))
    versions = [NEVER_SEEN if first is None else history.at(file, first)[0]]
    for version in history.versions(file):
        if last is not None and version.page > last:
            break
        if first is None and len(versions) == 1 and not _starts_the_change(file, versions[0], version):
            versions = [version]
        elif first is None or version.page > first:
            # Between two exact versions a third adds nothing, and each is a whole copy of the file.
            are_exact = all(one.certainty == "exact" for one in (*versions[-2:], version))
            if are_exact and len(versions) > 2 and not keeps_all and not _edits_a_mask(versions[-1]):
                versions.pop()
            versions.append(version)
    return versions


def _starts_the_change(file: TouchedFile, previous: FileVersion, version: FileVersion) -> bool:
    """An edit does, and so does a command that names a known file, such as `sed -i`."""
    is_named = version.doubt is not None and version.doubt.named == file.name
    return version.edit is not None or (is_named and previous.certainty == "exact")


def _first_changed_otherwise(versions: list[FileVersion]) -> int | None:
    """The page at which the file was first found to differ from what its edits had made of it."""
    for previous, version in pairwise(versions):
        is_look = version.edit is None and version.certainty == "exact"
        if is_look and previous.content.whole and previous.content.text != version.content.text:
            return version.page
    return None


def _edits_a_mask(version: FileVersion) -> bool:
    """Two credentials have the same mask, so a change from one to the other would not show."""
    return any(has_mask(fact.old + fact.text) for fact in version.asked)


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
