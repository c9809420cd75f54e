"""Writing a change in git's unified format."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cdbsh.analysis.files.diffing import changes, hunks, hunks_of, split_lines
from cdbsh.analysis.files.history import FileHistory
from cdbsh.analysis.files.known_text import GAP
from cdbsh.analysis.files.patching.net_change import NetChange
from cdbsh.analysis.files.patching.patchwork import MisfitError
from cdbsh.analysis.files.touched import TouchedFile
from cdbsh.text.encoding import encode


class FilePatch(NamedTuple):
    text: str  # empty if nothing changed
    added: int  # lines
    removed: int


def patch(history: FileHistory, file: TouchedFile, change: NetChange, path: str) -> FilePatch:
    """It names the file `path`. Raises MisfitError and SealedError."""
    old, new = (_quoted(f"{side}/{path.lstrip('/')}") for side in "ab")
    lines: list[str] = []
    marks = ""
    for before, after in change.steps:
        if before == after:
            continue
        body = list(_body(history.screened(file, before.text), history.screened(file, after.text)))
        if body or before.exists != after.exists:
            lines.append(f"diff --git {old} {new}\n")
        if before.exists != after.exists:
            lines.append(f"{'new' if after.exists else 'deleted'} file mode 100644\n")
        if body:
            lines += [f"--- {old if before.exists else '/dev/null'}\n", f"+++ {new if after.exists else '/dev/null'}\n"]
        lines += body
        marks += "".join(line[0] for line in body)
    return FilePatch(text="".join(lines), added=marks.count("+"), removed=marks.count("-"))


def _body(before: str, after: str) -> Iterator[str]:
    """Each run of known lines is compared apart, so that no hunk reaches into the unknown."""
    old_runs, new_runs = (re.split(f"{GAP}\n?", text) for text in (before, after))
    if len(old_runs) != len(new_runs):
        raise MisfitError()
    old_above = new_above = 0
    for index, (old_run, new_run) in enumerate(zip(old_runs, new_runs, strict=True), 1):
        if old_run != new_run:
            old, new = split_lines(old_run), split_lines(new_run)
            # To git, a hunk that ends in a change ends the file.
            ends_file = index == len(old_runs)
            if not ends_file and old[-1:] != new[-1:]:
                raise MisfitError("the line after one of its edits was not recorded")
            found = changes(old, new) if ends_file else changes(old[:-1], new[:-1])
            yield from hunks_of(found, old, new, lines_above=(old_above, new_above))
        old_above += old_run.count("\n") + 1
        new_above += new_run.count("\n") + 1


def _quoted(path: str) -> str:
    if re.fullmatch(r"[!#-\[\]-~]+", path):
        return path
    plain = set(range(32, 127)) - set(b'"\\')
    return '"' + "".join(chr(byte) if byte in plain else f"\\{byte:03o}" for byte in encode(path)) + '"'


def edits_asked(history: FileHistory, file: TouchedFile, after: int, until: int) -> Iterator[str]:
    """The lines of each edit between two pages, for a file that cannot be rebuilt. Raises SealedError."""
    for call in file.edits:
        if not after < call <= until:
            continue
        facts = history.facts(history.image.pages[call], file)
        for fact in facts:
            yield f"@@ page {call}: {fact.verb} @@\n"
            old, new = (text and text.removesuffix("\n") + "\n" for text in (fact.old, fact.text))
            yield from (line for line in hunks(old, new) if not line.startswith("@@"))
        if not facts:
            yield f"@@ page {call}: see `x {call}` @@\n"
