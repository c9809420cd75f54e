"""A rollout's first record: whose thread it is, and where its past lies."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from cdbsh.core.events import About
from cdbsh.readers.common.content import count, moment
from cdbsh.readers.common.paths import repository_of
from cdbsh.readers.terminal.codex import is_old_header
from cdbsh.sources.source import Source
from cdbsh.text.members import member

_TIME_IN_ID = slice(0, 13)  # ids are UUIDs of version 7, which open with the time


class RolloutHeader(NamedTuple):
    id: str = ""
    time: float | None = None
    cwd: str = ""
    branch: str = ""
    instructions: str = ""
    parent: str = ""  # for a subagent, the session that it is a thread of
    reviewer: str = ""  # the role of a subagent that Codex itself starts, such as "guardian"
    forked_from: str = ""
    base: str = ""  # the id of the file that holds the records before `base_end`
    base_end: int = 0  # an ordinal
    own_start: int | None = None  # the ordinal at which a subagent's copy of its parent's records ends

    @classmethod
    def of(cls, source: Source) -> "RolloutHeader":
        """A field of the wrong type is taken as missing."""
        first = next(iter(source.head(1)), {})
        fields = _fields(first)
        own_id, subagent = _text(fields, "id"), member(fields, "source", "subagent")
        parent = _text(fields, "parent_thread_id") or _text(subagent, "thread_spawn", "parent_thread_id")
        root = _text(fields, "session_id")
        return cls(
            id=own_id,
            time=moment(first.get("timestamp") or member(fields, "timestamp")),
            cwd=_text(fields, "cwd"),
            branch=_text(fields, "git", "branch"),
            instructions=_text(fields, "base_instructions", "text") or _text(fields, "instructions"),
            parent=root if parent and root not in ("", own_id) else parent,
            reviewer=_text(subagent) or _text(subagent, "other"),
            forked_from=_text(fields, "forked_from_id"),
            base=_text(fields, "history_base", "thread_id"),
            base_end=count(member(fields, "history_base", "end_ordinal_exclusive")),
            own_start=count(member(fields, "subagent_history_start_ordinal")) or None,
        )

    def about(self) -> About:
        return About(
            id=self.id,
            cwd=self.cwd,
            title=f"Codex's {self.reviewer} subagent" if self.reviewer else "",  # nobody gave it a prompt
            branch=self.branch,
            project=repository_of(self.cwd),
            parent=self.parent,
            forked_from=self.forked_from,
        )

    def is_replayed_turn(self, turn_id: str) -> bool:
        """An older fork copies its parent's records with no mark, but their turns began before the fork did."""
        are_timed = turn_id[13:15] == self.id[13:15] == "-7"
        return bool(self.forked_from) and are_timed and turn_id[_TIME_IN_ID] < self.id[_TIME_IN_ID]


def _fields(first: Mapping[str, Any]) -> Any:
    if first.get("type") == "session_meta":
        return first.get("payload")
    return first if is_old_header(first) else first.get("session")


def _text(value: Any, *names: str) -> str:
    found = member(value, *names)
    return found if isinstance(found, str) else ""
