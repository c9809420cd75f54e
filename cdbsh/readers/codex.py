"""Codex CLI: `rollout-*.jsonl`. Pages come from the response items, since the events beside them are copies."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from cdbsh.core.events import About, Compacted, Entry, Event, Rewind, Skipped, Usage
from cdbsh.core.pages import FileFact
from cdbsh.readers.common.content import count, moment
from cdbsh.readers.common.entries import SYSTEM_PROMPT, EntryMaker, each, listed, member
from cdbsh.readers.common.paths import absolute, agent_folder
from cdbsh.readers.common.responses_items import item_events
from cdbsh.readers.common.stand_ins import picked
from cdbsh.sources.source import Record
from cdbsh.sources.transcript import Transcript

_MAIN_RECORDS = ("session_meta", "response_item", "event_msg", "turn_context")
_BOOKKEEPING = frozenset(
    {"world_state", "inter_agent_communication_metadata", "security_risk_score", "retained_context", "realtime_item"}
)
_TOKENS = ("input_tokens", "output_tokens", "cached_input_tokens", "cache_write_input_tokens")
_MAX_FILES = 50  # in a chain of `history_base`


class Codex:
    def recognises(self, head: Sequence[Mapping[str, Any]]) -> bool:
        if any(record.get("type") in _MAIN_RECORDS and isinstance(record.get("payload"), dict) for record in head):
            return True
        match head:
            case [{"session": {"id": _}, "items": list()}]:
                return True
            case [first, *rest] if _is_old_header(first):
                return any("record_type" in record or record.get("type") == "message" for record in rest)
        return False

    def read(self, transcript: Transcript) -> Iterator[Event]:
        return _usage_first(transcript.main.read(_Rollout(transcript).record))

    def history(self) -> Iterator[Path]:
        for folder in ("sessions", "archived_sessions"):
            found = set((agent_folder("CODEX_HOME", ".codex") / folder).rglob("rollout-*.json*"))
            for path in sorted(found):
                if path.suffix in (".json", ".jsonl") or (path.suffix == ".zst" and path.with_suffix("") not in found):
                    yield path

    def stand_in(self, gone: Sequence[Mapping[str, Any]], text: str) -> Record:
        item = {"type": "message", "role": "user", "content": [{"type": "input_text", "text": text}]}
        if "payload" not in gone[-1]:  # an older rollout
            return item
        return picked(gone[-1], "timestamp", "ordinal") | {"type": "response_item", "payload": item}


def _is_old_header(record: Mapping[str, Any]) -> bool:
    return (
        "id" in record and "timestamp" in record and record.keys() <= {"id", "timestamp", "instructions", "git", "cwd"}
    )


def _usage_first(events: Iterable[Event]) -> Iterator[Event]:
    """Codex records usage after a response, so hold each response back until its usage has come."""
    held: list[Event] = []
    for event in events:
        kind = event.kind if isinstance(event, Entry) else None
        if isinstance(event, Usage):
            held.insert(0, event)
        else:
            held.append(event)
            is_response = kind in ("thinking", "reply", "call")
            if is_response or (len(held) > 1 and kind != "prompt" and not isinstance(event, Compacted)):
                continue
        yield from held
        held.clear()
    yield from held


class _Rollout(EntryMaker):
    def __init__(self, transcript: Transcript) -> None:
        super().__init__()
        self.transcript = transcript
        self.session_id: str | None = None
        self.model = ""
        self.items = 0
        self.responses = 0
        self.prompts: list[tuple[str, int]] = []  # the id and the text's hash of each that still stands
        self.failed: set[str] = set()  # call ids
        self.pre_images: dict[str, tuple[FileFact, ...]] = {}  # by call id
        self.running_total: Any = None
        self.tokens: list[int] = []  # of the last response

    def record(self, record: Record) -> Iterable[Event]:
        self.time = moment(record.get("timestamp"))
        if "payload" not in record:
            return self._old_record(record)
        kind, payload = record["type"], record["payload"]
        match kind:
            case "response_item":
                return self._item(payload)
            case "event_msg":
                return self._event(payload)
            case "session_meta":
                return self._header(payload)
            case "turn_context":
                self.model = str(payload.get("model") or self.model)
                self.cwd = str(payload.get("cwd") or self.cwd)
                return ()
            case "token_usage_record":
                return self._usage(payload.get("usage"))
            case "compacted":
                return self._compacted(payload)
            case "inter_agent_communication":
                return self.said("note", payload.get("content"), tool="agent message")
        return () if kind in _BOOKKEEPING else [Skipped(kind)]

    def _old_record(self, record: Record) -> Iterator[Event]:
        if "items" in record:
            yield from each(self._header, record.get("session"))
            yield from each(self._item, record["items"])
        elif _is_old_header(record):
            yield from self._header(record)
        elif "record_type" not in record:
            yield from self._item(record)

    def _header(self, header: Record) -> Iterator[Event]:
        if self.session_id is not None:  # a fork replays its parent's header
            return
        self.session_id, self.cwd = str(header.get("id", "")), str(header.get("cwd") or "")
        yield About(self.session_id, self.cwd)
        instructions = member(header, "base_instructions", "text") or header.get("instructions")
        yield from self.said("note", instructions, tool=SYSTEM_PROMPT)
        yield from self._base(header.get("history_base"))

    def _base(self, base: Record | None) -> Iterator[Event]:
        """The start of the history, which a paginated rollout leaves in the file that it went on from."""
        if not base:
            return
        endings = tuple(f"{base['thread_id']}.jsonl{packing}" for packing in ("", ".zst"))
        name = min((path.name for path in self.transcript.folder.iterdir() if path.name.endswith(endings)), default="")
        is_new = name not in self.transcript.sources and len(self.transcript.sources) < _MAX_FILES
        if is_new and (source := self.transcript.side(name)):
            yield from source.read(partial(self._inherited, count(base["end_ordinal_exclusive"])))
        else:
            yield About(caveat="This session goes on from a Codex rollout that is not in its folder.")

    def _inherited(self, end: int, record: Record) -> Iterable[Event]:
        if record.get("type") == "session_meta":
            return self._base(record["payload"].get("history_base"))
        return self.record(record) if record["ordinal"] < end else ()

    def _item(self, item: Record) -> Iterator[Event]:
        self.items += 1
        self.id = str(self.items)
        if item.get("role") == "developer":
            yield from self.said("note", item["content"], tool="developer")
            return
        for event in item_events(self, item):
            if isinstance(event, Entry) and event.kind == "result":
                failed = event.error or event.call_id in self.failed
                event = event._replace(error=failed, facts=self.pre_images.pop(event.call_id, ()))
            elif isinstance(event, Entry) and event.kind == "prompt":
                self.prompts.append((self.id, hash(event.text)))
            yield event

    def _event(self, event: Record) -> Iterator[Event]:
        match event:
            case {"type": "token_count", "info": dict(info)}:
                total = info.get("total_token_usage")
                if total is None or total != self.running_total:
                    yield from self._usage(info.get("last_token_usage"))
                self.running_total = total
            case {"type": "thread_name_updated", "thread_name": str(title)}:
                if event.get("thread_id", self.session_id) == self.session_id:
                    yield About(title=title)
            case {"type": "thread_rolled_back", "num_turns": int(turns)} if turns > 0 and self.prompts:
                yield Rewind(self.prompts[-turns:][0][0])
                del self.prompts[-turns:]
            case {"type": "error"}:
                yield from self.api_error(event.get("message"))
            case {"type": "exec_command_end" | "patch_apply_end" | "mcp_tool_call_end", "call_id": str(call_id)}:
                self._ended(call_id, event)

    def _ended(self, call_id: str, event: Record) -> None:
        tool_failed = member(event, "result", "Err") or member(event, "result", "Ok", "isError")
        if tool_failed or event.get("exit_code") or event.get("success") is False:
            self.failed.add(call_id)
        elif changes := event.get("changes"):
            self.pre_images[call_id] = tuple(
                FileFact(
                    absolute(path, self.cwd), "before", text=change["content"] if change["type"] == "delete" else ""
                )
                for path, change in changes.items()
                if change.get("type") in ("add", "delete") and isinstance(change.get("content"), str)
            )

    def _usage(self, used: Any) -> Iterator[Event]:
        tokens = [count(member(used, name)) for name in _TOKENS]
        if any(tokens) and tokens[:3] != self.tokens[:3]:  # newer rollouts record each response twice
            self.tokens, self.responses = tokens, self.responses + 1
            yield from self.usage(str(self.responses), self.model, *tokens, with_cached=True)

    def _compacted(self, compaction: Record) -> Iterator[Event]:
        """The replacement history repeats old prompts, pictures and all. It only tells which of them were kept."""
        repeated = {
            hash(entry.text)
            for item in listed(compaction.get("replacement_history"))
            if member(item, "role") == "user"
            for entry in self.user(item.get("content"))
        }
        kept = tuple(prompt for prompt, text in self.prompts if text in repeated)
        yield Compacted(tokens_before=sum(self.tokens[:2]) or None, kept=kept)
        self.id = ""
        yield from self.said("summary", compaction.get("message"))


PLUGIN = Codex
