import shutil
import subprocess

import pytest
from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.document import Document
from rich.cells import cell_len

from cdbsh.render import highlight
from cdbsh.render.blocks import Chart, Code, Grid, Styled, clipped, clipped_line, left, right
from cdbsh.render.layout import Layout
from cdbsh.render.terminal import TerminalLayout
from cdbsh.shell.completion import ShellCompleter
from tests.sessions import DEMO


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("tomb", ["tombstone"]),
        ("info pl", ["plugins"]),
        ("bt --t", ["--tool", "--thread"]),
        ("bt --errors --kind re", ["reply", "result"]),
        ("bt --thread a", ["a7c41e0"]),
        ("x 5", ["5", "50", "51", "52"]),
        ("x/", ["x/r", "x/x", "x/n", "x/t"]),
        ("file fees", ["shop/fees.py", "tests/test_fees.py"]),
        ("file shop/fees.py@43", ["shop/fees.py@43"]),
        ("set bu", ["budget"]),
        ("nonsense ", []),
    ],
)
def test_completion(attach, typed, expected):
    found = ShellCompleter(attach(DEMO)).get_completions(Document(typed), CompleteEvent())
    assert [one.text for one in found] == expected


def test_a_grid_is_clipped_to_the_width_in_cells():
    grid = Grid((right("n"), clipped("text"), left("end")), [("1", "日本語" * 30, "a"), ("22", "short\nline", "b")])
    lines = list(TerminalLayout(30, color=False).lines(grid))
    assert [cell_len(line) for line in lines] == [30, 28, 28]
    assert lines[2] == "22  short line             b"


@pytest.mark.parametrize("layout", [Layout(), TerminalLayout(80, color=False)])
@pytest.mark.parametrize("text", ["\x1b[2J", "\x9b2J", "\r", "\u202e", "\U000e0041", "\udcb2"])
def test_no_block_lets_a_control_character_through(layout, text):
    for block in (text, Styled(text), [text], Code(text + "."), clipped_line(text), Chart([1], text, text)):
        assert all(line.isprintable() for line in layout.lines(block))


def test_a_chart_keeps_the_peak_when_values_share_a_column():
    lines = list(Layout(14).lines(Chart([0] * 99 + [8], "a", "z", {0: Styled("!")}, height=1)))
    assert lines == ["8 │          █", "  └!──────────", "   a         z"]


def test_highlighting_keeps_the_text_and_gives_up_on_a_slow_lexer(monkeypatch):
    source = "def f():\r\n\treturn '[x]'"
    parts = highlight.highlighted(source, "C:\\src\\a.py")
    assert len(parts) > 3
    assert "".join(part for part, _ in parts) == source
    monkeypatch.setattr(highlight, "MAX_SECONDS", 0.01)
    assert len(highlight.highlighted(source * 8000, "a.py")) == 1


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
@pytest.mark.parametrize(("words", "expected"), [("cdbsh att", "attach"), ("cdbsh attach --bat", "--batch")])
def test_bash_completion(cdbsh, words, expected):
    trial = f"COMP_WORDS=({words}); COMP_CWORD={words.count(' ')}; _cdbsh; echo ${{COMPREPLY[@]}}"
    script = cdbsh("completion", "bash").text + trial
    assert subprocess.run(["bash", "-c", script], capture_output=True, text=True).stdout.strip() == expected
