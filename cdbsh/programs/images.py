"""Write, verify and unpack images."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, NamedTuple

from cdbsh.commands import info
from cdbsh.commands._declare import Param, command
from cdbsh.commands._params import file_name
from cdbsh.core.errors import DamageError, SealedError
from cdbsh.core.text import counted
from cdbsh.core.view import Block, Span
from cdbsh.image import archive
from cdbsh.image.swap import DEFAULT_STORE
from cdbsh.library.targets import image_folder, is_session_name
from cdbsh.shell.dispatch import Shell

OutputFolder = Annotated[Path, Param("DIR", "the folder to write", file_name, "o", "file")]


@command("cdbsh ingest session.jsonl -o img")
def ingest(
    shell: Shell,
    transcript: Annotated[Path, Param("TRANSCRIPT", "an agent's transcript", file_name, completes="file")],
    *,
    output: OutputFolder,
) -> info.Info:
    """Write one transcript's image to a folder.

    The folder must be new, empty, or an image, whose journal is then kept.
    """
    from cdbsh.image import writer

    writer.ingest(transcript, output, shell.gate, shell.store or DEFAULT_STORE)
    shell.attach(str(output))
    return info.info(shell)


class Checked(NamedTuple):
    pages: int
    damaged_files: list[str]
    damaged_pages: list[int]

    @property
    def failure(self) -> DamageError | None:
        sound = not self.damaged_files and not self.damaged_pages
        return None if sound else DamageError("the image is damaged; ingest its transcript again, or use a copy")

    def show(self) -> Iterator[Block]:
        if self.damaged_files:
            yield [Span("Damaged files: ", "error"), ", ".join(self.damaged_files)]
        if self.damaged_pages:
            yield [Span("Damaged pages: ", "error"), ", ".join(map(str, self.damaged_pages))]
        yield f"{self.pages - len(self.damaged_pages):,} of {counted(self.pages, 'page')} are sound."


@command("cdbsh check img")
def check(
    shell: Shell,
    image: Annotated[Path, Param("IMAGE", "an image's folder, or a session's id", file_name, completes="file")],
) -> Checked:
    """Read and verify all of an image, and name what is damaged."""
    from cdbsh.image.check import inspect

    if is_session_name(str(image)):
        from cdbsh.library.catalog import Catalog

        with Catalog(shell.gate) as catalog:
            image = catalog.find(str(image)).folder
    return Checked(*inspect(image_folder(image)))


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
    shell.attach(image)
    if shell.image.withheld and not include_sealed:
        sealed = counted(len(shell.image.withheld), "sealed page")
        raise SealedError(f"the files hold {sealed}; add --include-sealed, or use `cdbsh scrub` for a safe copy")
    return Restored(archive.extract(shell.image.folder, shell.image.table, output))
