"""Draws docs/demo.svg from a real run on the demo: python -m tests.tools.picture"""

import io

from rich.console import Console
from rich.terminal_theme import MONOKAI
from rich.text import Text

from cdbsh.render.terminal import TerminalLayout
from cdbsh.shell.dispatch import Shell
from tests.sessions import DEMO, ROOT
from tests.tools.scratch import scratch_home

COLUMNS = 92
COMMANDS = ("analyze", "why 45", "outline")
TEMPLATE = """<svg viewBox="0 0 {width} {height}" xmlns="http://www.w3.org/2000/svg">
<style>.{unique_id}-matrix {{ font: {char_height}px/{line_height}px "DejaVu Sans Mono", Menlo, monospace }}
{styles}</style>
<defs>{lines}</defs>{chrome}
<g transform="translate({terminal_x}, {terminal_y})">{backgrounds}<g class="{unique_id}-matrix">{matrix}</g></g>
</svg>
"""


def draw():
    shell, layout = Shell(), TerminalLayout(COLUMNS, color=True)
    console = Console(record=True, width=COLUMNS, file=io.StringIO())
    shell.attach(str(DEMO))
    for index, typed in enumerate(COMMANDS):
        if index:
            console.print()
        console.print(Text(f"(cdb) {typed}", "bold"))
        for block in shell.evaluate(typed).show():
            for line in layout.lines(block):
                console.print(Text.from_ansi(line))
    return console.export_svg(title="cdbsh demo", theme=MONOKAI, code_format=TEMPLATE, unique_id="demo")


if __name__ == "__main__":
    with scratch_home():
        (ROOT / "docs/demo.svg").write_text(draw(), "utf-8")
