"""A fork or a revert names the byte of its base at which their shared past ends, and resumes only if that holds."""

import re
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from cdbsh.readers.common.records import sound_records
from cdbsh.readers.terminal.codex.header import RolloutHeader
from cdbsh.readers.terminal.codex.places import RolloutFile
from cdbsh.sources.source import Source
from cdbsh.system import files

_OFFSET = rb'(?<="end_byte_offset":)( ?)\d+'


def mend(copies: Sequence[Path]) -> None:
    """Set the offset in each file whose base is among them."""
    by_id = {file.id: file.path for file in map(RolloutFile.at, copies) if file}
    headers = {path: RolloutHeader.of(_source(path)) for path in copies}
    # A mended header may change its length, so a base is mended before the files that go on from it.
    for path, header in sorted(headers.items(), key=lambda pair: pair[1].base_end):
        if header.base in by_id:
            _set_offset(path, _bytes_before(by_id[header.base], header.base_end))


def _bytes_before(base: Path, ordinal: int) -> int:
    size = 0
    for line in _source(base).lines():
        for record in sound_records([line]):
            if isinstance(record.get("ordinal"), int) and record["ordinal"] >= ordinal:
                return size
        size += len(line)
    return size


def _set_offset(path: Path, offset: int) -> None:
    lines = _source(path).lines()
    header = next(lines)
    mended = re.sub(_OFFSET, rb"\g<1>%d" % offset, header, count=1)
    if mended != header:
        files.write(path, chain([mended], lines))


def _source(path: Path) -> Source:
    return Source(path.parent, path.name)
