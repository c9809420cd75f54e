"""Quoting untrusted text in Markdown, so that it cannot end its quotation."""

import re

from cdbsh.text.display import printable


def fenced(text: str, info: str = "text") -> str:
    text = printable(text).strip("\n")
    fence = "`" * max(_longest_run(text) + 1, 3)
    return f"{fence}{info}\n{text}\n{fence}"


def code_span(text: str) -> str:
    """On one line."""
    text = " ".join(printable(text).split())
    ticks = "`" * (_longest_run(text) + 1)
    padding = " " if "`" in text else ""
    return f"{ticks}{padding}{text}{padding}{ticks}" if text else ""


def _longest_run(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
