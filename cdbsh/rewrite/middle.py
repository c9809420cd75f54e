"""Replacing the middle turns of a session with one stub, never parting a call from its result."""

import json
from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from hashlib import sha256
from itertools import accumulate, islice
from typing import Any, NamedTuple

from cdbsh.core.jsonl import salvage
from cdbsh.core.pages import MAIN, Page
from cdbsh.core.text import encode
from cdbsh.rewrite.copies import is_id
from cdbsh.rewrite.history import Value, history_in, values

_MESSAGE_LISTS = ("anthropic", "openai-chat", "openai-responses")
FORMATS = frozenset({"claude-code", "codex", "copilot", "pi", *_MESSAGE_LISTS})


class Message(NamedTuple):
    """One record of a log, or one item of a document's list."""

    start: int
    end: int
    pages: list[Page]  # of the main thread: those first seen here, with a call standing for its result too
    calls: set[bytes]  # the ids that it mentions


class Cut(NamedTuple):
    start: int
    end: int
    messages: int


def messages(lines: Iterable[bytes], pages: Sequence[Page]) -> list[Message]:
    by_call: defaultdict[bytes, list[Page]] = defaultdict(list)
    by_digest: defaultdict[bytes, deque[Page]] = defaultdict(deque)
    for page in (page for page in pages if page.thread == MAIN):
        (by_call[encode(page.call_id)] if page.kind in ("call", "result") else by_digest[page.digest]).append(page)
    ids, found = set(by_call), []
    for node, _, offset in _listed(values(lines)):
        strings = [inner for inner in node.descendants() if inner.text]
        calls = {string.text for string in strings if string.text in ids and is_id(string)}
        held = [page for call in calls for page in by_call.pop(call, ())]
        held += [same.popleft() for string in strings if (same := by_digest.get(sha256(string.text).digest()))]
        found.append(Message(offset + node.start, offset + node.end, held, calls))
    return found


def _listed(tops: Iterator[Value]) -> Iterator[Value]:
    first = list(islice(tops, 2))
    history = history_in(first[0].node) if len(first) == 1 else None
    yield from map(first[0].at, history.children) if history else first
    yield from tops


def choose(listed: Sequence[Message], pinned: Collection[int], fixed: Iterable[int], excess: int) -> Cut | None:
    """The earliest run of whole turns that frees `excess` bytes, or else the one that frees most.

    It holds no page in `pinned`, and none of the file's offsets in `fixed`.
    """
    places = sorted(fixed)
    before = [0, *accumulate(sum(page.size for page in message.pages if not page.unseen) for message in listed)]
    edges = _edges(listed)
    runs: list[tuple[int, int]] = []
    first: int | None = None
    for index, message in enumerate([*listed, None]):
        if index in edges:
            if first is None:
                first = index
            elif before[index] > before[first]:
                runs.append((first, index))
        if message and (any(page.number in pinned for page in message.pages) or _holds(message, places)):
            first = None
    if not runs:
        return None
    start, end = max(runs, key=lambda run: min(excess, before[run[1]] - before[run[0]]))
    return Cut(listed[start].start, listed[end - 1].end, end - start)


def _holds(message: Message, places: list[int]) -> bool:
    return bisect_left(places, message.start) < bisect_left(places, message.end)


def _edges(listed: Sequence[Message]) -> set[int]:
    """The gaps after the first prompt, each beside a prompt or after a result, at which no call is waiting."""
    last_mention = {call: index for index, message in enumerate(listed) for call in message.calls}
    edges, busy_until, begun = set(), -1, False
    for index, message in enumerate(listed):
        is_prompt = any(page.kind == "prompt" for page in message.pages)
        if is_prompt and begun and busy_until < index:
            edges.add(index)
        begun |= is_prompt
        busy_until = max([busy_until, *(last_mention[call] for call in message.calls)])
        if begun and busy_until <= index and (is_prompt or message.calls):
            edges.add(index + 1)
    return edges - {len(listed)}  # the last message stays


def stand_in(agent: str, removed: bytes, stub: str) -> bytes:
    """A message from the user that says `stub`. It takes over the links of the records that it replaces."""
    message = {"role": "user", "content": stub}
    if agent in _MESSAGE_LISTS:
        return json.dumps(message).encode()
    gone = [record for record in salvage(removed)[0] if isinstance(record, dict)]
    if agent == "codex":
        item = {"type": "message", "role": "user", "content": [{"type": "input_text", "text": stub}]}
        record = _picked(gone[-1], "timestamp", "ordinal") | {"type": "response_item", "payload": item}
    elif agent == "claude-code":
        main = [record for record in gone if not record.get("isSidechain")]
        record = _linked(main, "uuid", "parentUuid") | {"type": "user", "isMeta": True, "message": message}
    else:
        said = {"type": "message", "message": message} if agent == "pi" else {"type": "user.message", "data": message}
        record = _linked(gone, "id", "parentId") | said
    return json.dumps(record).encode()


def _linked(gone: list[dict[str, Any]], own: str, parent: str) -> dict[str, Any]:
    chained = [record for record in gone if own in record] or [{}]
    shared = ("timestamp", "sessionId", "cwd", "version", "isSidechain")
    return _picked(chained[0], parent) | _picked(chained[-1], own, *shared)


def _picked(record: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: record[name] for name in names if name in record}
