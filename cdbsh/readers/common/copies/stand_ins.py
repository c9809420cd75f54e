"""Making a record that takes the place of a run of records."""

from collections.abc import Mapping, Sequence
from typing import Any

from cdbsh.sources.source import Record

_SHARED = ("timestamp", "sessionId", "cwd", "version", "isSidechain")


def user_message(text: str) -> Record:
    return {"role": "user", "content": text}


def links(gone: Sequence[Mapping[str, Any]], *, own: str, parent: str = "") -> Record:
    """The first record's parent and the last one's id, so that the chain stays whole with no other record edited."""
    chained = [record for record in gone if own in record] or [{}]
    return picked(chained[0], parent) | picked(chained[-1], own, *_SHARED)


def picked(record: Any, *names: str) -> Record:
    return {name: record[name] for name in names if isinstance(record, dict) and name in record}
