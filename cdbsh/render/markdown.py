"""Markdown for a terminal, with none of its text lost and nothing in it that a terminal would act on."""

from collections.abc import Iterator
from itertools import dropwhile
from typing import Any, ClassVar

from markdown_it import MarkdownIt
from rich.console import Console, ConsoleOptions, RenderResult
from rich.markdown import CodeBlock, Heading, Markdown, TableElement
from rich.padding import Padding
from rich.segment import Segment
from rich.table import Table
from rich.text import Text
from rich.theme import Theme

from cdbsh.render.colors import CYAN
from cdbsh.render.highlight import highlighted

# What looks like HTML or a picture stays text: rich would drop it.
PARSER = MarkdownIt("commonmark", {"html": False}).enable(["strikethrough", "table"]).disable(["image", "reference"])
_THEME = Theme(
    {
        "markdown.code": CYAN,
        "markdown.block_quote": "italic",
        "markdown.hr": "dim",
        "markdown.list": "none",
        "markdown.table.border": "dim",
        "markdown.table.header": "bold",
        "markdown.code_block": "none",
        "markdown.link": "none",
        "markdown.link_url": "underline",
        "markdown.item.bullet": "dim",
        "markdown.item.number": "dim",
    }
)


class _Heading(Heading):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield Text(self.text.plain, "bold underline" if self.tag in ("h1", "h2") else "bold")


class _CodeBlock(CodeBlock):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        parts = highlighted(self.text.plain.rstrip(), self.lexer_name)
        yield Padding.indent(Text.assemble(*((part, style or "") for part, style in parts)), 2)


class _Table(TableElement):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for table in super().__rich_console__(console, options):
            if isinstance(table, Table):
                for column in table.columns:
                    column.overflow = "fold"
            yield table


class _Markdown(Markdown):
    elements: ClassVar[dict[str, Any]] = Markdown.elements | {
        "heading_open": _Heading,
        "fence": _CodeBlock,
        "code_block": _CodeBlock,
        "table_open": _Table,
    }

    def __init__(self, text: str) -> None:
        super().__init__("", hyperlinks=False)
        self.parsed = PARSER.parse(text)
        # People paste logs and lists into a prompt, so a line that ends stays ended.
        for token in (inner for outer in self.parsed for inner in outer.children or []):
            if token.type == "softbreak":
                token.type = "hardbreak"


def rendered(text: str, width: int) -> Iterator[list[Segment]]:
    lines = Console(width=width, theme=_THEME).render_lines(_Markdown(text), pad=False)
    return dropwhile(lambda line: not any(part.text.strip() for part in line), lines)
