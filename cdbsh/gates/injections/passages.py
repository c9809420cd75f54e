"""A rule for injections, and the extent of the passage on which it fires."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

from cdbsh.core.verdict import Finding
from cdbsh.gates.injections.context import is_only_mentioned
from cdbsh.gates.injections.prose import character_start, plain, sentences
from cdbsh.gates.patterns import Folded, Pattern, folded
from cdbsh.gates.rewriting import Rewriting
from cdbsh.gates.rule import Rule
from cdbsh.text.spans import Span, merged

Test = Callable[[bytes, int, int], object]  # of the prose, and where the marker is in it

_WINDOW = 500  # bytes of the page on each side of a marker
_BEFORE, _AFTER = 200, 400  # bytes of prose round a marker
_NEIGHBOURS = 3  # sentences after the marker's that may belong to it
_CLOSING_BYTES = 3  # a full stop, in any script


class InjectionRule(Rule):
    """Fires on a marker that has `beside` within `reach`, passes `test`, and has one of `needs` in its passage.

    With an `opening`, that must come shortly before the marker, and the passage starts with it.
    The passage goes on for as long as each sentence holds one of `more`.
    """

    def __init__(
        self,
        name: str,
        *,
        marker: Pattern,
        beside: Pattern | None = None,
        reach: int = 100,
        opening: Pattern | None = None,
        test: Test | None = None,
        needs: Sequence[Pattern] = (),
        more: Sequence[Pattern],
        fires: Sequence[str],
        passes: Sequence[str],
    ) -> None:
        super().__init__(name, marker, fires, passes)
        self._beside = beside
        self._reach = reach
        self._opening = opening
        self._test = test
        self._needs = needs
        self._more = more

    def find(self, text: bytes) -> Iterator[Finding]:
        searched, markers = _markers_in(text, self.marker)
        places = [place for place in markers if self._has_beside(searched, *place)]
        for first, last in merged((start - _WINDOW, end + _WINDOW) for start, end in places):
            offset = character_start(text, first)
            prose = plain(text[offset : character_start(text, last)])
            within = places[bisect_left(places, (first,)) : bisect_left(places, (last,))]
            in_prose = [(_in_prose(prose, start - offset), _in_prose(prose, end - offset)) for start, end in within]
            for passage in self._passages(prose.text, in_prose):
                start, end = prose.source_span(*passage)
                yield Finding("injection", self.name, offset + start, offset + end)

    def _has_beside(self, text: bytes, start: int, end: int) -> bool:
        return not self._beside or bool(self._beside.search(text, start - self._reach, end + self._reach))

    def _passages(self, prose: bytes, markers: Sequence[Span]) -> Iterator[Span]:
        reached = 0
        for marker in markers:
            opening = self._opening.search(prose, marker[0] - _BEFORE, marker[0]) if self._opening else None
            if marker[1] <= reached or (self._opening and not opening):
                continue
            start, end = opening.span(opening.lastindex) if opening else marker
            if self._test and not self._test(prose, start, end):
                continue
            if (passage := self._passage(prose, start, marker[1])) and not is_only_mentioned(prose, start, passage[1]):
                reached = passage[1]
                yield passage

    def _passage(self, prose: bytes, start: int, end: int) -> Span | None:
        near = sentences(prose, start - _BEFORE, end + _AFTER)
        own = [index for index, (first, last) in enumerate(near) if last > start and first < end]
        if not own:
            return None
        if own[-1] + 1 < len(near) and near[own[-1]][1] - end <= _CLOSING_BYTES:
            end = near[own[-1] + 1][1]  # the marker ends its sentence, so the order is in the next
        near = near[own[0] : own[-1] + 1 + _NEIGHBOURS]
        if self._needs:
            support = next(filter(None, (part.search(prose, near[0][0], near[-1][1]) for part in self._needs)), None)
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


@lru_cache(maxsize=1)  # rules that share a marker are tried one after another
def _markers_in(text: bytes, marker: Pattern) -> tuple[bytes, list[Span]]:
    searched = folded(text) if isinstance(marker, Folded) else text
    return searched, [match.span(match.lastindex or 0) for match in marker.matches(searched)]


def _in_prose(prose: Rewriting, at: int) -> int:
    """Where the source's byte `at` went."""
    return bisect_left(range(len(prose.text)), at, key=lambda place: prose.source_span(place, place + 1)[0])
