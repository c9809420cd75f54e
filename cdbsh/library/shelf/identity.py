"""What makes two images the same session: the agent, its id and the content, wherever their files are."""

from typing import NamedTuple, Self

from cdbsh.core.pages import MAIN
from cdbsh.core.verdict import WITHHELD
from cdbsh.image.format.table import Table
from cdbsh.library.shelf.places import Location
from cdbsh.system import files
from cdbsh.text.encoding import encode

MARK_BYTES = 8  # of a page's digest, in a story


class Identity(NamedTuple):
    agent: str
    agent_id: str  # empty if the agent gives none
    parent: str  # for a subagent, its parent's id
    place: str  # a checksum
    began: float | None
    story: bytes  # a mark for each page of the main conversation, without the harness's notes

    @classmethod
    def of(cls, table: Table) -> Self:
        told = [page for page in table.pages if page.thread == MAIN and page.kind != "note"] or table.pages
        return cls(
            agent=table.agent,
            agent_id="" if table.id.startswith(WITHHELD) else table.id,
            parent=table.parent,
            place=files.checksum([encode(Location.of(table).key)]) if table.origin else "",
            began=told[0].time,
            story=b"".join(page.digest[:MARK_BYTES] for page in told),
        )

    @property
    def opening(self) -> tuple[str, float | None, bytes]:
        """What a session has in common with all its copies and forks."""
        return self.agent, self.began, self.story[:MARK_BYTES]

    @property
    def keys(self) -> list[tuple[object, ...]]:
        """Images that share one are versions of a session. An id alone is not enough: some agents use one twice."""
        if not self.agent_id:
            return []
        start = self.story[: 2 * MARK_BYTES] if self.began is None else self.began
        return [(self.agent, self.agent_id, detail) for detail in (start, self.place) if detail != ""]

    def goes_on_in(self, other: Self) -> bool:
        """Whether the other tells all that this tells. Under two ids, only the same time shows it to be a copy."""
        may_be_copy = self.began is not None and not self.parent and not other.parent
        is_related = self.agent_id == other.agent_id or may_be_copy
        return is_related and self.opening == other.opening and other.story.startswith(self.story)

    def is_same_session(self, other: Self) -> bool:
        return not set(self.keys).isdisjoint(other.keys) or self.goes_on_in(other) or other.goes_on_in(self)

    def shared_past(self, other: Self) -> set[bytes]:
        """The marks of the pages that both begin with."""
        marks = set()
        for at in range(0, len(self.story), MARK_BYTES):
            if (mark := self.story[at : at + MARK_BYTES]) != other.story[at : at + MARK_BYTES]:
                break
            marks.add(mark)
        return marks
