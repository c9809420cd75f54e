"""What `scrub` and `report` share: keeping names, and asking for a look at what they could not judge."""

from collections.abc import Iterator, Sequence
from typing import Annotated

from cdbsh.framework.declare import Param
from cdbsh.gates.leftovers import Leftover
from cdbsh.render.blocks import Block, Grid, Styled, cite, clipped, dim, right
from cdbsh.text.wording import counted

SHOWN = 10

KeepNames = Annotated[bool, Param("", "leave the home folder's owner and e-mail addresses as they are")]


def show_leftovers(left: Sequence[Leftover]) -> Iterator[Block]:
    if not left:
        return
    yield Styled(f"Left in it: {counted(len(left), 'random-looking string')}. `mask VALUE` hides a secret.", "warning")
    yield Grid((right("page"), clipped("string")), [(cite(one.page), one.text) for one in left[:SHOWN]])
    if left[SHOWN:]:
        yield dim(f"and {len(left) - SHOWN:,} more, which --json lists.")
