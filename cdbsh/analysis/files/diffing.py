"""Comparing texts line by line, in n log n time whatever they hold."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, count
from operator import ne
from typing import NamedTuple

CONTEXT = 3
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
    return [line + "\n" for line in whole] + ([rest] if rest else [])


def is_telling(line: str) -> bool:
    """A blank line or a lone bracket could be anywhere."""
    return any(map(str.isalnum, line))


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


def differing_part(old: str, new: str) -> tuple[int, list[str], list[str]]:
    """How many lines two texts share at the start, and the lines of each from there up to what they share at the end.

    It costs little more than the part, however long the texts are.
    """
    head = old.rfind("\n", 0, _shared_characters(old, new, from_end=False)) + 1
    shared = min(_shared_characters(old, new, from_end=True), len(old) - head, len(new) - head)
    line_end = old.find("\n", len(old) - shared)
    tail = 0 if line_end < 0 else len(old) - line_end - 1
    return old.count("\n", 0, head), split_lines(old[head : len(old) - tail]), split_lines(new[head : len(new) - tail])


def _shared_characters(old: str, new: str, *, from_end: bool) -> int:
    """By halving, so that the comparing is done on whole slices."""
    low, high = 0, min(len(old), len(new))
    while low < high:
        middle = (low + high + 1) // 2
        if from_end:
            same = old.startswith(new[len(new) - middle : len(new) - low], len(old) - middle)
        else:
            same = old.startswith(new[low:middle], low)
        low, high = (middle, high) if same else (low, middle - 1)
    return low


def hunks(old: str, new: str, context: int = CONTEXT) -> Iterator[str]:
    """The body of a unified diff: each line with its end."""
    before, after = split_lines(old), split_lines(new)
    return hunks_of(changes(before, after), before, after, context=context)


def hunks_of(
    found: Iterable[Change],
    before: list[str],
    after: list[str],
    *,
    context: int = CONTEXT,
    lines_above: tuple[int, int] = (0, 0),
) -> Iterator[str]:
    """Likewise for given changes, in a part of a file that has so many lines above it before and after."""
    old_above, new_above = lines_above
    for group in _grouped(found, 2 * context):
        first, last = group[0], group[-1]
        lead, trail = min(context, first.old_start), min(context, len(before) - last.old_end)
        old_range = _range(old_above + first.old_start - lead, old_above + last.old_end + trail)
        new_range = _range(new_above + first.new_start - lead, new_above + last.new_end + trail)
        yield f"@@ -{old_range} +{new_range} @@\n"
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
