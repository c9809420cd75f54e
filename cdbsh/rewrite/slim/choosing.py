"""Choosing the middle turns of a session that can go, never parting a call from its result."""

from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from hashlib import sha256
from itertools import accumulate, islice
from typing import NamedTuple

from cdbsh.core.pages import Page
from cdbsh.image.records.leaves import is_id
from cdbsh.rewrite.slim.messages import Value, history_in, values
from cdbsh.text.encoding import encode


class PlacedMessage(NamedTuple):
    """One record of a log, or one item of a document's list."""

    start: int
    end: int
    pages: list[Page]  # those first seen here, with a call standing for its result too
    calls: set[bytes]  # the ids that it mentions

    def has(self, *kinds: str) -> bool:
        return any(page.kind in kinds for page in self.pages)


def messages(lines: Iterable[bytes], pages: Iterable[Page]) -> list[PlacedMessage]:
    by_call: defaultdict[bytes, list[Page]] = defaultdict(list)
    by_digest: defaultdict[bytes, deque[Page]] = defaultdict(deque)
    for page in pages:
        (by_call[encode(page.call_id)] if page.kind in ("call", "result") else by_digest[page.digest]).append(page)
    ids, found = set(by_call), []
    for value in (value for value in _listed(values(lines)) if value.node.form == "object"):
        strings = [inner for inner in value.node.descendants() if inner.text]
        calls = {string.text for string in strings if string.text in ids and is_id(string)}
        held = [page for call in calls for page in by_call.pop(call, ())]
        held += [same.popleft() for string in strings if (same := by_digest.get(sha256(string.text).digest()))]
        found.append(PlacedMessage(start=value.start, end=value.end, pages=held, calls=calls))
    return found


def _listed(tops: Iterator[Value]) -> Iterator[Value]:
    """The records of a log, or the messages of a file that is one document."""
    first = list(islice(tops, 2))
    history = history_in(first[0].node) if len(first) == 1 else None
    yield from map(first[0].at, history.children) if history else first
    yield from tops


def choose(
    listed: Sequence[PlacedMessage],
    pinned: Collection[int],
    fixed: Iterable[int],
    frees: Callable[[Page], int],
    wanted: int,
) -> Sequence[PlacedMessage]:
    """The earliest run of whole turns that frees what is wanted, or else the one that frees most.

    It holds no page in `pinned`, and none of the file's offsets in `fixed`.
    """
    offsets, edges = sorted(fixed), _edges(listed)
    freed = [0, *accumulate(sum(map(frees, message.pages)) for message in listed)]
    runs = [(0, 0)]
    first: int | None = None
    for index, message in enumerate(listed):
        if index in edges:
            first = index if first is None else first
            runs.append((first, index))
        is_fixed = bisect_left(offsets, message.start) < bisect_left(offsets, message.end)
        if is_fixed or any(page.number in pinned for page in message.pages):
            first = None
    start, end = max(runs, key=lambda run: min(wanted, freed[run[1]] - freed[run[0]]))
    return listed[start:end]


def _edges(listed: Sequence[PlacedMessage]) -> set[int]:
    """The gaps after the first response, each before a prompt or after a result, at which no call is waiting."""
    last_mention = {call: index for index, message in enumerate(listed) for call in message.calls}
    edges, busy_until, answered = set(), -1, False
    for index, message in enumerate(listed):
        if answered and busy_until < index and (message.has("prompt") or listed[index - 1].calls):
            edges.add(index)
        answered |= message.has("reply", "call")
        busy_until = max([busy_until, *(last_mention[call] for call in message.calls)])
    return edges
