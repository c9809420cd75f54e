"""Results as Markdown or HTML. Whatever came from a transcript stays text in both."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape
from typing import NamedTuple

from cdbsh.core.pages import Kind
from cdbsh.render.blocks import Block, Chart, Code, Grid, Line, Prose, Raw, parts_of, text_of
from cdbsh.render.layout import Layout
from cdbsh.text.display import printable
from cdbsh.text.markdown import code_span, fenced

MARKDOWN_WIDTH = 110
CHART_WIDTH, CHART_HEIGHT = 900, 160

_HEAD = """<!doctype html>
<html lang="en"><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
:root { color-scheme: light dark }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 60rem; margin: 2rem auto; padding: 0 1rem }
body, pre { overflow-wrap: anywhere }
h2 { border-bottom: 1px solid #8884; margin-top: 2rem }
p { margin: .4rem 0 }
td, th { padding: .1rem .8rem .1rem 0; text-align: left; vertical-align: top; white-space: nowrap }
.right { text-align: right } .wide { white-space: normal }
pre { font-size: 13px; white-space: pre-wrap; background: #8881; padding: .5rem .7rem; margin: .2rem 0 .5rem }
summary { cursor: pointer } .prompt pre { border-left: 3px solid #3b82f6 }
svg { width: 100%; fill: currentColor; font-size: 12px } svg path { fill: #3b82f6 }
.dim, th { color: #888; font-weight: normal } .heading, .tool, .sealed { font-weight: 600 }
.page { color: #0891b2 } .tool { color: #3b82f6 } .good, .command { color: #16a34a }
.warning { color: #ca8a04 } .error, .match { color: #dc2626 } .sealed { color: #c026d3 }
text.error { fill: #dc2626 } text.warning { fill: #ca8a04 }
</style>
"""


class Quotation(NamedTuple):
    kind: Kind
    header: Line
    text: str
    folded: bool


class Document(NamedTuple):
    title: str
    sections: Mapping[str, Sequence[Block]]
    conversation: Iterable[Quotation]


def as_markdown(document: Document) -> Iterator[str]:
    layout = Layout(MARKDOWN_WIDTH)
    yield f"# Post-mortem: {code_span(document.title)}\n"
    for heading, blocks in document.sections.items():
        text = "\n".join(line for block in blocks for line in layout.lines(block))
        yield f"\n## {heading}\n\n{fenced(text)}\n"
    yield "\n## Conversation\n"
    for _, header, text, folded in document.conversation:
        title = " ".join(text_of(parts_of(header)).split())
        if folded:
            yield f"\n<details><summary><code>{_text(title)}</code></summary>\n\n{fenced(text)}\n\n</details>\n"
        else:
            yield f"\n{code_span(title)}\n\n{fenced(text)}\n"


def as_html(document: Document) -> Iterator[str]:
    yield f"{_HEAD}<title>{_text(document.title)}</title>\n<h1>{_text(document.title)}</h1>\n"
    for heading, blocks in document.sections.items():
        yield f"<h2>{heading}</h2>\n"
        yield from map(_block, blocks)
    yield "<h2>Conversation</h2>\n"
    for kind, header, text, folded in document.conversation:
        state = "" if folded else " open"
        yield f'<details class="{kind}"{state}><summary>{_line(header)}</summary><pre>{_text(text)}</pre></details>\n'


def _text(text: str) -> str:
    return escape(printable(text))


def _line(line: Line) -> str:
    return "".join(
        f'<span class="{style}">{_text(text)}</span>' if style else _text(text) for text, style in parts_of(line)
    )


def _block(block: Block) -> str:
    if isinstance(block, Grid):
        return _table(block)
    if isinstance(block, Chart):
        return _chart(block)
    if isinstance(block, Code | Prose | Raw):
        return f"<pre>{_text(chr(10).join(Layout().lines(block)))}</pre>\n"
    return f"<p>{_line(block)}</p>\n"


def _table(grid: Grid) -> str:
    classes = ["wide" if column.is_flexible else column.fit for column in grid.columns]
    titles = [column.title for column in grid.columns]

    def cells(tag: str, row: Sequence[Line]) -> str:
        parts = (f'<{tag} class="{name}">{_line(cell)}</{tag}>' for name, cell in zip(classes, row, strict=True))
        return f"<tr>{''.join(parts)}</tr>\n"

    head = cells("th", titles) if any(titles) else ""
    return f"<table>\n{head}{''.join(cells('td', row) for row in grid.rows)}</table>\n"


def _chart(chart: Chart) -> str:
    step, top, base = CHART_WIDTH / len(chart.values), max(chart.values) or 1, CHART_HEIGHT
    outline = "".join(f"V{base - base * value / top:.1f}h{step:.4f}" for value in chart.values)
    marks = "".join(
        f'<text class="{mark.style}" x="{(index + 0.5) * step:.1f}" y="{base + 14}" text-anchor="middle">'
        f"{_text(mark.text)}</text>"
        for index, mark in chart.marks.items()
    )
    return (
        f'<svg viewBox="0 0 {CHART_WIDTH} {base + 34}" role="img"><path d="M0 {base}{outline}V{base}z"/>{marks}'
        f'<text y="{base + 30}">{_text(chart.first)}</text>'
        f'<text x="{CHART_WIDTH}" y="{base + 30}" text-anchor="end">{_text(chart.last)}</text></svg>\n'
    )
