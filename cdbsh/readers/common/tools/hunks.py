"""The hunks of a diff that an agent recorded of its own edit, as facts."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from cdbsh.core.pages import FileFact
from cdbsh.readers.common.content import count

_HEADER = r"(?m)^@@ -(\d+)(?:,(\d+))? \+\d+(?:,\d+)? @@.*\n"


def from_structured_patch(path: str, hunks: Iterable[Mapping[str, Any]]) -> tuple[FileFact, ...]:
    """From what the npm package `diff` calls a structured patch."""
    return tuple(_hunk(path, count(hunk["oldStart"]), hunk["lines"]) for hunk in hunks)


def from_unified_diff(path: str, diff: str) -> tuple[FileFact, ...]:
    """From the unified diff of one file."""
    _, *parts = re.split(_HEADER, diff)
    return tuple(
        # A hunk with no old lines is numbered by the line before it.
        _hunk(path, count(start) + (1 if length == "0" else 0), body.removesuffix("\n").split("\n"))
        for start, length, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True)
    )


def _hunk(path: str, first_line: int, lines: Iterable[str]) -> FileFact:
    old: list[str] = []
    new: list[str] = []
    sides: tuple[list[str], ...] = ()
    for line in lines:
        if line.startswith("\\"):  # "\ No newline at end of file", said of the line before
            for side in sides:
                side[-1] = side[-1].removesuffix("\n")
            continue
        sides = {"-": (old,), "+": (new,), " ": (old, new), "": (old, new)}.get(line[:1], ())
        for side in sides:
            side.append(line[1:] + "\n")
    return FileFact(path, "hunk", text="".join(new), old="".join(old), first_line=max(first_line, 1))
