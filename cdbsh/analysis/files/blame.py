"""Which edit wrote each line of a file."""

from contextlib import suppress

from cdbsh.analysis.files.diffing import changes, split_lines
from cdbsh.analysis.files.history import FileHistory, FileVersion
from cdbsh.analysis.files.touched import TouchedFile
from cdbsh.core.errors import SealedError


def authors(history: FileHistory, file: TouchedFile, target: FileVersion) -> list[int | None]:
    """For each line of a version, the call that wrote it. None if no recorded edit did."""
    lines: list[str] = []
    owners: list[int | None] = []
    unplaced: dict[str, int] = {}  # lines that were written while the file was not known exactly
    was_exact = False
    for version in history.versions(file):
        is_exact = version.certainty == "exact"
        is_target = (version.page, version.content) == (target.page, target.content)
        if version.edit is not None and not (was_exact and is_exact):
            unplaced |= dict.fromkeys(_lines_added(history, file, version.edit), version.edit)
        if is_exact or is_target:
            author = version.edit if was_exact else None
            current, carried, position = split_lines(version.content.text), [], 0
            for change in changes(lines, current):
                added = current[change.new_start : change.new_end]
                carried += owners[position : change.old_start]
                carried += [unplaced.get(line.removesuffix("\n")) if author is None else author for line in added]
                position = change.old_end
            lines, owners, unplaced = current, carried + owners[position:], {}
        if is_target:
            break
        was_exact = is_exact
    return owners


def _lines_added(history: FileHistory, file: TouchedFile, call: int) -> set[str]:
    added: set[str] = set()
    with suppress(SealedError):
        for fact in history.facts(history.image.pages[call], file):
            lines = set(fact.text.split("\n")) - set(fact.old.split("\n"))
            # A blank line or a lone bracket could have come from anywhere.
            added |= lines if fact.verb == "write" else {line for line in lines if any(map(str.isalnum, line))}
    return added
