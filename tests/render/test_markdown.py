import re

from hypothesis import given
from hypothesis import strategies as st

from cdbsh.render.blocks import Prose
from cdbsh.render.terminal import TerminalLayout


def shown(text, width=40):
    return list(TerminalLayout(width, color=False).lines(Prose(text)))


def test_markdown_is_rendered_and_a_line_that_ends_stays_ended():
    assert shown("# Plan\nfirst **bold**\nsecond\n\n- one\n\n```py\nx = 1\n```") == [
        "Plan",
        "",
        "first bold",
        "second",
        "",
        " • one",
        "",
        "  x = 1",
    ]


def test_what_looks_like_html_or_a_picture_is_not_lost():
    text = " ".join(
        shown(
            "<task>walnut</task>\n\n![quince](hazel.png)\n\n[a]: https://pecan.example\n\n| a | b |\n|-|-|\n| "
            + "almond" * 9
            + " | z |"
        )
    )
    assert all(word in text for word in ("<task>walnut</task>", "quince", "hazel.png", "pecan"))
    assert "…" not in text


@given(
    st.lists(
        st.sampled_from(
            [
                "&#27;",
                "&#13;",
                "&#12;",
                "&#x202e;",
                "\x1b[2J",
                "[a](b)",
                "`",
                "```",
                "\n",
                "|",
                "> ",
                "- ",
                "[red]",
                "x",
            ]
        ),
        max_size=12,
    )
)
def test_nothing_reaches_the_terminal_that_it_would_act_on(pieces):
    assert not re.search("[\x00-\x1f\u202e]", "".join(shown("".join(pieces))))
