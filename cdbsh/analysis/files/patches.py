"""A file's change between two steps, as a patch that `git apply` takes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from cdbsh.analysis.files.diffing import hunks
from cdbsh.analysis.files.history import FileHistory, FileVersion
from cdbsh.analysis.files.known_text import KnownText
from cdbsh.analysis.files.side_effects import Doubt
from cdbsh.analysis.files.touched import TouchedFile
from cdbsh.text.encoding import encode

_OUTSIDE = r"(?i)^(/|~|[a-z]:|\.\./)|(^|/)\.git/"


@dataclass(frozen=True)
class Ends:
    """The two ends of a change."""

    before: FileVersion
    after: FileVersion
    later: Doubt | None = None  # what may have changed the file again


def edited_ends(history: FileHistory, file: TouchedFile) -> Ends:
    """From just before the first edit to just after the last, or to a later look at the whole file."""
    before = after = later = None
    previous = FileVersion(-1, KnownText())
    for version in history.versions(file):
        if version.edit is not None:
            before = before or previous
        if version.edit is not None or version.certainty == "exact":
            after, later = version, None
        later, previous = later or version.doubt, version
    return Ends(before or after or previous, after or previous, later)


def shortfall(ends: Ends) -> str:
    """Why no exact patch can be made. Empty if one can."""
    for side, version in (("after", ends.after), ("before", ends.before)):
        if version.doubt:
            return f"page {version.doubt.page} {version.doubt.reason}"
        if version.certainty == "partial":
            return f"only part of it was recorded {side} the change"
        if version.certainty == "unknown":
            return f"it was not recorded {side} the change"
    return ""


def is_outside(path: str) -> bool:
    """Whether git would refuse the path, in the session's folder."""
    return re.search(_OUTSIDE, path) is not None


def patch(history: FileHistory, file: TouchedFile, ends: Ends) -> str:
    """Empty if nothing changed. Raises SealedError."""
    before, after = ends.before.content, ends.after.content
    if before == after:
        return ""
    old, new = (_quoted(f"{side}/{file.path.lstrip('/')}") for side in "ab")
    lines = [f"diff --git {old} {new}\n"]
    if before.exists != after.exists:
        lines.append(f"{'new' if after.exists else 'deleted'} file mode 100644\n")
    if body := list(hunks(history.screened(file, before.text), history.screened(file, after.text))):
        lines += [f"--- {old if before.exists else '/dev/null'}\n", f"+++ {new if after.exists else '/dev/null'}\n"]
    return "".join(lines + body)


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
