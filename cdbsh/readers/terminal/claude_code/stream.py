"""What `claude -p` prints as JSON, and the GitHub Action saves: a session's records under other names, and totals."""

from collections.abc import Iterator
from typing import Any

import msgspec

from cdbsh.core.events import About, Entry, Event, Spawn, Usage
from cdbsh.core.pages import MAIN
from cdbsh.readers.common.content import dollars, moment
from cdbsh.readers.common.paths import repository_of
from cdbsh.readers.terminal.claude_code.conversation import Conversation, Shared
from cdbsh.readers.terminal.claude_code.records import LogRecord
from cdbsh.readers.terminal.claude_code.side_files import SideFiles
from cdbsh.readers.terminal.claude_code.usage import less, totals_by_model
from cdbsh.sources.source import Record
from cdbsh.sources.transcript import Transcript
from cdbsh.text.members import listed, member

_CAVEAT = "a stream leaves out the first prompt and what the harness added, and has output tokens only as totals"
_FOR_THE_SCREEN = (
    *("active_goal", "auth_status", "control_cancel_request", "control_request", "control_response", "keep_alive"),
    *("conversation_reset", "prompt_suggestion", "rate_limit_event", "stream_event", "tool_progress"),
    "tool_use_summary",
)


class StreamReader:
    def __init__(self, transcript: Transcript) -> None:
        self._transcript = transcript
        self._shared, self._beside = Shared(), SideFiles(transcript)
        self._threads = {MAIN: Conversation(MAIN, self._shared, self._beside)}
        self._seen: set[str] = set()  # record uuids
        self._last_said = ""  # in the main thread
        self._totals: dict[str, dict[str, Usage]] = {}  # the running ones, by session and model
        self._dollars: dict[str, float] = {}  # likewise, by session

    def events(self) -> Iterator[Event]:
        yield from self._transcript.main.read(self._record)
        yield from self._shared.ledger.subagents()

    def _record(self, record: Record) -> Iterator[Event]:
        if record["type"] in _FOR_THE_SCREEN or record.get("uuid") in self._seen:
            return
        if uuid := record.get("uuid"):
            self._seen.add(uuid)
        if record["type"] == "result" or record.get("subtype") == "init":
            cwd = self._threads[MAIN].cwd = record.get("cwd") or self._threads[MAIN].cwd
            yield About(id=record["session_id"], cwd=cwd, project=repository_of(cwd), caveat=_CAVEAT)
        if record["type"] == "result":
            yield from self._result(record)
            return
        thread = MAIN
        if call_id := record.get("parent_tool_use_id"):
            thread = self._shared.threads.setdefault(call_id, record.get("agent_id") or call_id)
        if thread not in self._threads:
            self._threads[thread] = Conversation(thread, self._shared, self._beside)
            yield Spawn(thread, str(call_id))
        for event in self._threads[thread].events(msgspec.convert(_as_in_a_session(record), LogRecord)):
            if isinstance(event, Entry) and thread == MAIN:
                self._last_said = event.text
            yield event

    def _result(self, result: Record) -> Iterator[Event]:
        main = self._threads[MAIN]
        main.time = moment(result.get("written_at")) or main.time
        by_model = self._since_last_result(result)
        usd = self._dollars_since_last_result(result)
        total_id = result.get("uuid") or f"{result['session_id']} {result.get('duration_ms')}"
        yield from self._shared.ledger.total(total_id, result.get("usage"), by_model, usd)
        said = result.get("errors") or result.get("result")
        if said == self._last_said and said:
            return
        if result.get("is_error") or str(result.get("subtype")).startswith("error"):
            yield from main.api_error(said or result.get("subtype"))
        elif not self._last_said:  # `--output-format json` prints only this record
            yield from main.said("reply", said)

    def _dollars_since_last_result(self, result: Record) -> float | None:
        total = dollars(result.get("total_cost_usd"))
        if total is None:
            return None
        earlier, self._dollars[result["session_id"]] = self._dollars.get(result["session_id"], 0.0), total
        return total - earlier if total >= earlier else total

    def _since_last_result(self, result: Record) -> dict[str, Usage]:
        """The totals by model are running ones, and a resumed session starts from those that it had."""
        earlier = self._totals.get(result["session_id"], {})
        now = self._totals[result["session_id"]] = totals_by_model(result.get("modelUsage"))
        if "model_usage_since_last_result" in result:
            return totals_by_model(result["model_usage_since_last_result"])
        return {model: _since(total, earlier.get(model)) for model, total in now.items()}


def _since(total: Usage, earlier: Usage | None) -> Usage:
    if earlier is None or total.output < earlier.output:  # the count was started again
        return total
    return less(total, [earlier])._replace(usd=total.usd and max(total.usd - (earlier.usd or 0), 0.0))


def _as_in_a_session(record: Record) -> Record:
    marks: Any = next(iter(listed(record.get("tool_result_meta"))), None)
    compaction = record.get("compact_metadata")
    renamed = record | {
        "timestamp": record.get("timestamp") or record.get("written_at"),
        "isMeta": record.get("isSynthetic"),
        "isApiErrorMessage": bool(record.get("error")),
        "toolUseResult": record.get("tool_use_result"),
        "toolResultWriteKind": member(marks, "write_kind"),
        "toolDenialKind": member(marks, "non_execution_kind"),
        "permissionDecision": member(marks, "permission_decision"),
        "compactMetadata": {
            "trigger": member(compaction, "trigger") or "",
            "preTokens": member(compaction, "pre_tokens"),
            "preservedMessages": member(compaction, "preserved_messages"),
        },
    }
    if record.get("subtype") == "api_retry":
        renamed |= {"subtype": "api_error", "error": {"status": record.get("error_status"), "error": record["error"]}}
    return renamed
