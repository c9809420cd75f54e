"""What a session holds, from the page table alone."""

from typing import NamedTuple

from cdbsh.analysis.context.window import is_full
from cdbsh.analysis.files.touched import changed_files
from cdbsh.image.safe import Image
from cdbsh.text.wording import counted


class Highlight(NamedTuple):
    text: str
    command: str


def highlights(image: Image) -> list[Highlight]:
    """Pages nothing in."""
    compactions = sum(map(is_full, image.compactions))
    changed, subagents = len(changed_files(image)), len(image.threads)
    candidates = (
        (changed, f"{counted(changed, 'file')} changed", "files"),
        (compactions, counted(compactions, "compaction"), "lost"),
        (subagents, counted(subagents, "subagent"), "info threads"),
    )
    return [Highlight(text, command) for count, text, command in candidates if count]
