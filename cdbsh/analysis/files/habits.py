"""Where an edit tool does other than its call says, or records other than it did."""

from collections.abc import Sequence

from cdbsh.analysis.files.known_text import GAP, KnownText, may_take_the_line_end
from cdbsh.analysis.steps import open_text
from cdbsh.core.pages import FileFact, Page
from cdbsh.image.safe import Image

_CLAUDE_CODE = "claude-code"
_PATCH_OPENING = "*** Begin Patch"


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


def has_an_odd_end(content: KnownText) -> bool:
    """`apply_patch` gives a file its last newline, and drops a blank last line."""
    return (
        content.ended and not content.text.endswith(GAP) and (content.text[-1:] != "\n" or content.text[-2:] == "\n\n")
    )
