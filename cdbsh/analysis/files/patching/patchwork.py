"""Adding up hunks when the file around them was never shown.

A patchwork holds the file before and after the edits, line by line. A line that was not shown is a token, the same on
both sides, so that whatever shows it later fills in both.
"""

from collections import Counter
from itertools import count

from cdbsh.analysis.files.diffing import changes, is_telling, split_lines
from cdbsh.analysis.files.known_text import GAP, KnownText, may_take_the_line_end

SLACK = 60  # lines by which an unrecorded change, such as a formatter's, may have moved a hunk


class MisfitError(Exception):
    """What was recorded cannot be fitted together. The message says why, of the file."""

    def __init__(self, why: str = "what was recorded of it does not fit together") -> None:
        super().__init__(why)


class Patchwork:
    def __init__(self) -> None:
        self.lines: list[str] = []  # the file now, as far as anything has reached
        self.ended = False
        self._first: list[str] = []  # the tokens of the file before any edit
        self._shown: dict[str, list[str]] = {}  # what they turned out to be
        self._numbers = count()

    def sides(self) -> tuple[KnownText, KnownText]:
        """The file before and after."""
        before = [line for token in self._first for line in self._shown.get(token, [token])]
        return self._as_text(before), self._as_text(self.lines)

    def _as_text(self, lines: list[str]) -> KnownText:
        text = "".join(f"{GAP}\n" if _is_token(line) else line for line in lines)
        return KnownText(text if self.ended else text + GAP, ended=self.ended)

    def see_whole(self, text: str) -> None:
        lines = split_lines(text)
        if self.lines != lines:
            self._reach(len(lines) if self._fits(lines, 0) else len(self.lines) + 1)
            self._align(0, len(self.lines), lines)
        self.ended = True

    def start_from(self, known: KnownText) -> None:
        """What was shown of the file before any edit."""
        lines = split_lines(known.text)
        if not known.ended and lines and not lines[-1].endswith("\n"):
            lines.pop()  # whether it has a line end is not known
        self._reach(len(lines))
        for index, line in enumerate(lines):
            if GAP not in line:
                self._overlay(index, index + 1, [line])
        self.ended = known.ended

    def overwrite(self, text: str) -> None:
        if not self.ended or any(map(_is_token, self.lines)):
            raise MisfitError("it was replaced or deleted, and what it held was not recorded")
        self.lines = split_lines(text)

    def replace_text(self, old: str, new: str, everywhere: bool) -> bool:
        """An edit within the known lines, which appends if `old` is empty. False if its place is not certain."""
        text = "".join(self.lines)
        if not old:
            self.lines += split_lines(new) if self.ended else []
            return self.ended
        if not (text.count(old) == 1 or (everywhere and old in text and self.ended and GAP not in text)):
            return False
        if may_take_the_line_end(text, old, new):
            return False
        self.lines = split_lines(text.replace(old, new))
        return True

    def replace_lines(self, old: list[str], new: list[str], start: int | None, *, at_end: bool = False) -> bool:
        """A hunk, at or near a line if that is known. False if it has no place."""
        place = self._see(old, start)
        if place is None and start is not None:  # something unrecorded has moved it far
            place = self._see(old, None)
        if place is None:
            return False
        if at_end and all(map(_is_token, rest := self.lines[place + len(old) :])):
            self._shown |= {token: [] for token in rest}
            del self.lines[place + len(old) :]
            self.ended = True
        self.lines[place : place + len(old)] = new
        return True

    def _see(self, lines: list[str], start: int | None) -> int | None:
        """Take in that the file has these lines, and say where."""
        if start is not None and self.lines[start : start + len(lines)] == lines:
            return start
        votes = self._votes(lines, start)
        places = sorted(votes, key=lambda place: (-votes[place], abs(place - (start or 0))))
        if start is not None:
            # Lines that were never seen before may be like some nearby, so it takes most of them to say otherwise.
            surer = [place for place in places if 2 * votes[place] > sum(map(is_telling, lines)) > 1]
            places = [start, *places] if start in votes else [*surer, start, *places]
        for place in places:
            if self._fits(lines, place):
                self._reach(place + len(lines))
                self._overlay(place, place + len(lines), lines)
                return place
        best = max(votes, key=votes.__getitem__, default=None)
        if best is None or (start is None and 2 * votes[best] <= sum(map(is_telling, lines))):
            return None
        return self._see_changed(lines, best)

    def _votes(self, lines: list[str], start: int | None) -> Counter[int]:
        """For each place at which the lines could start, how many of them are known to be there."""
        first, last = (0, len(self.lines)) if start is None else (max(start - SLACK, 0), start + len(lines) + SLACK)
        copies = Counter(map(_squeezed, lines))
        wanted = {_squeezed(line): index for index, line in enumerate(lines) if is_telling(line)}
        known = enumerate(map(_squeezed, self.lines[first:last]), first)
        places = (index - wanted[line] for index, line in known if line in wanted and copies[line] == 1)
        return Counter(place for place in places if place >= 0)

    def _see_changed(self, lines: list[str], near: int) -> int:
        """The lines differ from those known there, so something else changed them, and that joins the patchwork."""
        margin = min(len(lines), SLACK) // 2
        first = max(near - margin, 0)
        window = list(map(_squeezed, self.lines[first : near + len(lines) + margin]))
        seen = list(map(_squeezed, lines))
        in_window, in_seen = Counter(window), Counter(seen)
        shared = [line for line in seen if in_window[line] == 1 == in_seen[line] and is_telling(line)]
        start, end = near, near + len(lines)
        if shared and window.index(shared[0]) <= window.index(shared[-1]):
            start = max(first + window.index(shared[0]) - seen.index(shared[0]), 0)
            end = first + window.index(shared[-1]) + len(seen) - seen.index(shared[-1])
        self._reach(end)
        self._align(start, min(end, len(self.lines)), lines)
        return start

    def _fits(self, lines: list[str], place: int) -> bool:
        if self.ended and place + len(lines) > len(self.lines):
            return False
        known = self.lines[place : place + len(lines)]
        return all(_is_token(old) or _squeezed(old) == _squeezed(new) for old, new in zip(known, lines, strict=False))

    def _reach(self, length: int) -> None:
        if not self.ended:
            tokens = [f"{GAP}{next(self._numbers)}\n" for _ in range(length - len(self.lines))]
            self.lines += tokens
            self._first += tokens

    def _align(self, start: int, end: int, lines: list[str]) -> None:
        """Make a stretch into these lines, whatever its length."""
        stretch = self.lines[start:end]
        if any(map(_is_token, stretch)):
            if len(stretch) == len(lines) and self._fits(lines, start):
                self._overlay(start, end, lines)
                return
            for change in reversed(list(changes(list(map(_squeezed, stretch)), list(map(_squeezed, lines))))):
                self._overlay(
                    start + change.old_start, start + change.old_end, lines[change.new_start : change.new_end]
                )
            end = start + len(lines)
        self.lines[start:end] = lines

    def _overlay(self, start: int, end: int, lines: list[str]) -> None:
        """Known lines at either end are taken to have changed in place, and the tokens between get the rest."""
        stretch = self.lines[start:end]
        tokens = [index for index, line in enumerate(stretch) if _is_token(line)]
        if len(stretch) == len(lines):
            self._shown |= {stretch[index]: [lines[index]] for index in tokens}
        elif tokens:
            if tokens[-1] - tokens[0] + 1 != len(tokens):
                raise MisfitError()
            self._shown |= {stretch[index]: [] for index in tokens}
            self._shown[stretch[tokens[0]]] = lines[tokens[0] : max(len(lines) - (len(stretch) - tokens[-1] - 1), 0)]
        self.lines[start:end] = lines


def _is_token(line: str) -> bool:
    return line.startswith(GAP)


def _squeezed(line: str) -> str:
    return "".join(line.split())
