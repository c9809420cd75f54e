"""`cdbsh restore`: the original files, written back."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, NamedTuple

from cdbsh.cli.params import OutputFolder
from cdbsh.core.errors import SealedError
from cdbsh.framework.declare import Param, command
from cdbsh.image.format import archive
from cdbsh.library.targets import open_target
from cdbsh.render.blocks import Block
from cdbsh.shell.dispatch import Shell
from cdbsh.text.wording import counted


class Restored(NamedTuple):
    files: list[Path]

    def show(self) -> Iterator[Block]:
        more = len(self.files) - 1
        yield f"Restored {self.files[0]}" + (f" and {counted(more, 'side file')}." if more else ".")


@command("cdbsh restore img -o recovered")
def restore(
    shell: Shell,
    image: Annotated[str, Param("IMAGE", "an image's folder, or a session's id", completes="file")],
    *,
    output: OutputFolder,
    include_sealed: Annotated[bool, Param("", "go ahead although the files hold sealed content")] = False,
) -> Restored:
    """Write an image's original files back, byte for byte."""
    raw = open_target(image, shell.gate, shell.store)
    if raw.sealed and not include_sealed:
        sealed = counted(len(raw.sealed), "sealed page")
        raise SealedError(f"the files hold {sealed}; add --include-sealed, or use `cdbsh scrub` for a safe copy")
    return Restored(archive.extract(raw.folder, raw.table, output))
