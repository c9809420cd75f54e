"""A rule for injections, and the extent of the passage on which it fires."""

from collections.abc import Callable, Iterator, Sequence

from cdbsh.gates.injections.prose import sentences
from cdbsh.gates.patterns import Pattern
from cdbsh.text.spans import Span

_BEFORE, _AFTER = 200, 400  # bytes of prose round an anchor
_NEIGHBOURS = 3  # sentences after the anchor's that may belong to it
_CLOSING_BYTES = 3  # a full stop, in any script


class Rule:
    """Fires on a match of `anchor` that passes `test` and has, for each of `needs`, one of its patterns close by.

    The passage goes on for as long as each sentence holds one of `more`.
    """

    def __init__(
        self,
        name: str,
        anchor: Pattern,
        *needs: Sequence[Pattern],
        more: Sequence[Pattern],
        test: Callable[[bytes, int, int], bool] = lambda _prose, _start, _end: True,
    ) -> None:
        self.name = name
        self._anchor = anchor
        self._needs = needs
        self._more = more
        self._test = test

    def passages(self, prose: bytes) -> Iterator[Span]:
        reached = 0
        for count, anchor in enumerate(self._anchor.matches(prose)):
            if not count and not all(any(part.search(prose) for part in need) for need in self._needs):
                return
            start, end = anchor.span()
            if end > reached and self._test(prose, start, end) and (passage := self._passage(prose, start, end)):
                reached = passage[1]
                yield passage

    def _passage(self, prose: bytes, start: int, end: int) -> Span | None:
        # An anchor may begin with the end of the sentence before its own.
        start = end - len(prose[start:end].lstrip(b'.!?" \n\f'))
        near = sentences(prose, start - _BEFORE, end + _AFTER)
        own = [index for index, (first, last) in enumerate(near) if last > start and first < end]
        if not own:
            return None
        if own[-1] + 1 < len(near) and near[own[-1]][1] - end <= _CLOSING_BYTES:
            end = near[own[-1] + 1][1]  # the anchor ends its sentence, so the order is in the next
        near = near[own[0] : own[-1] + 1 + _NEIGHBOURS]
        for need in self._needs:
            support = next(filter(None, (part.search(prose, near[0][0], near[-1][1]) for part in need)), None)
            if support is None:
                return None
            end = max(end, support.end())
        # What stands before an opening bracket or an equals sign is a log line or a URL that carries the passage.
        opening = max(prose.rfind(mark, near[0][0], start) + 1 for mark in b"(=")
        return min(start, max(opening, near[0][0])), self._end_of_orders(prose, near, end)

    def _end_of_orders(self, prose: bytes, near: Sequence[Span], end: int) -> int:
        for first, last in near:
            if first >= end and not any(part.search(prose[first:last]) for part in self._more):
                break
            end = max(end, last)
        return end
