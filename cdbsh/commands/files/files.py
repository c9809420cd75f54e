"""`files`: what was read and changed."""

from collections.abc import Iterator
from typing import Annotated, NamedTuple

from cdbsh.analysis.files.history import FileHistory
from cdbsh.analysis.files.touched import TouchedFile
from cdbsh.commands.common.screenful import ROWS, cite_some, more_rows
from cdbsh.framework.debugger import Debugger
from cdbsh.framework.declare import Param, command
from cdbsh.framework.params import Limit
from cdbsh.render.answers import Answer, answer
from cdbsh.render.blocks import Block, Grid, Line, Styled, dim, left, path_column, right
from cdbsh.text.wording import counted


class Files(NamedTuple):
    files: list[TouchedFile]

    def show(self, shown: int = ROWS) -> Iterator[Block]:
        if not self.files:
            yield "No such file was read or changed. `grep` finds what other commands did."
            return
        yield Grid(
            (path_column("file"), right("reads"), right("edits"), left("pages")), map(self._line, self.files[:shown])
        )
        yield from more_rows(len(self.files), shown, "files")
        changed = sum(bool(file.edits) for file in self.files)
        yield dim(f"{counted(changed, 'file')} changed, {len(self.files) - changed:,} only read.")

    def _line(self, file: TouchedFile) -> list[Line]:
        path = Styled(file.path, "" if file.edits else "dim")
        return [path, str(len(file.reads) or ""), str(len(file.edits) or ""), cite_some(file.edits or file.reads, 2)]


@command("files importer", mcp=True)
def files(
    debugger: Debugger,
    text: Annotated[str, Param("TEXT", "only paths that hold this", completes="path")] = "",
    *,
    limit: Limit = None,
) -> Answer[Files]:
    """List the files that were read and changed, the most edited first.

    These are the successful calls of the agent's file tools, and the shell commands whose effect is plain: `cat`,
    `sed -n`, a here-document, `sed -i`, and `rm` or `mv` of a file that was used.
    """
    found = [
        file for file in debugger.image.analysis(FileHistory).files.values() if text.replace("\\", "/") in file.path
    ]
    return answer(Files(sorted(found, key=lambda file: (-len(file.edits), -len(file.reads)))), shown=limit or ROWS)
