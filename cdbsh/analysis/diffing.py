"""Comparing texts line by line."""

from collections.abc import Iterator


def hunks(old: str, new: str, context: int = 3) -> Iterator[str]:
    """The body of a unified diff: each line with its end."""
    from difflib import unified_diff

    for line in list(unified_diff(old.splitlines(True), new.splitlines(True), n=context))[2:]:
        yield line if line.endswith("\n") else line + "\n"
