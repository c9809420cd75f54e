"""`diff`: what changed."""

from collections.abc import Iterator
from typing import Annotated, NamedTuple

from cdbsh.analysis.files.history import FileHistory
from cdbsh.analysis.files.patching.session import Caveat, PatchedFile, file_patch, session_patch
from cdbsh.analysis.files.patching.unified import edits_asked
from cdbsh.analysis.steps import step_end
from cdbsh.core.errors import UsageError
from cdbsh.framework.debugger import Debugger
from cdbsh.framework.declare import Param, command
from cdbsh.framework.params import page_number, page_or_range
from cdbsh.render.answers import Answer, answer
from cdbsh.render.blocks import Block, Grid, Line, Raw, Styled, dim, left, path_column, right
from cdbsh.text.display import printable
from cdbsh.text.encoding import encode
from cdbsh.text.wording import counted, first_few

NAMED = 3  # pages or files in one comment
MOST_REASONS = 2  # more would push the patch off the screen


Start = Annotated[
    int | slice | None,
    Param("FROM", "the page to start after, or a range whose edits to show", parse=page_or_range, completes="page"),
]


class Diff(NamedTuple):
    patch: str  # for one file that is left out, its edits as they were asked for, which git cannot apply
    exact: bool  # the patch is all that is known or suspected to have changed
    files: list[PatchedFile]
    left_out: list[Caveat]
    assumed: list[Caveat]
    changed_later: list[Caveat]
    not_only_edits: list[Caveat]
    suspects: list[int]  # the calls that may have changed other files

    def show(self, stat: bool = False) -> Iterator[Block]:
        if stat and self.files:
            yield from self._stat()
        # git skips whatever comes before the first file's header.
        for comment in self._comments(stat):
            yield dim("# " + printable(comment).replace("\n", " "))
        if self.patch and not stat:
            yield Raw(encode(self.patch), "diff")
        elif not (self.files or self.left_out):
            yield "No change was recorded."

    def _comments(self, stat: bool) -> Iterator[str]:
        if stat or len(self.left_out) <= NAMED:
            yield from (f"Left out: {path}: {reason}." for path, reason in self.left_out)
        else:
            yield from _by_reason("Left out", self.left_out)
        if not stat:
            yield from _by_reason("Not confirmed", self.assumed)
            yield from _by_reason("Not only edits", self.not_only_edits)
            yield from _by_reason("As last edited", self.changed_later)
        for worktree in sorted({file.worktree for file in self.files} - {""}):
            paths = [file.path for file in self.files if file.worktree == worktree]
            yield f"From the worktree {worktree}: {first_few(paths, NAMED)}."
        if self.suspects:
            pages = first_few([str(page) for page in self.suspects], NAMED)
            yield f"Other files may have been changed, at {'pages' if self.suspects[1:] else 'page'} {pages}."
        if self.left_out and self.patch and not (self.files or stat):
            yield "These are its edits, as they were asked for."
        elif self.left_out and self.files:
            yield "`diff PATH` shows the edits of a file that was left out."

    def _stat(self) -> Iterator[Block]:
        remarks = {path: "as last edited" for path, _ in self.changed_later}
        remarks |= {path: "not only edits" for path, _ in self.not_only_edits}
        remarks |= {path: "not confirmed" for path, _ in self.assumed}
        rows: list[list[Line]] = [
            [
                file.path,
                Styled(f"+{file.added:,}", "good"),
                Styled(f"-{file.removed:,}", "error"),
                dim(remarks.get(file.path, "")),
            ]
            for file in self.files
        ]
        yield Grid((path_column(), right(), right(), left()), rows)
        added, removed = sum(file.added for file in self.files), sum(file.removed for file in self.files)
        yield f"{counted(len(self.files), 'file')} changed, {counted(added, 'line')} added, {removed:,} removed."


def _by_reason(heading: str, caveats: list[Caveat]) -> Iterator[str]:
    """One command often casts the same doubt on every file."""
    paths: dict[str, list[str]] = {}
    for path, reason in caveats:
        paths.setdefault(reason, []).append(path)
    if len(paths) > MOST_REASONS:
        yield f"{heading}: {counted(len(caveats), 'file')}. `diff --stat` names them, and `diff PATH` says why."
        return
    yield from (f"{heading}: {first_few(some, NAMED)}: {reason}." for reason, some in paths.items())


def _ends(debugger: Debugger, start: int | slice | None, end: int | None) -> tuple[int | None, int | None]:
    """The pages just after which the two sides are taken. A range includes the change that its first page makes."""
    image = debugger.image
    if not isinstance(start, slice):
        first, last = (None if page is None else step_end(image, debugger.page(page)) for page in (start, end))
        return first, last
    if end is not None:
        raise UsageError("give either a range or two pages")
    before = debugger.page(start.start).number - 1
    return before if before >= 0 else None, step_end(image, image.pages[start][-1])


@command("diff shop/fees.py 7 32", mcp=True)
def diff(
    debugger: Debugger,
    path: Annotated[str, Param("PATH", "a file or the end of its path; by default all", completes="path")] = "",
    start: Start = None,
    end: Annotated[int | None, Param("TO", "the page to end after", parse=page_number, completes="page")] = None,
    *,
    stat: Annotated[bool, Param("", "only count each file's added and removed lines")] = False,
) -> Answer[Diff]:
    """Show how a file changed, or the whole session's change as a patch.

    It runs from before the first edit to after the last, unless pages are given. Piped, it is a patch that
    `git apply` takes in the session's folder. It follows here-documents, `rm`, `mv`, git's reverts and worktrees.
    Where a file was never shown whole, it is made of the recorded hunks. Comments name each file that is left out or
    not confirmed, and the commands that may have changed others; it is exact only if there are none.
    """
    image = debugger.image
    history = image.analysis(FileHistory)
    if not path:
        found = session_patch(history)
    else:
        file = history.find(path)
        first, last = _ends(debugger, start, end)
        found = file_patch(history, file, first, last)
        if found.left_out:
            found.parts += edits_asked(history, file, first or -1, len(image.pages) if last is None else last)
    result = Diff(
        patch="".join(found.parts),
        exact=found.exact,
        files=found.files,
        left_out=found.left_out,
        assumed=found.assumed,
        changed_later=found.changed_later,
        not_only_edits=found.not_only_edits,
        suspects=found.suspects,
    )
    return answer(result, stat=stat)
