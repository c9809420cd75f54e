"""`cdbsh check`: verifying an image."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, NamedTuple

from cdbsh.core.errors import DamageError
from cdbsh.framework.declare import Param, command
from cdbsh.framework.params import file_name
from cdbsh.image.format.check import inspect
from cdbsh.library.catalog import Catalog
from cdbsh.library.targets import image_folder, is_session_name
from cdbsh.render.answers import Answer, answer
from cdbsh.render.blocks import Block, Styled
from cdbsh.shell.dispatch import Shell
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


@command("cdbsh check img")
def check(
    shell: Shell,
    image: Annotated[Path, Param("IMAGE", "an image's folder, or a session's id", parse=file_name, completes="file")],
) -> Answer[Checked]:
    """Read and verify all of an image, and name what is damaged."""

    if is_session_name(str(image)):
        with Catalog(shell.gate) as catalog:
            image = catalog.find(str(image)).folder
    found = inspect(image_folder(image))
    checked = Checked(found.pages, found.damaged_files, found.damaged_pages)
    if found.damaged_files or found.damaged_pages:
        return answer(checked, failure=DamageError("the image is damaged; ingest its transcript again, or use a copy"))
    return answer(checked)
