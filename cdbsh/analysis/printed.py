"""A command's output, where a script printed the command's whole result as one line of JSON."""

import json
import re

_OUTPUT = r'(?m)^\{[^\n]{0,300}?"wall_time_seconds":[^{}\n]{0,200}?"output":("(?:[^"\\\n]++|\\.)*+")\}+$'


def unwrapped(text: str) -> str:
    """The text with each such line replaced by the output in it."""
    return re.sub(_OUTPUT, _output, text) if '"wall_time_seconds":' in text else text


def _output(line: re.Match[str]) -> str:
    try:
        return str(json.loads(line[1], strict=False))
    except ValueError:  # it was cut short for the model
        return line[0]
