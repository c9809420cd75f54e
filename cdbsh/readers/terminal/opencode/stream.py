"""What `opencode run --format json` prints: each finished part of the responses, with none of their messages."""

from collections.abc import Iterator

from cdbsh.core.events import About, Event, Skipped
from cdbsh.readers.common.entries import each
from cdbsh.readers.terminal.opencode.messages import ExportedSession
from cdbsh.sources.source import Record, Source
from cdbsh.text.members import member

_CAVEAT = "OpenCode's JSON output has no prompts, models, folder or subagents' steps; its database has them."


def read(source: Source) -> Iterator[Event]:
    output = _RunOutput()
    yield from source.read(output.add)
    yield About(id=output.session_id, caveat=_CAVEAT)
    yield from each(ExportedSession().message, list(output.messages.values()))


class _RunOutput:
    """Puts the parts back into messages, as an export has them."""

    def __init__(self) -> None:
        self.session_id = ""
        self.messages: dict[str, Record] = {}

    def add(self, record: Record) -> Iterator[Event]:
        self.session_id = self.session_id or str(record.get("sessionID", ""))
        if record["type"] == "error":
            self._message(f"error {len(self.messages)}", record)["info"]["error"] = record["error"]
        elif part := record.get("part"):
            if member(part, "metadata", "compaction_continue") and self.messages:  # the only sign of a compaction
                next(reversed(self.messages.values()))["info"]["summary"] = True
            role = "user" if part.get("synthetic") else "assistant"
            self._message(str(part.get("messageID")), record, role)["parts"].append(part)
        else:
            yield Skipped(record["type"])

    def _message(self, message_id: str, record: Record, role: str = "assistant") -> Record:
        info = {"id": message_id, "role": role, "time": {"created": record.get("timestamp")}}
        return self.messages.setdefault(message_id, {"info": info, "parts": []})
