"""Keeping up with a file of a session that only grows, and that other gateways may add to."""

from pathlib import Path

from cdbsh.live.admission import records


class GrowingFile:
    def __init__(self, file: Path) -> None:
        self.file = file
        self._read_to = 0

    def new_lines(self) -> list[bytes]:
        """The whole lines since the last call."""
        data = records.read(self.file, self._read_to)
        self._read_to += len(data)
        return [line for line in data.split(b"\n") if line]

    def append(self, lines: list[bytes]) -> None:
        records.append(self.file, lines)
