"""`cdbsh scrub`: a copy to share."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from cdbsh.cli.params import OutputFile, Target
from cdbsh.framework.declare import command
from cdbsh.framework.params import Force
from cdbsh.library.targets import open_target
from cdbsh.render.blocks import Block
from cdbsh.rewrite.scrub import scrubbing
from cdbsh.shell.dispatch import Shell
from cdbsh.text.wording import counted


class ScrubbedCopy(NamedTuple):
    files: list[Path]
    masked: int
    stubbed: int

    def show(self) -> Iterator[Block]:
        beside = f" and {counted(len(self.files) - 1, 'side file')}" if self.files[1:] else ""
        changes = f"{counted(self.masked, 'place')} masked, {counted(self.stubbed, 'page')} stubbed"
        yield f"Wrote {self.files[0]}{beside}: {changes}."


@command("cdbsh scrub last -o share/session.jsonl")
def scrub(shell: Shell, target: Target, *, output: OutputFile, force: Force = False) -> ScrubbedCopy:
    """Write a copy of a transcript that is safe to share.

    Credentials are masked, and injected results are stubbed.
    All else is copied byte for byte, uncompressed. The copy is read again and checked; if it fails, nothing is written.
    """

    image = open_target(target, shell.gate, shell.store)
    return ScrubbedCopy(*scrubbing.scrub(image, output, force=force))
