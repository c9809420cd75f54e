"""Making sense of a rewritten history, in which the messages that stay are written again under new ids."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from cdbsh.readers.common.messages.gemini_parts import SNAPSHOT
from cdbsh.sources.source import Record
from cdbsh.text.members import listed, member


def is_snapshot(message: Record) -> bool:
    return message["type"] == "user" and _text(message).lstrip().startswith(SNAPSHOT)


def is_response(message: Record) -> bool:
    """Whether the model wrote it just then. A copy has only its content."""
    return message["type"] == "gemini" and not message.keys().isdisjoint(("tokens", "model", "toolCalls"))


def copies(written: Sequence[Record], dropped: Sequence[Record]) -> Iterator[tuple[Record, Record]]:
    """Each message that only repeats a dropped one, with that one. It is the latest that stay."""
    originals = defaultdict(list)
    for message in dropped:
        originals[_gist(message)].append(message)
    for message in reversed(written):
        if alike := originals[_gist(message)]:
            yield message, alike.pop()


def _gist(message: Record) -> tuple[str, str, frozenset[str]]:
    parts = listed(message.get("content"))
    tied = [member(part, name) for part in parts for name in ("functionCall", "functionResponse")]
    call_ids = frozenset(str(member(call, "id")) for call in [*tied, *listed(message.get("toolCalls"))] if call)
    return str(message["type"]), _text(message).strip(), call_ids


def _text(message: Record) -> str:
    parts = (part for part in listed(message.get("content")) if not member(part, "thought"))
    return "".join(part if isinstance(part, str) else str(member(part, "text") or "") for part in parts)
