"""How likely the next calls are to need a chunk.

A chunk is worth the lines and names in it that nothing else holds. The weights were fitted to what real calls copied.
"""

import re
from collections.abc import Collection

from cdbsh.analysis.context.planner.items import CHUNK_BYTES, ContextItem, ItemChunk
from cdbsh.analysis.context.planner.names import names_in

HALF_WORTH_CALLS = 10  # a text is worth half as much this many calls later
SOURCE_WEIGHT = 9  # what the model wrote or was shown of a file, against what a command printed
EDITED_WEIGHT = 0.5  # a file that has been edited since has mostly served its purpose
COMMENT_WEIGHT = 0.35  # against a line of code
NAME_WEIGHT = 0.3  # likewise
BREVITY_POWER = 0.5  # a short command or path is repeated more often than a line of a long text
HEAT_POWER = 0.3
COLD = 0.02  # the heat of a chunk whose names nobody has written since
AGE_POWER = 1
FILE_POWER = 0
LENGTH_POWER = 0
CALL_WEIGHT = 1
EDIT_WEIGHT = 1
LINES_POWER = 1
HEAT_CALLS = 3

SUBJECT_BYTES = 400  # a call names its file this early
_EDITING_TOOL = re.compile(r"(?i)edit|write|patch|replace")
_READING_TOOL = re.compile(r"(?i)read|view")
_READING_COMMAND = re.compile(rb"(?<![|] )\b(?:cat|nl|sed -n|Get-Content) ")
_COMMENT_OPENINGS = (b"#", b"/", b"*")


class Attention:
    """What the person and the model have dealt with, and when. Time is counted in calls."""

    def __init__(self) -> None:
        self.now = 0
        self._written: dict[bytes, int] = {}  # each name, when it last was
        self._edited: dict[bytes, int] = {}  # each file, likewise

    def note(self, item: ContextItem) -> None:
        self.now += item.kind == "call"
        if item.is_from_model or item.kind == "prompt":
            for chunk in item.chunks:
                self._written.update(dict.fromkeys(chunk.names, self.now))
        if item.kind == "call" and _EDITING_TOOL.search(item.tool) and (file := _subject(item)):
            self._edited[file] = self.now

    def weight(self, item: ContextItem, time: int) -> float:
        """What a line is worth in an item from that time."""
        weight = _fading(self.now - time) ** AGE_POWER * (len(item.body) + 400) ** LENGTH_POWER
        if item.is_from_model or (item.call and _shows_file(item.call)):
            weight *= SOURCE_WEIGHT
        if item.kind == "call":
            weight *= CALL_WEIGHT
            if _EDITING_TOOL.search(item.tool):
                weight *= EDIT_WEIGHT
        file = _subject(item.call or item)
        if self._edited.get(file, 0) > time:
            weight *= EDITED_WEIGHT
        weight *= _fading(self.now - max(time, self._written.get(file, 0))) ** FILE_POWER
        return weight

    def worth(self, chunk: ItemChunk, time: int, lines: Collection[bytes], names: Collection[bytes]) -> float:
        """In lines, given those of its lines and names that are held nowhere else."""
        comments = sum([line.startswith(_COMMENT_OPENINGS) for line in lines])
        content = (len(lines) - comments + COMMENT_WEIGHT * comments) ** LINES_POWER + NAME_WEIGHT * len(names)
        mentions = [self._written.get(name, 0) for name in chunk.names]
        heat = sum([1 / (HEAT_CALLS + self.now - last) for last in mentions if last > time])
        brevity = CHUNK_BYTES / min(chunk.end - chunk.start + 20, CHUNK_BYTES)
        return float(content * (COLD + heat) ** HEAT_POWER * brevity**BREVITY_POWER)


def _fading(age: int) -> float:
    return 1 / (HALF_WORTH_CALLS + age)


def _shows_file(call: ContextItem) -> bool:
    return bool(_READING_TOOL.search(call.tool) or _EDITING_TOOL.search(call.tool) or _READING_COMMAND.search(call.body))


def _subject(item: ContextItem) -> bytes:
    """The name of the file that a call is about, if any."""
    if item.kind != "call":
        return b""
    return next((name for name in names_in(item.body[:SUBJECT_BYTES]) if b"." in name), b"")
