"""Replacing runs of a text while remembering where each byte came from."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable

from cdbsh.gates.patterns import Pattern
from cdbsh.text.spans import Span


class Rewriting:
    """`text` is `source` with each match of `run` passed through `rewrite`."""

    def __init__(self, source: bytes, run: Pattern, rewrite: Callable[[bytes], bytes]) -> None:
        # Of each replacement: where it starts and ends in `text`, and the span that it replaced.
        self._starts = [0]
        self._ends = [0]
        self._replaced = [(0, 0)]
        pieces = []
        for match in run.matches(source):
            start, end = match.span()
            if (replacement := rewrite(source[start:end])) != source[start:end]:
                unchanged = source[self._replaced[-1][1] : start]
                pieces += [unchanged, replacement]
                self._starts.append(self._ends[-1] + len(unchanged))
                self._ends.append(self._starts[-1] + len(replacement))
                self._replaced.append((start, end))
        self.text = b"".join([*pieces, source[self._replaced[-1][1] :]])

    def source_span(self, start: int, end: int) -> Span:
        """The least span of the source that gave `text[start:end]`, which must not be empty."""
        first = bisect_right(self._starts, start) - 1
        last = bisect_left(self._starts, end) - 1
        past_first, past_last = start - self._ends[first], end - self._ends[last]
        return (
            self._replaced[first][0] if past_first < 0 else self._replaced[first][1] + past_first,
            self._replaced[last][1] + max(0, past_last),
        )
