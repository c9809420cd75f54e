"""What a thread holds so far, for the records that take some of it back."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cdbsh.core.events import Entry, Rewind


class _Standing(NamedTuple):
    id: str
    ordinal: int
    text: int | None  # a hash, of a prompt or a note


class Past:
    def __init__(self, thread: str) -> None:
        self._thread = thread
        self._standing: list[_Standing] = []
        self._prompts: list[int] = []  # positions in `_standing`
        self._in_context: dict[int, list[str]] = {}  # entry ids, by the hash of their text

    def add(self, entry: Entry, ordinal: int) -> None:
        text = hash(entry.text) if entry.kind in ("prompt", "note") else None
        if entry.kind == "prompt":
            self._prompts.append(len(self._standing))
        self._standing.append(_Standing(id=entry.id, ordinal=ordinal, text=text))
        if text is not None:
            self._in_context.setdefault(text, []).append(entry.id)

    def holds(self, entry: Entry) -> bool:
        return bool(self._in_context.get(hash(entry.text)))

    def ends_with(self, entry: Entry) -> bool:
        return bool(self._standing) and self._standing[-1].text == hash(entry.text)

    def keep(self, repeated: Iterable[Entry]) -> tuple[str, ...]:
        """The ids of the entries that a compaction repeats. Of those with one text it keeps the newest."""
        kept: dict[int, list[str]] = {}
        for entry in repeated:
            if copies := self._in_context.get(hash(entry.text)):
                kept.setdefault(hash(entry.text), []).insert(0, copies.pop())
        self._in_context = kept
        return tuple(dict.fromkeys(entry_id for copies in kept.values() for entry_id in copies))

    def roll_back(self, turns: int) -> Iterator[Rewind]:
        """Abandon the last turns, as older versions record it."""
        if turns > 0 and self._prompts:
            yield self._cut(self._prompts[-turns:][0])

    def revert_to(self, ordinal: int) -> Iterator[Rewind]:
        """Abandon the records from this one on."""
        position = len(self._standing)
        while position and self._standing[position - 1].ordinal >= ordinal:
            position -= 1
        if position < len(self._standing):
            yield self._cut(position)

    def _cut(self, position: int) -> Rewind:
        rewind = Rewind(self._standing[position].id, self._thread)
        for gone in reversed(self._standing[position:]):
            if gone.text is not None and self._in_context.get(gone.text, [])[-1:] == [gone.id]:
                self._in_context[gone.text].pop()
        del self._standing[position:]
        while self._prompts and self._prompts[-1] >= position:
            self._prompts.pop()
        return rewind
