"""The four APIs, and the paths at which each takes a conversation."""

import re
from typing import NamedTuple

from cdbsh.live.gateway.wire import requests
from cdbsh.live.gateway.wire.items import ItemReader


class WireFormat(NamedTuple):
    name: str
    turn_paths: str  # a pattern for the end of a path at which the model answers
    other_paths: str  # likewise, where a conversation is only counted or compacted
    messages: str  # the member that holds them
    system: tuple[str, ...]  # the members that may hold a system prompt
    read: ItemReader
    wrappers: tuple[str, ...] = ()  # members in which the whole request may be wrapped


ANTHROPIC = WireFormat(
    name="anthropic",
    turn_paths=r"/messages|:rawPredict|:streamRawPredict",
    other_paths=r"/messages/count_tokens",
    messages="messages",
    system=("system",),
    read=requests.anthropic_items,
)
RESPONSES = WireFormat(
    name="responses",
    turn_paths=r"/responses",
    other_paths=r"/responses/(?:compact|input_tokens)",
    messages="input",
    system=("instructions",),
    read=requests.responses_items,
)
CHAT = WireFormat(
    name="chat",
    turn_paths=r"/chat/completions",
    other_paths=r"/chat/completions/count_tokens",
    messages="messages",
    system=(),
    read=requests.chat_items,
)
GEMINI = WireFormat(
    name="gemini",
    turn_paths=r":generateContent|:streamGenerateContent",
    other_paths=r":countTokens|/cachedContents",
    messages="contents",
    system=("systemInstruction", "system_instruction"),
    read=requests.gemini_items,
    wrappers=("request", "generateContentRequest"),
)
DIALECTS = (ANTHROPIC, RESPONSES, CHAT, GEMINI)


class Endpoint(NamedTuple):
    dialect: WireFormat
    is_turn: bool


def endpoint_at(path: str) -> Endpoint | None:
    """None for a path that takes no conversation that we know of."""
    for dialect in DIALECTS:
        if found := re.search(f"(?:({dialect.turn_paths})|{dialect.other_paths})/*$", path):
            return Endpoint(dialect, is_turn=found[1] is not None)
    return None
