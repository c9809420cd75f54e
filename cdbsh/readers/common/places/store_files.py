"""Telling a store by its first bytes."""

from contextlib import suppress
from pathlib import Path

from cdbsh.system import files

_OPENING_BYTES = 512


def opening_of(path: Path) -> bytes:
    """Empty unless it is a regular file that can be read: what is taken from a pipe is gone."""
    with suppress(OSError):
        if path.is_file():
            return b"".join(files.blocks(path, _OPENING_BYTES))
    return b""
