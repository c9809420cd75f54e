"""Cursor's agent transcripts, which hold the prompts, replies and calls, and nothing that came back."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PurePath
from typing import Any

from cdbsh.core.events import About, Event, Skipped, Spawn
from cdbsh.core.pages import MAIN
from cdbsh.readers.common.api_messages import Messages
from cdbsh.readers.common.content import text_and_pictures
from cdbsh.readers.common.entries import listed, member
from cdbsh.sources.source import Record
from cdbsh.sources.transcript import Transcript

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
        if transcript.folder.name != transcript.path.stem:
            return
        for source in transcript.under("subagents"):
            if source.path.suffix == ".jsonl":
                yield Spawn(source.path.stem, apart=True)
                yield from source.read(_Turns(source.path.stem).record)

    def history(self) -> Iterator[Path]:
        for pattern in ("*/*.jsonl", "*.jsonl"):
            yield from Path.home().glob(f".cursor/projects/*/agent-transcripts/{pattern}")

    def may_be_side_file(self, path: PurePath) -> bool:
        return path.parent.name == "subagents"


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
