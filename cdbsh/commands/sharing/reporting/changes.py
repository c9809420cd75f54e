"""The files that a report shows as changed."""

import re
from collections.abc import Iterator
from contextlib import suppress

from cdbsh.analysis.files.history import FileHistory
from cdbsh.analysis.files.patching.session import PatchSet, session_patch
from cdbsh.analysis.files.patching.unified import edits_asked
from cdbsh.commands.sharing.reporting.wording import both_ends
from cdbsh.core.errors import SealedError
from cdbsh.render.report.document import ChangedFile, FileChanges
from cdbsh.text.wording import first_few

NAMED = 3

_HEADER = r"(?m)^diff --git .*\n(?:(new|deleted) file .*\n)?(?:--- .*\n.*\n)?"


def file_changes(history: FileHistory) -> FileChanges:
    patches = session_patch(history)
    edited = list(_as_edited(history, patches))
    shown = {file.path for file in edited}
    caveats = [f"Left out: {path}: {reason}." for path, reason in patches.left_out if path not in shown]
    if patches.suspects:
        pages = first_few([str(page) for page in patches.suspects], NAMED)
        caveats.append(f"Other files may have been changed, at {'pages' if patches.suspects[1:] else 'page'} {pages}.")
    return FileChanges(files=[*_patched(history, patches), *edited], caveats=caveats, exact=patches.exact)


def _patched(history: FileHistory, patches: PatchSet) -> Iterator[ChangedFile]:
    """Each file's net change."""
    first_edits = {file.path: file.edits[0] for file in history.changed}
    doubts = {path: f"As last edited: {reason}." for path, reason in patches.changed_later}
    doubts |= {path: f"Not confirmed: {reason}." for path, reason in patches.assumed}
    for file, patch in zip(patches.files, patches.parts, strict=True):
        yield ChangedFile(
            path=file.path,
            page=first_edits.get(file.path, 0),
            added=file.added,
            removed=file.removed,
            diff=both_ends(re.sub(_HEADER, _new_or_deleted, patch)),
            remark=doubts.get(file.path, ""),
        )


def _new_or_deleted(header: re.Match[str]) -> str:
    return f"@@ {header[1]} file\n" if header[1] else ""


def _as_edited(history: FileHistory, patches: PatchSet) -> Iterator[ChangedFile]:
    """A file that no patch can hold is shown edit by edit, unless it is sealed."""
    reasons = dict(patches.left_out)
    for file in (file for file in history.changed if file.path in reasons):
        with suppress(SealedError):
            lines = list(edits_asked(history, file, -1, len(history.image.pages)))
            yield ChangedFile(
                path=file.path,
                page=file.edits[0],
                added=sum(line.startswith("+") for line in lines),
                removed=sum(line.startswith("-") for line in lines),
                diff=both_ends("".join(lines)),
                remark=f"Shown edit by edit, since {reasons[file.path]}.",
            )
