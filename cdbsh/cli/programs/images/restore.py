"""`cdbsh restore`: the original files, written back."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, NamedTuple

from cdbsh.cli.params import OutputFolder
from cdbsh.core.errors import DamageError, SealedError
from cdbsh.framework.declare import Param, command
from cdbsh.image.format import archive
from cdbsh.image.format.table import VersionError
from cdbsh.image.records.strays import strays
from cdbsh.library.targets import folder_of, open_target
from cdbsh.render.blocks import Block
from cdbsh.shell.dispatch import Shell
from cdbsh.system.waiting import working
from cdbsh.text.wording import counted


class Restored(NamedTuple):
    files: list[Path]

    def show(self) -> Iterator[Block]:
        more = len(self.files) - 1
        yield f"Restored {self.files[0]}" + (f" and {counted(more, 'side file')}." if more else ".")


@command("cdbsh restore img -o recovered")
@working()
def restore(
    shell: Shell,
    image: Annotated[str, Param("IMAGE", "an image's folder, or a session's id", completes="file")],
    *,
    output: OutputFolder,
    include_sealed: Annotated[bool, Param("", "go ahead although the files hold sealed content")] = False,
) -> Restored:
    """Write an image's original files back, byte for byte.

    Only the kept source need be sound. If the rest is not, nothing says what is sealed, so it needs --include-sealed.
    """
    try:
        raw = open_target(image, shell.gate, shell.store)
    except VersionError:
        raise
    except DamageError as error:
        folder = folder_of(image, shell.gate)
        kept = archive.kept_in(folder)
        if not include_sealed:
            advice = "the image is damaged, so what is sealed cannot be told; add --include-sealed to restore it all"
            raise DamageError(advice) from error
        return Restored(archive.extract(folder, kept, output))
    if not include_sealed and (strays(raw) or raw.sealed):
        held = counted(len(raw.sealed), "sealed page") if raw.sealed else "a credential outside the pages"
        raise SealedError(f"the files hold {held}; add --include-sealed, or use `cdbsh scrub` for a safe copy")
    return Restored(archive.extract(raw.folder, raw.table, output))
