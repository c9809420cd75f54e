"""The titles that some agents keep outside their transcripts. Every sync asks for each session's."""

from functools import cache
from pathlib import Path

from cdbsh.core.protocols import KeepsTitlesApart
from cdbsh.readers.detect import reader_named
from cdbsh.system import files
from cdbsh.text.encoding import encode


def title_apart(reader_name: str, origin: str, session_id: str) -> str:
    keeper = _title_keeper(reader_name)
    return keeper.title_of(Path(origin), session_id) if keeper and origin else ""


def title_mark(title: str) -> str:
    return files.checksum([encode(title)]) if title else ""


@cache
def _title_keeper(reader_name: str) -> KeepsTitlesApart | None:
    reader = reader_named(reader_name)
    return reader if isinstance(reader, KeepsTitlesApart) else None
