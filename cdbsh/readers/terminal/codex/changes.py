"""What Codex recorded of the patches that it applied."""

from collections.abc import Iterator

from cdbsh.core.pages import FileFact
from cdbsh.readers.common.paths import absolute
from cdbsh.readers.common.tools import hunks
from cdbsh.sources.source import Record


class AppliedChanges:
    """Those of one call. A script may apply several patches."""

    def __init__(self) -> None:
        self.made: list[FileFact] = []  # as a call would ask for them
        self._found: dict[str, tuple[FileFact, ...]] = {}  # by path

    @property
    def paths(self) -> tuple[str, ...]:
        return tuple(self._found)

    @property
    def found(self) -> tuple[FileFact, ...]:
        """What they show of the files before the call."""
        return tuple(fact for facts in self._found.values() for fact in facts)

    def add(self, changes: Record, cwd: str) -> None:
        for name, change in changes.items():
            self.made += self._change(absolute(name, cwd), change, cwd)

    def _change(self, path: str, change: Record, cwd: str) -> Iterator[FileFact]:
        match change:
            case {"type": "add", "content": str(content)}:
                self._saw(path, (FileFact(path, "before"),))
                yield FileFact(path, "write", text=content)
            case {"type": "delete", "content": str(content)}:
                self._saw(path, (FileFact(path, "before", text=content),))
                yield FileFact(path, "delete")
            case {"type": "update", "unified_diff": str(diff)}:
                replaced = hunks.from_unified_diff(path, diff.partition("\n\nMoved to: ")[0])
                self._saw(path, replaced)
                yield from (FileFact(path, "edit", text=hunk.text, old=hunk.old) for hunk in replaced)
                if moved := change.get("move_path"):
                    self._saw(absolute(str(moved), cwd), ())
                    yield FileFact(path, "move", text=absolute(str(moved), cwd))

    def _saw(self, path: str, facts: tuple[FileFact, ...]) -> None:
        """Hunks are numbered as the file stood before their patch, so those of two patches cannot be joined."""
        earlier = self._found.get(path)
        self._found[path] = facts if earlier is None else tuple(fact for fact in earlier if fact.verb == "before")
