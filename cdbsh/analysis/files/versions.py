"""A file at one step, and how a look at it or an edit of it makes the next."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from cdbsh.analysis.files.effects.timeline import Doubt
from cdbsh.analysis.files.known_text import ABSENT, GAP, KnownText, Listing, edited, merged
from cdbsh.analysis.files.recorded_hunks import patched
from cdbsh.analysis.files.touched import TouchedFile
from cdbsh.core.errors import SealedError
from cdbsh.core.pages import FileFact

Certainty = Literal["exact", "partial", "unknown"]


@dataclass(frozen=True)
class FileVersion:
    page: int  # it holds from just after this page
    content: KnownText  # if there is a doubt, the last content that was known
    doubt: Doubt | None = None
    edit: int | None = None  # the call that made it
    asked: Sequence[FileFact] = ()  # what that call asked for
    hunks: Sequence[FileFact] = ()  # what its result recorded
    may_hide_tabs: bool = False  # of those hunks
    # The page of a read that found the file changed since the last edit, although no call in between explains that.
    # It is the sign of a formatter that runs as a hook.
    reformatted_at: int | None = None

    @property
    def certainty(self) -> Certainty:
        if self.doubt or self.content.text == GAP:
            return "unknown"
        return "exact" if self.content.whole else "partial"


NEVER_SEEN = FileVersion(page=-1, content=KnownText())


def seen_whole(version: FileVersion, text: str) -> tuple[KnownText, bool]:
    """The content after a copy of the file was recorded, and whether that agrees with what was last known."""
    known = version.content
    if known.whole and known.text == text:
        return known, True
    return KnownText(text, ended=True) if text else ABSENT, not known.whole


def seen_in_part(version: FileVersion, listings: Sequence[Listing]) -> tuple[KnownText, bool]:
    """Likewise after some of its lines were shown. If it is in doubt, only those lines are known."""
    combined = _filled(version.content, listings)
    content = combined if combined and not version.doubt else _filled(KnownText(), listings)
    return content or KnownText(), combined is not None


def _filled(content: KnownText, listings: Sequence[Listing]) -> KnownText | None:
    for shown in listings:
        if (more := merged(content, shown)) is None:
            return None
        content = more
    return content


def replayed(version: FileVersion, asked: Sequence[FileFact]) -> tuple[KnownText, Doubt | None] | None:
    """The content and the doubt after these changes. None if they cannot be replayed."""
    content, doubt = version.content, version.doubt
    start = max((index for index, change in enumerate(asked) if change.verb in ("write", "delete")), default=0)
    for change in asked[start:]:
        if (after := edited(content, change)) is None:
            return None
        content, doubt = after, doubt if change.verb == "edit" else None
    return (content, doubt) if asked else None


def after_edit(
    version: FileVersion,
    *,
    call: int,
    end: int,
    asked: Sequence[FileFact],
    hunks: Sequence[FileFact],
    trusts_hunks: bool,
) -> FileVersion:
    """Hunks that are trusted outrank what was asked for, since a tool may match loosely."""
    outcome = replayed(version, asked)
    goes_by_hunks = outcome is None or (trusts_hunks and all(fact.verb == "edit" for fact in asked))
    if goes_by_hunks and hunks and (content := patched(version.content, hunks)):
        outcome = content, version.doubt
    made = FileVersion(page=end, content=version.content, edit=call, asked=asked, hunks=hunks)
    if outcome is None:
        return replace(made, doubt=version.doubt or Doubt(call, "edited it in a way that cannot be replayed"))
    return replace(made, content=outcome[0], doubt=outcome[1])


def refuse_if_sealed(file: TouchedFile, *versions: FileVersion) -> None:
    """For an answer that would be the content of these versions."""
    for doubt in (version.doubt for version in versions):
        if doubt and doubt.sealed:
            raise SealedError(f"what page {doubt.page} recorded of {file.name} is sealed; `audit` says more")
