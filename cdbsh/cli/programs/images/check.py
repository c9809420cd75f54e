"""`cdbsh check`: verifying an image, or verifying and mending the library."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, NamedTuple

from cdbsh.core.errors import DamageError, UsageError
from cdbsh.framework.declare import Param, command
from cdbsh.framework.params import file_name
from cdbsh.image import journal
from cdbsh.image.format.check import inspect
from cdbsh.library.checking import ImageFault, check_library
from cdbsh.library.targets import folder_of
from cdbsh.render.answers import Answer, Notice, answer
from cdbsh.render.blocks import Block, Styled
from cdbsh.shell.dispatch import Shell
from cdbsh.system.waiting import working
from cdbsh.text.wording import counted


class Checked(NamedTuple):
    pages: int
    damaged_files: list[str]
    damaged_pages: list[int]

    def show(self) -> Iterator[Block]:
        if self.damaged_files:
            yield [Styled("Damaged files: ", "error"), ", ".join(self.damaged_files)]
        if self.damaged_pages:
            yield [Styled("Damaged pages: ", "error"), ", ".join(map(str, self.damaged_pages))]
        yield f"{self.pages - len(self.damaged_pages):,} of {counted(self.pages, 'page')} are sound."


class LibraryChecked(NamedTuple):
    images: int
    mended: list[ImageFault]
    damaged: list[ImageFault]

    def show(self) -> Iterator[Block]:
        for one in self.mended:
            yield f"Mended the {' and '.join(one.files)} of {one.session} from {one.mended_from}."
        for one in self.damaged:
            advice = f"; see `cdbsh check {one.session}`"
            yield Styled(f"Could not mend the {' and '.join(one.files)} of {one.session}{advice}.", "error")
        yield f"Checked {counted(self.images, 'image')}: {len(self.mended):,} mended, {len(self.damaged):,} damaged."


@command("cdbsh check")
@working()
def check(
    shell: Shell,
    image: Annotated[
        Path | None, Param("IMAGE", "an image's folder, or a session's id", parse=file_name, completes="file")
    ] = None,
    *,
    salvage: Annotated[bool, Param("", "start a damaged journal again from the entries that can be read")] = False,
) -> Answer[Checked] | Answer[LibraryChecked] | Notice:
    """Read and verify all of an image, and name what is damaged.

    With no image it checks the whole library, mends each damaged image from its kept source or its transcript, and
    makes the catalog and the index again.
    """
    if image is None:
        if salvage:
            raise UsageError("name the image whose journal is to be salvaged")
        return _check_library(shell)
    folder = folder_of(str(image), shell.gate)
    found = inspect(folder)
    if salvage:
        return _salvage(folder) if "journal" in found.damaged_files else Notice("The journal is sound.")
    checked = Checked(found.pages, found.damaged_files, found.damaged_pages)
    if "journal" in found.damaged_files:
        advice = "restore a copy of it, or add --salvage to keep the entries that can be read"
        return answer(checked, failure=DamageError(f"the journal is damaged; {advice}"))
    if found.damaged_files or found.damaged_pages:
        advice = "`cdbsh check` alone mends those of the library; ingest any other again"
        return answer(checked, failure=DamageError(f"the image is damaged; {advice}"))
    return answer(checked)


def _check_library(shell: Shell) -> Answer[LibraryChecked]:
    images, faults = check_library(shell.gate)
    damaged = [one for one in faults if not one.mended_from]
    checked = LibraryChecked(images=images, mended=[one for one in faults if one.mended_from], damaged=damaged)
    failure = DamageError(f"{counted(len(damaged), 'image')} could not be mended") if damaged else None
    return answer(checked, failure=failure)


def _salvage(folder: Path) -> Notice:
    lost = journal.salvage(folder / "journal")
    return Notice(
        f"The journal was started again, without {counted(lost, 'unreadable line')} and without its clearances. "
        f"A page that was tombstoned there is open now: see {folder / 'journal.damaged'}."
    )
