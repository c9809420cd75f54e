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
    encoder = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))
    # That handler spells a lone surrogate as JSON does.
    return b"".join(f"{encoder.encode(record)}\n".encode(errors="backslashreplace") for record in records)
