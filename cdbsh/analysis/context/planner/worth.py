"""How likely the next calls are to need a chunk.

A chunk is worth the lines and names in it that nothing else holds. The weights were fitted to what real calls copied.
"""

from cdbsh.analysis.context.planner.items import CHUNK_BYTES, ContextItem, ItemChunk

HALF_WORTH_CALLS = 6  # a text is worth half as much this many calls later
FILE_WEIGHT = 16  # a file's text, against what a command printed
WRITTEN_WEIGHT = 24  # likewise for what the model wrote
EDITED_WEIGHT = 0.4  # a file that has been edited since has mostly served its purpose
NAME_WEIGHT = 0.3  # against a line
BREVITY_POWER = 0.5  # a short command or path is repeated more often than a line of a long text
HEAT_POWER = 0.3  # how much it counts that a chunk's names have been written since
COLD = 0.03  # the heat of a chunk for which none has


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
        if item.edits and item.file:
            self._edited[item.file] = self.now

    def weight(self, item: ContextItem, time: int) -> float:
        """What a line is worth in an item from that time."""
        brevity = max(CHUNK_BYTES / (len(item.body) + 1), 1)
        weight: float = brevity**BREVITY_POWER / (HALF_WORTH_CALLS + self.now - time)
        if item.is_from_model:
            weight *= WRITTEN_WEIGHT
        elif item.shows_file:
            weight *= FILE_WEIGHT
        if self._edited.get(item.file, 0) > time:
            weight *= EDITED_WEIGHT
        return weight

    def worth(self, chunk: ItemChunk, time: int, lines: int, names: int) -> float:
        """In lines, given how many of its lines and names are held nowhere else."""
        if not (lines or names):
            return 0
        heat = COLD
        for name in chunk.names:
            if (last := self._written.get(name, 0)) > time:
                heat += 1 / (HALF_WORTH_CALLS + self.now - last)
        return float((lines + NAME_WEIGHT * names) * heat**HEAT_POWER)
