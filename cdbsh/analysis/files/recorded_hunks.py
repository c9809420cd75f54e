"""The hunks that an agent recorded of its own edit: they show some of a file's lines, and how those changed."""

import re
from collections.abc import Sequence
from dataclasses import replace

from cdbsh.analysis.files.diffing import split_lines
from cdbsh.analysis.files.known_text import GAP, MAX_LINES, KnownText, Listing
from cdbsh.core.pages import FileFact

_INDENTED_WITH_TABS = (".go", "go.mod", "Makefile", ".mk")


def hunks_among(recorded: Sequence[FileFact]) -> list[FileFact]:
    """In the order of their lines."""
    hunks = sorted((fact for fact in recorded if fact.verb == "hunk"), key=lambda hunk: hunk.first_line)
    return hunks if all(1 <= hunk.first_line < MAX_LINES for hunk in hunks) else []


def restored(hunks: list[FileFact], asked: Sequence[FileFact], known: KnownText) -> list[FileFact]:
    """Hunks that were made for a screen, with their tabs and carriage returns put back."""
    if not hunks:
        return []
    shown = "".join(hunk.old + hunk.text for hunk in hunks)
    true_text = _true_text(asked, known)
    uses_tabs = "\n\t" in true_text or any(hunk.path.endswith(_INDENTED_WITH_TABS) for hunk in hunks)
    if uses_tabs and "\n\t" not in f"\n{shown}" and "\n  " in f"\n{shown}":
        hunks = _with_tabs(hunks, true_text)
    if "\r\n" in known.text and "\r" not in shown:
        hunks = [one._replace(old=one.old.replace("\n", "\r\n"), text=one.text.replace("\n", "\r\n")) for one in hunks]
    return hunks


def without_guesses(hunks: list[FileFact], asked: Sequence[FileFact], known: KnownText) -> list[FileFact]:
    """Restored hunks, less the lines whose indentation is a guess: nothing shows the file's, or it has both kinds."""
    true_text = _true_text(asked, known) if hunks else ""
    has_tabs, has_spaces = "\n\t" in true_text, "\n  " in true_text
    if has_tabs != has_spaces:
        return hunks
    true_lines = set(true_text.split("\n"))
    guessed = r"(?m)^(?:  |\t).*" if has_tabs else r"(?m)^  .*"

    def hidden(text: str) -> str:
        return re.sub(guessed, lambda line: line[0] if line[0] in true_lines else GAP, text)

    return [hunk._replace(old=hidden(hunk.old), text=hidden(hunk.text)) for hunk in hunks]


def _true_text(asked: Sequence[FileFact], known: KnownText) -> str:
    return "\n".join(["", known.text, *(text for fact in asked for text in (fact.old, fact.text))])


def _with_tabs(hunks: Sequence[FileFact], true_text: str) -> list[FileFact]:
    """Each line as it was seen elsewhere, or else indented as most lines are."""
    indented = re.findall(r"(?m)^[ \t][^\r\n]*", true_text)
    true_lines: dict[str, str] = {
        "  " * (len(line) - len(line.lstrip("\t"))) + line.lstrip("\t"): line for line in indented
    }
    mostly_spaces = 2 * true_text.count("\n\t") < true_text.count("\n  ")
    guess_tabs = hunks[0].path.endswith(_INDENTED_WITH_TABS) or not mostly_spaces

    def true_line(match: re.Match[str]) -> str:
        guess: str = "\t" * (len(match[1]) // 2) + match[2] if guess_tabs else match[0]
        return true_lines.get(match[0], guess)

    def mended(text: str) -> str:
        return re.sub(r"(?m)^((?:  )+)([^\r\n]*)", true_line, text)

    return [hunk._replace(old=mended(hunk.old), text=mended(hunk.text)) for hunk in hunks]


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
