"""What was done to each text that was sent, so that the same is done ever after.

A line is `CHECK KEY SPLICES`. The key is a keyed hash, and the splices hold only places and our own marks.
"""

import json
from collections.abc import Mapping
from hashlib import blake2b
from pathlib import Path

from cdbsh.image.records.splice import Edit
from cdbsh.live.admission.records import GrowingFile

Splices = list[list[Edit]]  # for each of an item's texts. Empty if the item went as it came


class SentTexts:
    def __init__(self, file: Path, secret: bytes) -> None:
        self._file = GrowingFile(file)
        self._secret = secret
        self._splices: dict[bytes, Splices] = {}

    def refresh(self) -> None:
        """A damaged line counts for nothing, so its text is screened again."""
        for line in self._file.new_lines():
            check, _, entry = line.partition(b" ")
            if check == self._check(entry):
                key, _, written = entry.decode().partition(" ")
                splices = [
                    [Edit(start, end, mark.encode()) for start, end, mark in some] for some in json.loads(written)
                ]
                self._splices.setdefault(bytes.fromhex(key), splices)

    def get(self, key: bytes) -> Splices | None:
        return self._splices.get(key)

    def keep(self, decided: Mapping[bytes, Splices]) -> None:
        """Call this before they are sent."""
        lines = []
        for key, splices in decided.items():
            written = json.dumps([[(start, end, mark.decode()) for start, end, mark in some] for some in splices])
            entry = f"{key.hex()} {written}".encode()
            lines.append(self._check(entry) + b" " + entry)
        self._file.append(lines)
        self._splices |= decided

    def _check(self, entry: bytes) -> bytes:
        return blake2b(entry, key=self._secret, digest_size=8, person=b"line").hexdigest().encode()
