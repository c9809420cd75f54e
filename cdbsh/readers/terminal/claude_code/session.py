"""Reading one session in file order, since the parent links branch, loop and break."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Self

import msgspec

from cdbsh.core.events import Event, Spawn
from cdbsh.core.pages import MAIN
from cdbsh.readers.common.content import text_and_pictures
from cdbsh.readers.terminal.claude_code import STATE_RECORDS
from cdbsh.readers.terminal.claude_code.conversation import Conversation, task_mark
from cdbsh.readers.terminal.claude_code.memory import SessionMemory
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
    shape = LogRecord

    def __init__(self, transcript: Transcript, memory: SessionMemory | None = None) -> None:
        self._transcript = transcript
        self._name = transcript.path.name.partition(".")[0]
        self._memory = memory or SessionMemory()
        self._shared, self._facts = self._memory.shared, self._memory.facts
        self._beside = SideFiles(transcript)
        self._beside.add_folder(self._name)
        if self._facts.own_agent is None:
            for session_id in self._facts.session_ids:
                self._beside.add_session(session_id)
        threads = [MAIN, *self._shared.memories]
        self._threads = {thread: Conversation(thread, self._shared, self._beside) for thread in threads}

    @classmethod
    def going_on(cls, transcript: Transcript, saved: bytes) -> Self | None:
        """None if a side file has come or changed that would have given the earlier records other events."""
        memory, relied_on = msgspec.msgpack.decode(saved, type=tuple[SessionMemory, dict[str, str]])
        reader = cls(transcript, memory)
        return reader if reader._beside.stand_as(relied_on) else None

    def saved(self) -> bytes:
        self._shared.ledger.forget_main_thread()
        return msgspec.msgpack.encode((self._memory, self._beside.relied_on))

    def events(self) -> Iterator[Event]:
        yield from self._transcript.main.read(self.record, LogRecord)
        yield from self.rest()

    def rest(self) -> Iterator[Event]:
        for thread, source in self._beside.agents():
            yield Spawn(thread, self._beside.call_of(thread), apart=True)
            yield from source.read(partial(self.record, thread=thread), LogRecord)
        yield from self._shared.ledger.subagents()
        yield self._facts.about(self._name)

    def record(self, record: LogRecord, thread: str | None = None) -> Iterable[Event]:
        if record.type == "progress":
            return self._progress(record)
        if record.type in _BOOKKEEPING:
            self._facts.note_state(record, after_messages=bool(self._memory.seen))
            return ()
        if record.uuid in self._memory.seen:
            return ()
        if record.uuid:
            self._memory.seen.add(record.uuid)
        thread = thread or self._thread_of(record)
        if thread == MAIN:
            self._facts.branch = record.git_branch or self._facts.branch
            return self._memory.branches.marked(record, self._threads[MAIN].events(record))
        if thread not in self._threads:
            return [self._spawn(thread, record), *self._threads[thread].events(record)]
        return self._threads[thread].events(record)

    def _thread_of(self, record: LogRecord) -> str:
        """For a record of the main file."""
        facts = self._facts
        if not self._memory.started and record.is_sidechain:
            facts.own_agent = record.agent_id
        self._memory.started = True
        if record.session_id and record.session_id not in facts.session_ids:
            facts.note_session(record)
            if facts.own_agent is None:
                self._beside.add_session(record.session_id)
        if not record.is_sidechain or (record.agent_id and record.agent_id == facts.own_agent):
            return MAIN
        thread = record.agent_id or self._memory.sidechains.get(record.parent_uuid) or f"agent{len(self._threads)}"
        if record.uuid:
            self._memory.sidechains[record.uuid] = thread
        return thread

    def _spawn(self, thread: str, first: LogRecord) -> Spawn:
        self._threads[thread] = Conversation(thread, self._shared, self._beside)
        task = text_and_pictures(first.message.content)[0] if isinstance(first.message, Message) else ""
        call_id = self._beside.call_of(thread) or self._shared.tasks.get(task_mark(task), "")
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
        return [*self.record(data.message, data.agent_id), spawn]
