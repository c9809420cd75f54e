"""Colour, wrapping and paging at a terminal. Only the sixteen standard colours are used, so any theme reads well."""

import os
import re
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import BinaryIO

from rich.cells import cell_len
from rich.console import Console
from rich.style import Style
from rich.text import Text

from cdbsh.core import view
from cdbsh.core.view import Code
from cdbsh.shell.layout import Layout, Spans

THEME: dict[view.Style, Style] = {
    "": Style(),
    "dim": Style(dim=True),
    "heading": Style(bold=True),
    "page": Style(color="cyan"),
    "tool": Style(color="blue", bold=True),
    "command": Style(color="green"),
    "match": Style(color="red", bold=True),
    "good": Style(color="green"),
    "warning": Style(color="yellow"),
    "error": Style(color="red", bold=True),
    "sealed": Style(color="magenta", bold=True),
}
MOST_WRAPPED = 50_000  # characters: rich is slow past this, and the terminal can fold the lines itself
DEFAULT_PAGER = "more" if os.name == "nt" else "less"


class TerminalLayout(Layout):
    def __init__(self, width: int, color: bool) -> None:
        super().__init__(width)
        self.color = color
        self._console = Console(width=width)

    def measure(self, text: str) -> int:
        return len(text) if text.isascii() else cell_len(text)

    def paint(self, spans: Spans) -> str:
        return "".join([self._styled(text, THEME[style]) for text, style in spans])

    def wrap(self, spans: Spans, width: int | None) -> Iterator[str]:
        return self._wrapped(((text, THEME[style]) for text, style in spans), width)

    def code(self, block: Code, text: str) -> Iterable[str]:
        from cdbsh.shell.highlight import highlighted

        language = block.language if self.color else ""
        parts = _marked(text, block.marks) if block.marks else highlighted(text, language)
        if block.wrap and block.first_line is None and len(text) <= MOST_WRAPPED:
            return self._wrapped(parts, self.width)
        painted = ("\n".join(self._styled(line, style) for line in part.split("\n")) for part, style in parts)
        return "".join(painted).split("\n")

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


def page(lines: Iterable[bytes], screen: BinaryIO, size: os.terminal_size) -> None:
    """Write what fits the screen, and send anything longer through the pager."""
    import shutil

    lines = iter(lines)
    first = list(islice(lines, size.lines))
    rows = sum(1 + len(re.sub(rb"\x1b\[[\d;]*m", b"", line).decode()[:-2]) // size.columns for line in first)
    pager = os.environ.get("PAGER", DEFAULT_PAGER).strip()
    if rows < size.lines - 1 or not pager or not shutil.which(pager.split()[0]):
        screen.writelines(chain(first, lines))
        return
    environment = {"LESS": "FRX", "LESSCHARSET": "utf-8", **os.environ}
    environment["LESS"] += " -R"
    process = subprocess.Popen(pager, shell=True, stdin=subprocess.PIPE, env=environment)
    assert process.stdin
    try:
        with suppress(BrokenPipeError), process.stdin:
            process.stdin.writelines(chain(first, lines))
    finally:
        while process.returncode is None:
            with suppress(KeyboardInterrupt):  # the pager has its own use for Ctrl-C
                process.wait()
