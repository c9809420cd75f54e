"""Where an edit tool does other than its call says, or records other than it did."""

from collections.abc import Sequence

from cdbsh.analysis.files.known_text import GAP, KnownText, may_take_the_line_end
from cdbsh.analysis.steps import open_text
from cdbsh.core.pages import FileFact, Page
from cdbsh.image.safe import Image

_CLAUDE_CODE = "claude-code"
_PATCH_OPENING = "*** Begin Patch"
_TELLING_LINES = 3  # fewer may well stand twice in a file


def has_hunks_for_a_screen(image: Image) -> bool:
    """Such hunks have two spaces for each leading tab, and no carriage returns."""
    return image.agent == _CLAUDE_CODE


def as_applied(image: Image, asked: Sequence[FileFact], known: KnownText) -> list[FileFact]:
    """Claude Code deletes a line's end along with the text before it."""

    def applied(fact: FileFact) -> FileFact:
        return fact._replace(old=f"{fact.old}\n") if may_take_the_line_end(known.text, fact.old, fact.text) else fact

    return list(map(applied, asked) if image.agent == _CLAUDE_CODE else asked)


def is_patch(image: Image, call: Page) -> bool:
    """Whether it uses `apply_patch`, which "adds" a file even if there is one, and takes the first lines that match."""
    return call.action == "edit" and _PATCH_OPENING in (open_text(image, call) or "")


def unsure_of_patch(asked: Sequence[FileFact], made: KnownText) -> str:
    """What `apply_patch` may have done other than these edits, if anything."""
    if not made.whole and any(fact.old.count("\n") < _TELLING_LINES for fact in asked):
        return "ends a patch, which may have matched lines that were never shown"
    # It gives a file its last newline, and drops a blank last line.
    if made.ended and not made.text.endswith(GAP) and (made.text[-1:] != "\n" or made.text[-2:] == "\n\n"):
        return "ends a patch, which may have changed how the file ends"
    return ""
