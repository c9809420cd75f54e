"""What is kept of a running session: a private folder of files that only grow, to which many hooks write at once."""

import os
from contextlib import suppress
from pathlib import Path

from cdbsh.system import files, home
from cdbsh.text.encoding import encode


def folder_of(session: str) -> Path:
    """The id comes from outside, so it is never a part of a path."""
    return all_sessions() / files.checksum([encode(session)])


def all_sessions() -> Path:
    return home.home() / "live" / "sessions"


def append(file: Path, lines: list[bytes]) -> None:
    """In one write, which the system does not mix with another's. It starts a new line in case the last was torn."""
    if lines:
        files.make_folder(file.parent)
        with open(file, "ab", opener=lambda path, flags: os.open(path, flags, 0o600)) as opened:
            opened.write(b"\n".join([b"", *lines, b""]))


def read(file: Path, start: int = 0) -> bytes:
    """The whole lines from an offset on."""
    with suppress(FileNotFoundError), file.open("rb") as opened:
        opened.seek(start)
        data = opened.read()
        return data[: data.rfind(b"\n") + 1]
    return b""


class GrowingFile:
    """Keeps up with what other processes add."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._read_to = 0

    def new_lines(self) -> list[bytes]:
        """The whole lines since the last call."""
        data = read(self._file, self._read_to)
        self._read_to += len(data)
        return [line for line in data.split(b"\n") if line]

    def append(self, lines: list[bytes]) -> None:
        append(self._file, lines)


def forget(session: str) -> None:
    delete(folder_of(session))


def delete(folder: Path) -> None:
    """A session's records, and what was paged out of it."""
    for address in read(folder / "paged").split():
        if address.isalnum():
            home.paged_out(address.decode()).unlink(missing_ok=True)
    files.remove_tree(folder)
