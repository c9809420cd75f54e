"""`cdbsh scrub`: a copy to share."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from cdbsh.cli.params import OutputFile, Target
from cdbsh.commands.common.leftovers import KeepNames, show_leftovers
from cdbsh.framework.declare import command
from cdbsh.framework.params import Force
from cdbsh.gates.leftovers import Leftover
from cdbsh.library.targets import open_target
from cdbsh.render.blocks import Block
from cdbsh.rewrite.scrub import scrubbing
from cdbsh.shell.dispatch import Shell
from cdbsh.system.waiting import working
from cdbsh.text.wording import counted


class ScrubbedCopy(NamedTuple):
    files: list[Path]
    masked: int
    stubbed: int
    thinking_dropped: int
    people: int = 0
    left: Sequence[Leftover] = ()

    def show(self) -> Iterator[Block]:
        beside = f" and {counted(len(self.files) - 1, 'side file')}" if self.files[1:] else ""
        changes = f"{counted(self.masked, 'place')} masked, {counted(self.stubbed, 'page')} stubbed"
        yield f"Wrote {self.files[0]}{beside}: {changes}."
        if self.people:
            yield f"Replaced {counted(self.people, 'name')} of a home folder or an e-mail account."
        if self.thinking_dropped:
            yield f"Left out {counted(self.thinking_dropped, 'block')} of thinking: what is signed cannot be edited."
        yield from show_leftovers(self.left)


@command("cdbsh scrub last -o share/session.jsonl")
@working()
def scrub(
    shell: Shell, target: Target, *, output: OutputFile, keep_names: KeepNames = False, force: Force = False
) -> ScrubbedCopy:
    """Write a copy of a transcript to share.

    Credentials are masked, injected results are stubbed, and the home folder's owner and e-mail addresses are
    replaced. All else is copied byte for byte, uncompressed. The copy is read again and checked; if it fails, nothing
    is written. The random-looking strings that are left in it are listed, for you to judge.
    """
    image = open_target(target, shell.gate, shell.store)
    return ScrubbedCopy(**scrubbing.scrub(image, output, force=force, keep_names=keep_names)._asdict())
