"""Going through records outside a reading, where damage is not counted."""

from collections.abc import Iterable, Iterator

from cdbsh.sources import jsonl
from cdbsh.sources.source import Record


def sound_records(lines: Iterable[bytes]) -> Iterator[Record]:
    return (record for _, record in jsonl.records(lines, Record, damaged=lambda _: None))
