"""Colour and wrapping at a terminal."""

import re
from collections.abc import Iterable, Iterator, Sequence

from rich.cells import cell_len
from rich.console import Console
from rich.style import Style
from rich.text import Text

from cdbsh.render import blocks
from cdbsh.render.blocks import Code
from cdbsh.render.colors import AMBER, BLUE, CYAN, GREEN, MAGENTA, RED
from cdbsh.render.layout import Layout, Parts
from cdbsh.text.display import printable

THEME: dict[blocks.Style, Style] = {
    "": Style(),
    "dim": Style(dim=True),
    "hint": Style(dim=True),
    "heading": Style(bold=True),
    "prompt": Style(reverse=True),  # no colour stands out on both a light screen and a dark one
    "page": Style(color=CYAN),
    "tool": Style(color=BLUE, bold=True),
    "command": Style(color=GREEN),
    "match": Style(color=RED, bold=True),
    "good": Style(color=GREEN),
    "warning": Style(color=AMBER),
    "error": Style(color=RED, bold=True),
    "sealed": Style(color=MAGENTA, bold=True),
}
MOST_WRAPPED = 50_000  # characters: rich is slow past this, and the terminal can fold the lines itself


class TerminalLayout(Layout):
    def __init__(self, width: int, color: bool) -> None:
        super().__init__(width)
        self.color = color
        self._console = Console(width=width)

    def measure(self, text: str) -> int:
        return len(text) if text.isascii() else cell_len(text)

    def paint(self, spans: Parts) -> str:
        return "".join([self._styled(text, THEME[style]) for text, style in spans])

    def wrap(self, spans: Parts, width: int | None) -> Iterator[str]:
        return self._wrapped(((text, THEME[style]) for text, style in spans), width)

    def code(self, block: Code, text: str) -> Iterable[str]:
        from cdbsh.render.highlight import highlighted  # pygments is slow to import

        language = block.language if self.color else ""
        parts = _marked(text, block.marks) if block.marks else highlighted(text, language)
        if block.wrap and block.first_line is None and len(text) <= MOST_WRAPPED:
            return self._wrapped(parts, self.width)
        painted = ("\n".join(self._styled(line, style) for line in part.split("\n")) for part, style in parts)
        return "".join(painted).split("\n")

    def prose(self, text: str) -> Iterable[str]:
        from cdbsh.render.markdown import rendered  # its parser is slow to import

        if len(text) > MOST_WRAPPED:
            return text.split("\n")
        lines = rendered(text, self._console.width)
        return ("".join(self._styled(printable(part.text), part.style) for part in line).rstrip() for line in lines)

    def _wrapped(self, parts: Iterable[tuple[str, Style | None]], width: int | None) -> Iterator[str]:
        text = Text.assemble(*((text, style or "") for text, style in parts))
        for line in text.wrap(self._console, width or self._console.width, tab_size=4):
            line.rstrip()
            yield "".join(self._styled(part.text, part.style) for part in line.render(self._console))

    def _styled(self, text: str, style: Style | None) -> str:
        return style.render(text) if style and self.color else text


def _marked(text: str, words: Sequence[str]) -> Iterator[tuple[str, Style | None]]:
    longest_first = "|".join(map(re.escape, sorted(words, key=len, reverse=True)))
    word = rf"((?:(?<![A-Za-z])|(?=[^a-z]))(?i:{longest_first})(?:(?<=[A-Z])[A-Z]+(?![a-z])|[a-z]*))"
    return ((part, THEME["match"] if index % 2 else None) for index, part in enumerate(re.split(word, text)))
