"""Cursor's agent transcripts, which hold the prompts, replies and calls, and nothing that came back."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from cdbsh.core.events import About, Event, Skipped, Spawn
from cdbsh.core.pages import MAIN
from cdbsh.core.transcript import Record, Transcript
from cdbsh.readers._content import text_and_pictures
from cdbsh.readers._messages import Messages
from cdbsh.readers._session import listed, member

_CAVEAT = "Cursor records no tool results, times or usage: only prompts, replies and calls."


class Cursor:
    def recognises(self, head: Sequence[Mapping[str, Any]]) -> bool:
        return any(
            record.get("role") in ("user", "assistant")
            and record.keys().isdisjoint(("type", "content"))
            and isinstance(member(record, "message", "content"), list)
            for record in head
        )

    def read(self, transcript: Transcript) -> Iterator[Event]:
        yield About(transcript.path.name.partition(".")[0], caveat=_CAVEAT)
        yield from transcript.main.read(_Turns(MAIN).record)
        # Only a session with a folder of its own owns the subagents beside it.
        for source in transcript.under("subagents") if transcript.folder.name == transcript.path.stem else ():
            if source.path.suffix == ".jsonl":
                yield Spawn(source.path.stem, apart=True)
                yield from source.read(_Turns(source.path.stem).record)

    def history(self) -> Iterator[Path]:
        for pattern in ("*/*.jsonl", "*.jsonl"):
            yield from Path.home().glob(f".cursor/projects/*/agent-transcripts/{pattern}")


class _Turns(Messages):
    def record(self, record: Record) -> Iterator[Event]:
        if "role" not in record:
            if record["type"] != "turn_ended":
                yield Skipped(record["type"])
        elif record["role"] == "user":
            yield from self._user(record["message"]["content"])
        else:
            blocks = [
                {"id": f"{self.thread}.{next(self.numbers)}"} | block if isinstance(block, dict) else block
                for block in listed(record["message"]["content"])
            ]
            yield from self.message({"role": record["role"], "content": blocks})

    def _user(self, content: Any) -> Iterator[Event]:
        text, pictures = text_and_pictures(content)
        before, wrapped, rest = text.partition("<user_query>")
        if not wrapped:
            yield from self.user(content)
            return
        typed, _, after = rest.partition("</user_query>")
        yield from self.said("note", (before + after).strip(), tool="context")
        yield self.entry("prompt", typed.strip("\n"), pictures=pictures)


PLUGIN = Cursor
