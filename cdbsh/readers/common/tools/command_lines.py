"""A command that was recorded as a list of words."""

from collections.abc import Sequence


def script_of(words: Sequence[object]) -> str:
    """What a shell was given to run. Empty if the words do not start a shell with a script."""
    match words:
        case [_, *_, "-c" | "-lc" | "-Command", str(script)]:
            return script
    return ""


def command_line(words: Sequence[object]) -> str:
    return script_of(words) or " ".join(map(str, words))
