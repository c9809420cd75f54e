"""Which edit wrote each line of a file."""

from collections import Counter
from collections.abc import Iterator, Mapping

from cdbsh.analysis.files.diffing import Change, changes, differing_part, is_telling
from cdbsh.analysis.files.history import FileHistory
from cdbsh.analysis.files.moves import MOST_MOVES
from cdbsh.analysis.files.touched import TouchedFile
from cdbsh.analysis.files.versions import FileVersion
from cdbsh.analysis.steps import step_end


def authors(history: FileHistory, file: TouchedFile, target: FileVersion) -> list[int | None]:
    """For each line of a version, the call that wrote it. None if no recorded edit did."""
    text = ""
    owners: list[int | None] = []
    unplaced: dict[str, int] = {}  # lines that were written while the file was not known exactly
    was_exact = False
    for version in _lineage(history, file, target.page):
        is_exact = version.certainty == "exact"
        is_target = (version.page, version.content) == (target.page, target.content)
        if version.edit is not None and not (was_exact and is_exact):
            unplaced |= dict.fromkeys(_lines_added(version), version.edit)
        if is_exact or is_target:
            author = version.edit if was_exact else None
            above, old, new = differing_part(text, version.content.text)
            found = list(changes(old, new))
            known = unplaced if author is None else _passed_over(version, found, old, owners[above : above + len(old)])
            for change in reversed(found):
                added = new[change.new_start : change.new_end]
                owners[above + change.old_start : above + change.old_end] = [
                    known.get(line.removesuffix("\n"), author) for line in added
                ]
            text, unplaced = version.content.text, {}
        if is_target:
            break
        was_exact = is_exact
    return owners


def _lineage(
    history: FileHistory, file: TouchedFile, until: int, moves_left: int = MOST_MOVES
) -> Iterator[FileVersion]:
    """A file's versions up to a page. Before it was moved to its path, they are those of the file that it was."""
    image, since = history.image, -1
    for call in (image.pages[number] for number in reversed(file.edits)):
        if step_end(image, call) <= until and (source := history.moved_from(call, file)):
            since = step_end(image, call)
            if moves_left:
                yield from _lineage(history, source, since - 1, moves_left - 1)
            break
    yield from (version for version in history.versions(file) if since <= version.page <= until)


def _passed_over(
    version: FileVersion, found: list[Change], old: list[str], owners: list[int | None]
) -> Mapping[str, int | None]:
    """When an edit moves a block, the lines that it passes may look moved instead. They keep their owners."""
    facts = [fact for fact in version.asked or version.hunks if fact.verb != "write"]
    written = {line for fact in facts for line in Counter(fact.text.split("\n")) - Counter(fact.old.split("\n"))}
    removed = (index for change in found for index in range(change.old_start, change.old_end))
    lines = {old[index].removesuffix("\n"): owners[index] for index in removed}
    return {line: owner for line, owner in lines.items() if line not in written and (facts or is_telling(line))}


def _lines_added(version: FileVersion) -> set[str]:
    added: set[str] = set()
    for fact in version.asked or version.hunks:
        lines = set(fact.text.split("\n")) - set(fact.old.split("\n"))
        added |= lines if fact.verb == "write" else set(filter(is_telling, lines))
    return added
