"""A session's turns, and those of its subagents, as entries."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from cdbsh.core.events import About, Entry, Event, Skipped, Spawn
from cdbsh.core.pages import MAIN
from cdbsh.readers.common.content import text_and_pictures
from cdbsh.readers.common.messages.api_messages import Messages
from cdbsh.readers.common.paths import repository_of
from cdbsh.readers.common.places.beside import setting_in
from cdbsh.sources.source import Record
from cdbsh.sources.transcript import Transcript
from cdbsh.text.members import listed

_CAVEAT = "Cursor records no tool results, times or usage: only prompts, replies and calls."


def session_events(transcript: Transcript) -> Iterator[Event]:
    yield About(transcript.path.name.partition(".")[0], caveat=_CAVEAT)
    paths: list[str] = []
    for event in transcript.main.read(_Turns(MAIN).record):
        if isinstance(event, Entry):
            paths += event.paths
        yield event
    if cwd := _project_folder(transcript.path, paths):
        yield About(cwd=cwd, project=repository_of(cwd))
    # Only a session with a folder of its own owns the subagents beside it.
    if transcript.folder.name != transcript.path.stem:
        return
    for source in transcript.under("subagents"):
        if source.path.suffix == ".jsonl":
            yield Spawn(source.path.stem, apart=True)
            yield from source.read(_Turns(source.path.stem).record)


def _project_folder(transcript: Path, used_paths: Sequence[str]) -> str:
    """Cursor names its own folder after the project's, but a dash there may stand for any sign."""
    own = next((folder.parent for folder in transcript.parents if folder.name == "agent-transcripts"), None)
    if own is None:
        return ""
    if trusted := setting_in(own / ".workspace-trusted", "workspacePath"):
        return trusted
    words = map(re.escape, filter(None, own.name.split("-")))
    spelled = re.compile(r"[\W_]*" + r"[\W_]+".join(words) + r"(?=[/\\])", re.IGNORECASE)
    return next((found[0] for path in used_paths if (found := spelled.match(path))), "")


class _Turns(Messages):
    def record(self, record: Record) -> Iterator[Event]:
        if "role" not in record:
            yield from self._ending(record) if record["type"] == "turn_ended" else [Skipped(record["type"])]
        elif record["role"] == "user":
            yield from self._user(record["message"]["content"])
        else:
            blocks = [
                {"id": f"{self.thread}.{next(self.numbers)}"} | block if isinstance(block, dict) else block
                for block in listed(record["message"]["content"])
            ]
            yield from self.message({"role": record["role"], "content": blocks})

    def _ending(self, record: Record) -> Iterator[Event]:
        if record.get("status") == "aborted":
            yield self.interruption(record.get("error") or "Aborted")._replace(unseen=True)
        elif record.get("status") == "error":
            yield from self.api_error(record.get("error") or "The turn ended in an error")

    def _user(self, content: Any) -> Iterator[Event]:
        text, pictures = text_and_pictures(content)
        before, wrapped, rest = text.partition("<user_query>")
        if not wrapped:
            yield from self.user(content)
            return
        typed, _, after = rest.partition("</user_query>")
        yield from self.said("note", (before + after).strip(), tool="context")
        yield self.entry("prompt", typed.strip("\n"), pictures=pictures)
