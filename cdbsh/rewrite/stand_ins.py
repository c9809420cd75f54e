"""A message from the user, in each agent's format, that can take the place of a run of its records."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

Record = dict[str, Any]
StandIn = Callable[[Sequence[Record], str], Record]  # from the records that go, and the text

_SHARED = ("timestamp", "sessionId", "cwd", "version", "isSidechain")


def _message(_gone: Sequence[Record], text: str) -> Record:
    return {"role": "user", "content": text}


def _claude_code(gone: Sequence[Record], text: str) -> Record:
    links = _links([record for record in gone if not record.get("isSidechain")], "uuid", "parentUuid")
    return links | {"type": "user", "isMeta": True, "message": _message(gone, text)}


def _codex(gone: Sequence[Record], text: str) -> Record:
    item = {"type": "message", "role": "user", "content": [{"type": "input_text", "text": text}]}
    if "payload" not in gone[-1]:  # an older rollout
        return item
    return _picked(gone[-1], "timestamp", "ordinal") | {"type": "response_item", "payload": item}


def _copilot(gone: Sequence[Record], text: str) -> Record:
    return _links(gone, "id", "parentId") | {"type": "user.message", "data": {"content": text}}


def _gemini(gone: Sequence[Record], text: str) -> Record:
    return _links(gone, "id", "") | {"type": "user", "content": text}


def _opencode(gone: Sequence[Record], text: str) -> Record:
    info = _picked(gone[-1].get("info"), "id", "sessionID", "time") | {"role": "user"}
    return {"info": info, "parts": [{"type": "text", "text": text}]}


def _pi(gone: Sequence[Record], text: str) -> Record:
    return _links(gone, "id", "parentId") | {"type": "message", "message": _message(gone, text)}


def _links(gone: Sequence[Record], own: str, parent: str) -> Record:
    """The first record's parent and the last one's id, so that the chain stays whole with no other record edited."""
    chained = [record for record in gone if own in record] or [{}]
    return _picked(chained[0], parent) | _picked(chained[-1], own, *_SHARED)


def _picked(record: Any, *names: str) -> Record:
    return {name: record[name] for name in names if isinstance(record, dict) and name in record}


STAND_INS: Mapping[str, StandIn] = {
    **dict.fromkeys(("anthropic", "mini-swe", "openai-chat", "openai-responses"), _message),
    "claude-code": _claude_code,
    "codex": _codex,
    "copilot": _copilot,
    "gemini": _gemini,
    "opencode": _opencode,
    "pi": _pi,
}
