"""The hunks that an agent recorded of its own edit: they show some of a file's lines, and how those changed."""

from collections.abc import Sequence
from dataclasses import replace

from cdbsh.analysis.files.diffing import split_lines
from cdbsh.analysis.files.known_text import GAP, MAX_LINES, KnownText, Listing
from cdbsh.core.pages import FileFact


def usable(hunks: Sequence[FileFact], known: KnownText) -> list[FileFact]:
    """In order, and with the carriage returns that an agent leaves out of them."""
    if not all(1 <= hunk.first_line < MAX_LINES for hunk in hunks):
        return []
    if hunks and "\r\n" in known.text and not any("\r" in hunk.old + hunk.text for hunk in hunks):
        hunks = [one._replace(old=one.old.replace("\n", "\r\n"), text=one.text.replace("\n", "\r\n")) for one in hunks]
    return sorted(hunks, key=lambda hunk: hunk.first_line)


def old_side(hunk: FileFact) -> Listing:
    """What a hunk shows of the file before the edit."""
    start, lines = hunk.first_line - 1, hunk.old.split("\n")
    if reaches_the_end(hunk):
        return Listing(start=start, lines=lines, total=start + len(lines), ended=True)
    return Listing(start=start, lines=[*lines[:-1], GAP], total=0, ended=False)


def reaches_the_end(hunk: FileFact) -> bool:
    """Only at the end of a file does no unchanged line follow the change."""
    return not hunk.old.endswith("\n") or split_lines(hunk.old)[-1:] != split_lines(hunk.text)[-1:]


def patched(content: KnownText, hunks: Sequence[FileFact]) -> KnownText | None:
    """None if a hunk's old lines are not where it says."""
    lines = split_lines(content.text)
    for hunk in reversed(hunks):
        old = split_lines(hunk.old)
        place = slice(hunk.first_line - 1, hunk.first_line - 1 + len(old))
        if lines[place] != old:
            return None
        lines[place] = split_lines(hunk.text)
    return replace(content, text="".join(lines), exists=True)
