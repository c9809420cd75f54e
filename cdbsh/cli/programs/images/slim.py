"""`cdbsh slim`: a copy to resume."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, NamedTuple

from cdbsh.cli.params import OutputFile, Target
from cdbsh.cli.programs.images.scrub import ScrubbedCopy
from cdbsh.framework.declare import Param, command
from cdbsh.framework.params import Force, positive
from cdbsh.library.targets import open_target
from cdbsh.render.blocks import Block, Styled
from cdbsh.rewrite.slim import slimming
from cdbsh.shell.dispatch import Shell
from cdbsh.system.waiting import working
from cdbsh.text.wording import counted

_REFUSALS = {
    "unreadable": "the shortened copy could not be read again",
    "structure": "more would have changed than the old results",
    "prefix": "the cached prefix would have changed",
    "sealed": "the gate would have sealed a shortened page",
}


class SlimmedCopy(NamedTuple):
    files: list[Path]
    masked: int
    stubbed: int
    thinking_dropped: int
    shortened: int
    removed: int
    tokens_before: int
    tokens_after: int
    refusal: str | None
    prefix_changed: bool
    over_budget: bool

    def show(self) -> Iterator[Block]:
        yield from ScrubbedCopy(self.files, self.masked, self.stubbed, self.thinking_dropped).show()
        if self.refusal:
            yield Styled(f"Nothing was shortened ({self.refusal}): {_REFUSALS[self.refusal]}.", "warning")
        else:
            removed = f" and replaced {counted(self.removed, 'record')} with a stub" if self.removed else ""
            tokens = f"{self.tokens_before:,} to {counted(self.tokens_after, 'token')}"
            yield f"Shortened {counted(self.shortened, 'result')}{removed}: {tokens}."
        if self.over_budget:
            yield Styled("That is still over the budget: the rest cannot be cut safely.", "warning")
        if self.prefix_changed:
            yield Styled("Text before the last cache mark changed, so the next request misses the cache.", "warning")


@command("cdbsh slim last -o share/session.jsonl -b 30000")
@working()
def slim(
    shell: Shell,
    target: Target,
    *,
    output: OutputFile,
    budget: Annotated[
        int | None, Param("TOKENS", "shorten until the main thread fits this", parse=positive, short="b")
    ] = None,
    force: Force = False,
) -> SlimmedCopy:
    """Write a copy to resume: scrubbed, with its names kept, and old, oversize results shortened.

    It takes a transcript or an Anthropic Messages request. The last four results stay whole, as does a request up to
    its first cache mark. Each marker names the command that gives the rest back. With a budget it shortens more, oldest
    first, and then replaces the middle turns with one stub.
    """
    image = open_target(target, shell.gate, shell.store)
    slimmed = slimming.slim(image, output, budget, force=force)
    return SlimmedCopy(**slimmed._asdict(), over_budget=budget is not None and slimmed.tokens_after > budget)
