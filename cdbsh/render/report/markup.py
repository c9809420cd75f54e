"""Text as HTML. Whatever came from a transcript passes through here, and stays text."""

from collections.abc import Sequence, Set
from html import escape
from itertools import groupby
from typing import Any

from markdown_it.renderer import RendererHTML
from markdown_it.token import Token

from cdbsh.render.blocks import Line, parts_of
from cdbsh.render.markdown import PARSER
from cdbsh.render.report.document import Unnamer
from cdbsh.text.display import printable

_DIFF_CLASSES = {"+": "added", "-": "removed", "@": "hunk"}


class Markup:
    def __init__(self, unnamed: Unnamer, shown: Set[int]) -> None:
        self._unnamed, self._shown = unnamed, shown
        self._prose = _ProseRenderer()

    def text(self, text: str) -> str:
        return _escaped(self._unnamed(text))

    def line(self, line: Line) -> str:
        parts = ((self.text(text), style) for text, style in parts_of(line) if style != "hint")
        return "".join(f'<span class="{style}">{text}</span>' if style else text for text, style in parts)

    def sentence(self, sentence: str) -> str:
        """Only backticks mean anything in it, so that `__init__` is not set in bold."""
        parts = self.text(sentence).split("`")
        if len(parts) % 2 == 0:
            return "`".join(parts)
        return "".join(f"<code>{part}</code>" if index % 2 else part for index, part in enumerate(parts))

    def prose(self, markdown: str) -> str:
        tokens = PARSER.parse(printable(self._unnamed(markdown)))
        # Once more, since an entity can spell a character that reverses the text.
        return printable(self._prose.render(tokens, PARSER.options, {}))

    def diff(self, diff: str) -> str:
        return _coloured(self._unnamed(diff))

    def link(self, page: int, content: str, attributes: str = "") -> str:
        """To a page, if the report has it. The content and the attributes must be HTML already."""
        target = f' href="#p{page}"' if page in self._shown else ""
        return f"<a{target}{attributes and ' '}{attributes}>{content}</a>"


def _escaped(text: str) -> str:
    return escape(printable(text))


def _coloured(diff: str) -> str:
    runs = groupby(_escaped(diff).removesuffix("\n").split("\n"), lambda line: _DIFF_CLASSES.get(line[:1], "same"))
    spans = "".join(f'<span class="{name}">' + "\n".join(lines) + "\n</span>" for name, lines in runs)
    return f'<pre class="diff">{spans}</pre>'


class _ProseRenderer(RendererHTML):
    """Each method is named after the tokens that it writes."""

    def link_open(self, tokens: Sequence[Token], index: int, _: Any, state: dict[str, str]) -> str:
        """A link is never live, but its address is there to read."""
        link, words = tokens[index], tokens[index + 1].content
        address = PARSER.normalizeLinkText(str(link.attrs["href"]))
        names_its_file = address.startswith("/") and address.endswith(f"/{words}")
        is_spelled_out = link.markup == "autolink" or words == address or names_its_file
        state["address"] = "" if is_spelled_out else f"{address} {link.attrs.get('title', '')}".strip()
        return ""

    def link_close(self, tokens: Sequence[Token], index: int, _: Any, state: dict[str, str]) -> str:
        address = state.pop("address")
        return address and f' <span class="dim">({escape(address)})</span>'

    def softbreak(self, *_: Any) -> str:
        """People paste logs and lists into a prompt, so a line that ends stays ended."""
        return "<br>\n"

    def heading_open(self, *_: Any) -> str:
        return "<h4>"  # below all of the report's own

    def heading_close(self, *_: Any) -> str:
        return "</h4>\n"

    def fence(self, tokens: Sequence[Token], index: int, *_: Any) -> str:
        code = tokens[index]
        return _coloured(code.content) if code.info.strip() == "diff" else f"<pre>\n{escape(code.content)}</pre>"
