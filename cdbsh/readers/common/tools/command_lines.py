"""A command that was recorded as a list of words."""

import re
from collections.abc import Sequence

_SHELL = r"(?i)(?:^|[/\\])(?:(?:ba|z|da|k|a|fi)?sh|pwsh|powershell)(?:\.exe)?\Z"


def script_of(words: Sequence[object]) -> str:
    """What a shell was given to run. Empty if the words do not start a shell with a script."""
    match words:
        case [str(program), *_, "-c" | "-lc" | "-Command", str(script)] if re.search(_SHELL, program):
            return script
    return ""


def command_line(words: Sequence[object]) -> str:
    """No shell read the words, so they are quoted: a `;` in one of them ends nothing."""
    if script := script_of(words):
        return script
    import shlex  # few commands need it

    return shlex.join(map(str, words))
