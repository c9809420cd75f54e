"""`peek`: a masked look at a sealed page."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cdbsh.commands.common.rows import Row, row
from cdbsh.core.errors import SealedError
from cdbsh.core.verdict import Reason
from cdbsh.framework.debugger import Debugger
from cdbsh.framework.declare import command
from cdbsh.framework.params import CurrentPage
from cdbsh.render.blocks import Block, Style, Styled


class Peeked(NamedTuple):
    about: Row
    parts: list[tuple[str, Reason | None]]

    def show(self) -> Iterator[Block]:
        yield self.about.header
        yield Styled("For your eyes only: credentials are masked, and injected text is ⟦marked⟧.", "warning")
        styles: dict[Reason | None, Style] = {"credential": "sealed", "injection": "error", "pollution": "dim"}
        yield [
            Styled(f"⟦{_visible(text)}⟧" if reason == "injection" else _visible(text), styles.get(reason, ""))
            for text, reason in self.parts
        ]


def _visible(text: str) -> str:
    def spelled(match: re.Match[str]) -> str:
        hidden = (
            not match[0].isprintable() or match[0] in "\u034f\u115f\u1160\u3164" or "\ufe00" <= match[0] <= "\ufe0f"
        )
        return f"<U+{ord(match[0]):04X}>" if hidden or match[0] >= "\U000e0000" else match[0]

    return re.sub(r"[^\0-\x7f]", spelled, text)


@command("peek 22")
def peek(debugger: Debugger, page: CurrentPage = None) -> Peeked:
    """See a sealed page, with credentials masked and injected text marked.

    It works only when you type it at a terminal, never in a script, a pipe or JSON, and it is journalled.
    """
    chosen = debugger.page(page)
    if not debugger.at_terminal:
        raise SealedError("`peek` is for a person's eyes; type it at the prompt of an interactive terminal")
    return Peeked(row(debugger.image, chosen), debugger.image.peek(chosen))
