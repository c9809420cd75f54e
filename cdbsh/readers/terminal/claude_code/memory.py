"""All that reading a session remembers of its records so far. It is plain data, so that it can be saved."""

from collections.abc import Iterable

from msgspec import Struct, field

from cdbsh.core.events import About, Entry, Event, Rewind
from cdbsh.readers.common.paths import repository_of
from cdbsh.readers.terminal.claude_code.conversation import Shared
from cdbsh.readers.terminal.claude_code.records import LogRecord
from cdbsh.text.members import member


class _Branches(Struct):
    """Two prompts that go on from one point are a rewind. Other records branch for other reasons."""

    points: dict[str, str] = {}  # for the harness's records, the message that each follows
    prompts: dict[str, str] = {}  # by the point that each goes on from

    def marked(self, record: LogRecord, events: Iterable[Event]) -> Iterable[Event]:
        if record.type == "assistant" or not record.uuid or not record.parent_uuid:
            return events
        point, made = self.points.get(record.parent_uuid) or record.parent_uuid, list(events)
        kinds = {event.kind for event in made if isinstance(event, Entry)}
        if kinds <= {"note"}:
            self.points[record.uuid] = point
        elif "prompt" in kinds and "result" not in kinds and record.type == "user":
            abandoned, self.prompts[point] = self.prompts.get(point), record.uuid
            if abandoned:
                return [Rewind(abandoned), *made]
        return made


class _SessionFacts(Struct):
    session_ids: list[str] = []
    own_agent: str | None = None  # set if the main file is itself a subagent's
    branch: object = ""  # the last, since work often starts by making one
    cwd: str = ""
    repository: str = ""
    forked_from: str = ""
    titles: dict[str, str] = {}

    def note_session(self, first: LogRecord) -> None:
        self.session_ids.append(first.session_id or "")
        self.cwd = self.cwd or first.cwd or ""
        self.forked_from = self.forked_from or str(member(first.forked_from, "sessionId") or "")

    def note_state(self, record: LogRecord, after_messages: bool) -> None:
        if record.custom_title:
            self.titles["custom"] = record.custom_title
        elif record.ai_title:
            self.titles["ai"] = record.ai_title
        elif isinstance(record.summary, str) and after_messages:  # those at the top of a file title other sessions
            self.titles["summary"] = record.summary
        elif record.worktree_session:
            self.repository = str(member(record.worktree_session, "originalCwd") or "")

    def about(self, file_name: str) -> About:
        """A resumed session may open with its forerunner's records, under the forerunner's id."""
        first = next(iter(self.session_ids), "")
        session_id = file_name if file_name in self.session_ids else first
        return About(
            id=f"agent-{self.own_agent}" if self.own_agent else session_id,
            cwd=self.cwd,
            title=self.titles.get("custom") or self.titles.get("ai") or self.titles.get("summary", ""),
            branch=self.branch if isinstance(self.branch, str) and self.branch != "HEAD" else "",
            project=repository_of(self.cwd) or self.repository,
            parent=session_id if self.own_agent else "",
            forked_from=self.forked_from or (first if first != session_id else ""),
        )


class SessionMemory(Struct):
    shared: Shared = field(default_factory=Shared)
    facts: _SessionFacts = field(default_factory=_SessionFacts)
    branches: _Branches = field(default_factory=_Branches)
    seen: set[str] = set()  # record uuids
    started: bool = False
    sidechains: dict[str | None, str] = {}  # record uuid to thread, where subagents have no id
