"""How a report shortens and sums up.

A cut never falls within a word, since half of a name or an address could no longer be recognised and replaced.
"""

import re

from cdbsh.analysis.activity import Activity
from cdbsh.render.blocks import Line, Style, Styled, dim
from cdbsh.text.display import LABEL_LENGTH, one_line, strip_ansi
from cdbsh.text.wording import counted

MOST_CHARACTERS = 20_000
RUN_OUTCOMES = {"pass": Styled("passed", "good"), "fail": Styled("failed", "error"), "unknown": dim("unknown")}

_STYLES: dict[str, Style] = {
    "tests_failed": "error",
    "tests_passed": "good",
    "other_errors": "warning",
    "stopped": "warning",
}
_PART_OF_WORD = r"[\w.%+@-]{0,100}"


def opening(text: str) -> str:
    """The start of a text, for one line."""
    line = one_line(text, LABEL_LENGTH + 1)
    if len(line) > LABEL_LENGTH:
        line = line[: LABEL_LENGTH - 1].rstrip() + "…"
    return f"{_without_last_word(line[:-1])}…" if line.endswith("…") else line


def both_ends(text: str) -> str:
    """A long text keeps both ends, since a log says at its end how things went."""
    text, half = strip_ansi(text), MOST_CHARACTERS // 2
    if len(text) <= MOST_CHARACTERS:
        return text
    start, end = _without_last_word(text[:half]), _without_first_word(text[-half:])
    return f"{start}\n\n[{counted(len(text) - len(start) - len(end), 'character')} left out]\n\n{end}"


def _without_first_word(text: str) -> str:
    return re.sub(rf"\A{_PART_OF_WORD}", "", text, count=1, flags=re.ASCII)


def _without_last_word(text: str) -> str:
    return _without_first_word(text[::-1])[::-1].rstrip()


def activity_line(activity: Activity) -> Line:
    """As `read` words it, with the test runs and the errors in colour."""
    parts = [Styled(phrase, _STYLES.get(field, "")) for field, phrase in activity.phrases().items()]
    line: list[str | Styled] = [piece for part in parts for piece in (", ", part)]
    return line[1:]
