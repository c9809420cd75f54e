"""`diff`: what changed."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, NamedTuple

from cdbsh.analysis.files import patches
from cdbsh.analysis.files.history import FileHistory, refuse_if_sealed
from cdbsh.analysis.files.touched import TouchedFile
from cdbsh.analysis.steps import step_end
from cdbsh.core.errors import SealedError
from cdbsh.framework.debugger import Debugger
from cdbsh.framework.declare import Param, command
from cdbsh.framework.params import page_number
from cdbsh.render.blocks import Block, Raw, dim
from cdbsh.text.display import printable
from cdbsh.text.encoding import encode


class Omission(NamedTuple):
    path: str
    reason: str


class Diff(NamedTuple):
    patch: str
    exact: bool  # if not, `patch` holds the edits as they were asked for, and git cannot apply it
    left_out: list[Omission]
    changed_later: list[Omission]

    def show(self) -> Iterator[Block]:
        # git skips whatever comes before the first file's header.
        for heading, omissions in (("Left out", self.left_out), ("As last edited", self.changed_later)):
            for path, reason in omissions:
                yield dim(f"# {heading}: {printable(path).replace(chr(10), ' ')}: {reason}.")
        if not self.exact:
            yield dim("# These are its edits, as they were asked for." if self.patch else "# It has no edit there.")
        elif self.left_out:
            yield dim("# `diff PATH` shows the edits of a file that was left out.")
        if self.patch:
            yield Raw(encode(self.patch), "diff")
        elif not self.left_out:
            yield "No change was recorded."


@command("diff shop/fees.py 7 32", mcp=True)
def diff(
    debugger: Debugger,
    path: Annotated[str, Param("PATH", "a file or the end of its path; by default all", completes="path")] = "",
    start: Annotated[int | None, Param("FROM", "the page to start after", parse=page_number, completes="page")] = None,
    end: Annotated[int | None, Param("TO", "the page to end after", parse=page_number, completes="page")] = None,
) -> Diff:
    """Show how a file changed, or the whole session's change as a patch.

    It runs from before the first edit to after the last, unless pages are given. Piped, it is a patch that
    `git apply` takes in the session's folder. A file that is not known exactly at both ends is left out and named in
    a comment, and so is one outside the folder; `diff PATH` then shows its edits one by one. What shell commands did
    to other files is not in it.
    """
    history = debugger.analysis(FileHistory)
    if path:
        return _diff_of_one(debugger, history, history.find(path), start, end)
    parts, left_out, changed_later = [], [], []
    for changed in (file for file in history.files.values() if file.edits):
        ends = patches.edited_ends(history, changed)
        reason = "it is outside the folder" if patches.is_outside(changed.path) else patches.shortfall(ends)
        try:
            parts.append("" if reason else patches.patch(history, changed, ends))
        except SealedError:
            reason = "it is sealed"
        if reason:
            left_out.append(Omission(changed.path, reason))
        else:
            changed_later += _later(changed, ends)
    sealed = (debugger.image.pages[number] for number in sorted(debugger.image.withheld))
    edits = (page for page in sealed if (page.kind, page.action) == ("call", "edit"))
    left_out += [Omission(f"the edit at page {page.number}", "it is sealed") for page in edits]
    return Diff(patch="".join(parts), exact=True, left_out=left_out, changed_later=changed_later)


def _diff_of_one(
    debugger: Debugger, history: FileHistory, file: TouchedFile, start: int | None, end: int | None
) -> Diff:
    image, ends = debugger.image, patches.edited_ends(history, file)
    first, last = -1, len(image.pages)
    if start is not None:
        first = step_end(image, debugger.page(start))
        ends = replace(ends, before=history.at(file, first)[0])
    if end is not None:
        last = step_end(image, debugger.page(end))
        ends = patches.Ends(ends.before, history.at(file, last)[0])
    refuse_if_sealed(file, ends.before, ends.after)
    if reason := patches.shortfall(ends):
        asked = "".join(patches.edits_asked(history, file, first, last))
        return Diff(patch=asked, exact=False, left_out=[Omission(file.path, reason)], changed_later=[])
    return Diff(patch=patches.patch(history, file, ends), exact=True, left_out=[], changed_later=_later(file, ends))


def _later(file: TouchedFile, ends: patches.Ends) -> list[Omission]:
    return [Omission(file.path, f"page {ends.later.page} {ends.later.reason}")] if ends.later else []
