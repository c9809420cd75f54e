"""A trajectory's steps, as entries."""

from binascii import b2a_base64
from collections.abc import Iterator
from typing import Any

from cdbsh.core.events import About, Compacted, Entry, Event, Skipped, Spawn
from cdbsh.core.pages import MAIN, FileFact
from cdbsh.readers.common.content import count, moment
from cdbsh.readers.common.entries import EntryMaker, each
from cdbsh.readers.common.paths import repository_of
from cdbsh.readers.harnesses.atif import results
from cdbsh.readers.terminal.claude_code.harness import user_entries
from cdbsh.sources.source import Record, Source
from cdbsh.sources.transcript import Transcript
from cdbsh.text.members import listed, member

_MAX_DEPTH = 20  # of subagents within subagents
_CACHE_WRITES = ("cache_creation_input_tokens", "cache_write_tokens", "cache_write_input_tokens")


class ThreadSteps(EntryMaker):
    """One thread. The paths in a trajectory are its author's, so they are followed only inside its folder."""

    def __init__(self, transcript: Transcript, thread: str, told: set[int], depth: int = 0) -> None:
        super().__init__(thread)
        self.transcript = transcript
        self.told = told  # the hash of each step's message, in any thread
        self.depth = depth
        self.embedded: dict[Any, Record] = {}  # subagents' trajectories, by id
        self.sidechains: dict[str, ThreadSteps] = {}  # by thread
        self.tasks: dict[str, str] = {}  # the call that gave each to a subagent
        self.continuation: Any = None
        self.continued = False
        self.model = ""
        self.is_claude_code = False
        self.steps = 0
        self.window = 0
        self.compacted = False  # since the last response

    def files(self, source: Source | None) -> Iterator[Event]:
        while source:
            self.continuation = None
            yield from source.read(self.document)
            source, self.continued = self._unread(self.continuation), True

    def document(self, document: Record) -> Iterator[Event]:
        self.continuation = document.get("continued_trajectory_ref")
        self.model = str(member(document, "agent", "model_name") or "")
        self.is_claude_code = member(document, "agent", "name") == "claude-code"
        self.embedded = {
            str(member(one, "trajectory_id")): one for one in listed(document.get("subagent_trajectories"))
        }
        if self.thread == MAIN:
            yield self._about(document)
        if self.continued:
            yield from self._compaction("continued")
        yield from each(self._routed, document["steps"])

    def _about(self, document: Record) -> About:
        extra = member(document, "agent", "extra")
        folders = listed(member(extra, "cwd") or member(extra, "cwds"))
        branches = listed(member(extra, "git", "branch") or member(extra, "git_branches"))
        self.cwd = min(map(str, folders), key=len, default=self.cwd)  # the others are where it went from there
        return About(
            id=str(document.get("trajectory_id") or document.get("session_id") or ""),
            cwd=self.cwd,
            branch=str(branches[0]) if len(branches) == 1 else "",
            project=repository_of(self.cwd),
        )

    def _routed(self, step: Record) -> Iterator[Event]:
        """A trajectory made from Claude Code's files has its subagents' steps among its own."""
        if self.thread != MAIN or not member(step, "extra", "is_sidechain"):
            yield from self.step(step)
            return
        thread = str(member(step, "extra", "agent_id") or "subagent")
        if thread not in self.sidechains:
            self.sidechains[thread] = self._child(thread)
            yield Spawn(thread, self.tasks.get(str(step.get("message")), ""))
        yield from self.sidechains[thread].step(step)

    def _child(self, thread: str) -> "ThreadSteps":
        child = ThreadSteps(self.transcript, thread, self.told, self.depth + 1)
        child.cwd, child.model, child.is_claude_code = self.cwd, self.model, self.is_claude_code
        return child

    def _unread(self, name: Any) -> Source | None:
        """A side file that has not been read yet, so that files which name each other come to an end."""
        known = len(self.transcript.sources)
        source = self.transcript.side(name) if isinstance(name, str) else None
        return source if len(self.transcript.sources) > known else None

    def _compaction(self, trigger: str) -> Iterator[Event]:
        if not self.compacted:
            self.compacted = True
            yield Compacted(self.thread, trigger, self.window or None)

    def step(self, step: Record) -> Iterator[Event]:
        self.steps += 1
        self.id, self.time = f"{self.thread}.{self.steps}", moment(step.get("timestamp"))
        copied, message = step.get("is_copied_context"), hash(str(step.get("message")))
        if copied and message in self.told:
            return
        self.told.add(message)
        content = self._content(step.get("message"))
        if step["source"] == "agent":
            yield from self._response(step, content)
        elif step["source"] == "user":  # what a continuation starts with, and its past lacks, is the handover
            yield from self.said("summary", content) if copied and self.continued else self.user(content)
        elif step["source"] == "system":
            if managed := member(step, "extra", "context_management") or step.get("context_management"):
                yield from self._compaction(str(member(managed, "type") or ""))
            yield from self.system(content)
        else:
            yield Skipped(f"{step['source']} step")
        yield from each(self._observation, results.paired(step))

    def user(self, content: Any) -> Iterator[Entry]:
        """Harbor passes on all that Claude Code's harness wrote in the user's role."""
        for entry in super().user(content):
            yield from user_entries(entry, "") if self.is_claude_code and entry.kind == "prompt" else [entry]

    def _response(self, step: Record, content: Any) -> Iterator[Event]:
        used = step.get("metrics")
        tokens = [member(used, name) for name in ("prompt_tokens", "completion_tokens", "cached_tokens")]
        written = next(filter(None, (member(used, "extra", name) for name in _CACHE_WRITES)), None)
        self.window, self.compacted = sum(map(count, tokens[:2])) or self.window, False
        yield from self.usage(
            self.id,
            step.get("model_name") or self.model,
            *tokens,
            written,
            with_cached=True,
            hour_cache_write=member(used, "extra", "cache_creation", "ephemeral_1h_input_tokens"),
            usd=member(used, "cost_usd"),
        )
        yield from self.said("thinking", step.get("reasoning_content"))
        yield from self.said("reply", content)
        yield from each(self._call, step.get("tool_calls"))

    def _call(self, call: Record) -> Iterator[Event]:
        entry = self.call(call["function_name"], call.get("arguments"), call["tool_call_id"])
        if entry.action == "delegate" and (task := member(call, "arguments", "prompt")):
            self.tasks[str(task)] = entry.call_id
        yield entry

    def _observation(self, paired: tuple[str, Record]) -> Iterator[Event]:
        call_id, result = paired
        if self.depth < _MAX_DEPTH:
            for reference in listed(result.get("subagent_trajectory_ref")):
                yield from self._subagent(reference, call_id)
        if result.get("content") is not None:
            yield self._result(call_id, result)

    def _result(self, call_id: str, result: Record) -> Entry:
        content, code = self._content(results.as_seen(result)), member(result, "extra", "exit_code")
        entry = self.result(call_id, content, results.failed(result), exit_code=code)
        if (before := results.file_before(result)) is not None and call_id in self.paths:
            return entry._replace(facts=(FileFact(self.paths[call_id], "before", text=before),))
        return entry

    def _subagent(self, reference: Record, call_id: str) -> Iterator[Event]:
        document = self.embedded.pop(reference.get("trajectory_id"), None)
        source = None if document else self._unread(reference.get("trajectory_path"))
        if document or source:
            thread = source.path.stem if source else reference["trajectory_id"]
            subagent = self._child(thread)
            yield Spawn(thread, call_id)
            yield from each(subagent.document, document) if document else subagent.files(source)

    def _content(self, content: Any) -> list[Any]:
        return [self._picture(part) or part for part in listed(content)]

    def _picture(self, part: Any) -> Record | None:
        name = member(part, "source", "path") if member(part, "type") == "image" else None
        if isinstance(name, str) and (source := self.transcript.side(name)):
            return {"type": "image", "data": b2a_base64(b"".join(source.blocks()), newline=False).decode()}
        return None
