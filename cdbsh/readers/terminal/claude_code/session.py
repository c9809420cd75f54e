"""Reading one session in file order, since the parent links branch, loop and break."""

from collections.abc import Iterable, Iterator
from functools import partial

from cdbsh.core.events import About, Entry, Event, Rewind, Spawn
from cdbsh.core.pages import MAIN
from cdbsh.readers.common.content import text_and_pictures
from cdbsh.readers.common.entries import member
from cdbsh.readers.common.paths import repository_of
from cdbsh.readers.terminal.claude_code import STATE_RECORDS
from cdbsh.readers.terminal.claude_code.conversation import Conversation, Shared
from cdbsh.readers.terminal.claude_code.records import LogRecord, Message, Progress
from cdbsh.readers.terminal.claude_code.side_files import SideFiles
from cdbsh.sources.transcript import Transcript

# The `api-request` records are a second copy of what the messages and attachments hold.
_MORE_STATE = (
    "agent-color api-request api-request-blob api-request-shape atis-latch attribution-snapshot call-started"
    " content-replacement cost-state data-flow-incomplete data-flow-records declined-call derived-from ended-by-model"
    " fork-context-ref history-suppression hybrid-organization isolation-latch memory-mode relocated repl-mode"
    " session-owner tag tools-used"
)
_BOOKKEEPING = frozenset([*STATE_RECORDS, *_MORE_STATE.split()])


class SessionReader:
    def __init__(self, transcript: Transcript) -> None:
        self._transcript = transcript
        self._name = transcript.path.name.partition(".")[0]
        self._beside = SideFiles(transcript)
        self._beside.add_folder(self._name)
        self._shared = Shared(self._beside)
        self._threads = {MAIN: Conversation(MAIN, self._shared)}
        self._facts = _SessionFacts()
        self._branches = _Branches()
        self._seen: set[str] = set()  # record uuids
        self._started = False
        self._sidechains: dict[str | None, str] = {}  # record uuid to thread, where subagents have no id

    def events(self) -> Iterator[Event]:
        yield from self._transcript.main.read(self._record, LogRecord)
        for thread, source in self._beside.agents():
            yield Spawn(thread, self._beside.call_of(thread), apart=True)
            yield from source.read(partial(self._record, thread=thread), LogRecord)
        yield from self._shared.ledger.subagents()
        yield self._facts.about(self._name)

    def _record(self, record: LogRecord, thread: str | None = None) -> Iterable[Event]:
        if record.type == "progress":
            return self._progress(record)
        if record.type in _BOOKKEEPING:
            self._facts.note_state(record, after_messages=bool(self._seen))
            return ()
        if record.uuid in self._seen:
            return ()
        if record.uuid:
            self._seen.add(record.uuid)
        thread = thread or self._thread_of(record)
        if thread == MAIN:
            self._facts.branch = record.git_branch or self._facts.branch
            return self._branches.marked(record, self._threads[MAIN].events(record))
        if thread not in self._threads:
            return [self._spawn(thread, record), *self._threads[thread].events(record)]
        return self._threads[thread].events(record)

    def _thread_of(self, record: LogRecord) -> str:
        """For a record of the main file."""
        facts = self._facts
        if not self._started and record.is_sidechain:
            facts.own_agent = record.agent_id
        self._started = True
        if record.session_id and record.session_id not in facts.session_ids:
            facts.note_session(record)
            if facts.own_agent is None:
                self._beside.add_session(record.session_id)
        if not record.is_sidechain or (record.agent_id and record.agent_id == facts.own_agent):
            return MAIN
        thread = record.agent_id or self._sidechains.get(record.parent_uuid) or f"agent{len(self._threads)}"
        if record.uuid:
            self._sidechains[record.uuid] = thread
        return thread

    def _spawn(self, thread: str, first: LogRecord) -> Spawn:
        self._threads[thread] = Conversation(thread, self._shared)
        task = text_and_pictures(first.message.content)[0] if isinstance(first.message, Message) else ""
        call_id = self._beside.call_of(thread) or self._shared.tasks.get(hash(task), "")
        if call_id and not first.agent_id:
            self._shared.threads[call_id] = thread
        return Spawn(thread, call_id)

    def _progress(self, record: LogRecord) -> Iterable[Event]:
        """A subagent's messages as its parent saw them: their only trace if the side file is gone."""
        data = record.data
        if not isinstance(data, Progress) or not isinstance(data.message, LogRecord) or not data.agent_id:
            return ()
        spawn = Spawn(data.agent_id, record.parent_call_id or "")
        if self._beside.has_agent(data.agent_id):
            return [spawn]
        data.message.timestamp = data.message.timestamp or record.timestamp
        data.message.agent_id = data.agent_id
        return [*self._record(data.message, data.agent_id), spawn]


class _Branches:
    """Two prompts that go on from one point are a rewind. Other records branch for other reasons."""

    def __init__(self) -> None:
        self._points: dict[str | None, str | None] = {}  # for the harness's records, the message that each follows
        self._prompts: dict[str, str] = {}  # by the point that each goes on from

    def marked(self, record: LogRecord, events: Iterable[Event]) -> Iterable[Event]:
        if record.type == "assistant" or not record.uuid or not record.parent_uuid:
            return events
        point, made = self._points.get(record.parent_uuid) or record.parent_uuid, list(events)
        kinds = {event.kind for event in made if isinstance(event, Entry)}
        if kinds <= {"note"}:
            self._points[record.uuid] = point
        elif "prompt" in kinds and "result" not in kinds and record.type == "user":
            abandoned, self._prompts[point] = self._prompts.get(point), record.uuid
            if abandoned:
                return [Rewind(abandoned), *made]
        return made


class _SessionFacts:
    def __init__(self) -> None:
        self.session_ids: list[str] = []
        self.own_agent: str | None = None  # set if the main file is itself a subagent's
        self.branch: object = ""  # the last, since work often starts by making one
        self._cwd = self._repository = self._forked_from = ""
        self._titles: dict[str, str] = {}

    def note_session(self, first: LogRecord) -> None:
        self.session_ids.append(first.session_id or "")
        self._cwd = self._cwd or first.cwd or ""
        self._forked_from = self._forked_from or str(member(first.forked_from, "sessionId") or "")

    def note_state(self, record: LogRecord, after_messages: bool) -> None:
        if record.custom_title:
            self._titles["custom"] = record.custom_title
        elif record.ai_title:
            self._titles["ai"] = record.ai_title
        elif isinstance(record.summary, str) and after_messages:  # those at the top of a file title other sessions
            self._titles["summary"] = record.summary
        elif record.worktree_session:
            self._repository = str(member(record.worktree_session, "originalCwd") or "")

    def about(self, file_name: str) -> About:
        """A resumed session may open with its forerunner's records, under the forerunner's id."""
        first = next(iter(self.session_ids), "")
        session_id = file_name if file_name in self.session_ids else first
        return About(
            id=f"agent-{self.own_agent}" if self.own_agent else session_id,
            cwd=self._cwd,
            title=self._titles.get("custom") or self._titles.get("ai") or self._titles.get("summary", ""),
            branch=self.branch if isinstance(self.branch, str) and self.branch != "HEAD" else "",
            project=repository_of(self._cwd) or self._repository,
            parent=session_id if self.own_agent else "",
            forked_from=self._forked_from or (first if first != session_id else ""),
        )
