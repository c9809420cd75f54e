"""Comparing texts line by line, in n log n time whatever they hold."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, count
from operator import ne
from typing import NamedTuple

MAX_DEPTH = 8  # what still differs after this many rounds of anchoring is replaced whole


class Change(NamedTuple):
    """old[old_start:old_end] became new[new_start:new_end]."""

    old_start: int
    old_end: int
    new_start: int
    new_end: int


def split_lines(text: str) -> list[str]:
    """Lines with their ends. As in git, only LF ends one."""
    *whole, rest = text.split("\n")
    return [line + "\n" for line in whole] + [rest] * bool(rest)


def changes(old: Sequence[str], new: Sequence[str]) -> Iterator[Change]:
    """Where two lists of lines differ, in order."""
    return _changes_within(old, new, Change(0, len(old), 0, len(new)), MAX_DEPTH)


def _changes_within(old: Sequence[str], new: Sequence[str], region: Change, depth: int) -> Iterator[Change]:
    old_start, old_end, new_start, new_end = region
    head = _shared_length(old[old_start:old_end], new[new_start:new_end])
    old_start, new_start = old_start + head, new_start + head
    tail = _shared_length(old[old_start:old_end][::-1], new[new_start:new_end][::-1])
    old_end, new_end = old_end - tail, new_end - tail
    if old_start == old_end and new_start == new_end:
        return
    anchors = _anchors(old[old_start:old_end], new[new_start:new_end]) if depth else []
    if not anchors:
        yield Change(old_start, old_end, new_start, new_end)
        return
    fences = [(old_start + left, new_start + right) for left, right in anchors]
    for old_fence, new_fence in [*fences, (old_end, new_end)]:
        if (old_start, new_start) != (old_fence, new_fence):
            yield from _changes_within(old, new, Change(old_start, old_fence, new_start, new_fence), depth - 1)
        old_start, new_start = old_fence + 1, new_fence + 1


def _shared_length(old: Sequence[str], new: Sequence[str]) -> int:
    return next(compress(count(), map(ne, old, new)), min(len(old), len(new)))


def _anchors(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """Equal lines, in order: those that each side has once, or failing that, each n-th copy with the n-th."""
    places: defaultdict[str, list[int]] = defaultdict(list)
    for index in reversed(range(len(new))):
        places[new[index]].append(index)
    unique = {line for line, copies in Counter(old).items() if copies == 1 == len(places[line])}
    usable = ((index, line) for index, line in enumerate(old) if not unique or line in unique)
    return _longest_rising([(index, places[line].pop()) for index, line in usable if places[line]])


def _longest_rising(pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    lowest_ends: list[int] = []
    lengths = []
    for _, place in pairs:
        length = bisect_left(lowest_ends, place)
        lowest_ends[length : length + 1] = [place]
        lengths.append(length)
    chosen: list[tuple[int, int]] = []
    for pair, length in zip(reversed(pairs), reversed(lengths), strict=True):
        if length == len(lowest_ends) - len(chosen) - 1:
            chosen.append(pair)
    return chosen[::-1]


def hunks(old: str, new: str, context: int = 3) -> Iterator[str]:
    """The body of a unified diff: each line with its end."""
    before, after = split_lines(old), split_lines(new)
    for group in _grouped(changes(before, after), 2 * context):
        first, last = group[0], group[-1]
        lead, trail = min(context, first.old_start), min(context, len(before) - last.old_end)
        old_range = _range(first.old_start - lead, last.old_end + trail)
        yield f"@@ -{old_range} +{_range(first.new_start - lead, last.new_end + trail)} @@\n"
        position = first.old_start - lead
        for change in group:
            yield from _marked(" ", before[position : change.old_start])
            yield from _marked("-", before[change.old_start : change.old_end])
            yield from _marked("+", after[change.new_start : change.new_end])
            position = change.old_end
        yield from _marked(" ", before[position : position + trail])


def _grouped(found: Iterable[Change], widest_gap: int) -> list[list[Change]]:
    groups: list[list[Change]] = []
    for change in found:
        if not groups or change.old_start - groups[-1][-1].old_end > widest_gap:
            groups.append([])
        groups[-1].append(change)
    return groups


def _range(start: int, end: int) -> str:
    return str(end) if end - start == 1 else f"{start + (end > start)},{end - start}"


def _marked(mark: str, lines: list[str]) -> Iterator[str]:
    for line in lines:
        yield from [mark + line] if line.endswith("\n") else [f"{mark}{line}\n", "\\ No newline at end of file\n"]
