"""pi's entries form a tree, in which the branch that ends at the last entry is the one that stands."""

from collections.abc import Iterator

from cdbsh.core.events import Event
from cdbsh.sources.source import Record


class Tree:
    """Entries by their position in the file, which is how the first version, with no ids, refers to them."""

    def __init__(self) -> None:
        self.parents: list[int] = []
        self.positions: dict[str, int] = {}

    def add(self, record: Record) -> list[Event]:
        position = len(self.parents)
        is_root = record.get("parentId", "") is None
        # Where the parent is missing the history is damaged, and not abandoned.
        self.parents.append(-1 if is_root else self.positions.get(str(record.get("parentId")), position - 1))
        if "id" in record:
            self.positions[str(record["id"])] = position
        return []

    def branch(self, position: int) -> Iterator[int]:
        """An entry and its ancestors."""
        while 0 <= position < len(self.parents):
            yield position
            position = self.parents[position]
