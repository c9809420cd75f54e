"""A command's output, where it was recorded within JSON or tags."""

import json
import re

_OUTPUT = r'(?m)^\{[^\n]{0,300}?"wall_time_seconds":[^{}\n]{0,200}?"output":("(?:[^"\\\n]++|\\.)*+")\}+$'
_IN_TAGS = r"(?s)<returncode>-?\d+</returncode>\n<output>\n(.*)</output>\s*"


def untagged(text: str) -> str:
    """The output, if the text is only an exit code and an output in tags."""
    tagged = re.fullmatch(_IN_TAGS, text) if text.startswith("<returncode>") else None
    return tagged[1] if tagged else text


def unwrapped(text: str) -> str:
    """Where a script printed a command's whole result as one line of JSON, the output in place of that line."""
    return re.sub(_OUTPUT, _output, text) if '"wall_time_seconds":' in text else text


def _output(line: re.Match[str]) -> str:
    try:
        return str(json.loads(line[1], strict=False))
    except ValueError:  # it was cut short for the model
        return line[0]
