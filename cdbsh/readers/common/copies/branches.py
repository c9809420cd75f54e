"""What the readers share that make a new session from the start of an old one."""

import json
from collections.abc import Iterable

from cdbsh.core.errors import CdbshError
from cdbsh.sources.source import Record


class OnlyALogError(CdbshError):
    def __init__(self) -> None:
        super().__init__("this is what a headless run printed, which its agent cannot load; resume the session's id")


def as_lines(records: Iterable[Record]) -> bytes:
    """With no spaces, since the agents look for some fields in a line without parsing it."""
    lines = (json.dumps(record, ensure_ascii=False, separators=(",", ":")) + "\n" for record in records)
    return "".join(lines).encode(errors="backslashreplace")  # which spells a lone surrogate as JSON does
