"""What is most worth a look in a session, from the page table alone."""

from typing import NamedTuple

from cdbsh.analysis.context.window import is_full
from cdbsh.analysis.files.touched import changed_files
from cdbsh.analysis.findings.loops import repeats
from cdbsh.image.safe import Image
from cdbsh.text.wording import counted

MOST = 3
SHORTEST_LOOP = 3


class Highlight(NamedTuple):
    text: str
    command: str


def highlights(image: Image) -> list[Highlight]:
    """The gravest first. Pages nothing in."""
    errors = sum(page.error for page in image.pages)
    compactions = sum(map(is_full, image.compactions))
    longest = max((len(loop.pages) for loop in repeats(image)), default=0)
    changed, subagents = len(changed_files(image)), len(image.threads)
    candidates = (
        (len(image.sealed), f"{counted(len(image.sealed), 'page')} sealed", "audit"),
        (errors, counted(errors, "error"), "errors"),
        (compactions, counted(compactions, "compaction"), "lost"),
        (longest >= SHORTEST_LOOP, f"one call got the same answer {longest} times", "loops"),
        (changed, f"{counted(changed, 'file')} changed", "files"),
        (subagents, counted(subagents, "subagent"), "info threads"),
    )
    return [Highlight(text, command) for applies, text, command in candidates if applies][:MOST]
