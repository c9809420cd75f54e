"""OpenCode, and Kilo, which is built on it: a session from its database, an export, or the output of a headless run."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path, PurePath
from typing import Any

from cdbsh.core.events import Event, Spawn
from cdbsh.core.protocols import StoredSession
from cdbsh.readers.common.copies.stand_ins import picked
from cdbsh.readers.common.paths import agent_folder
from cdbsh.readers.terminal.opencode import database
from cdbsh.sources.source import Record
from cdbsh.sources.transcript import Transcript
from cdbsh.text.members import member

_ID_PREFIX = "ses_"


class OpenCode:
    def recognises(self, head: Sequence[Mapping[str, Any]]) -> bool:
        return any(_is_export(record) or _is_event(record) for record in head)

    def read(self, transcript: Transcript) -> Iterator[Event]:
        from cdbsh.readers.terminal.opencode import stream
        from cdbsh.readers.terminal.opencode.messages import ExportedSession, thread_name

        if any(map(_is_event, transcript.main.head())):
            yield from stream.read(transcript.main)
            return
        session = ExportedSession()
        yield from transcript.main.read(session.document)
        for source in transcript.under(database.file_stem(session.session_id)):
            if source.path.suffix == ".json":
                subagent = ExportedSession(thread_name(source.path.stem))
                yield Spawn(subagent.thread, apart=True)
                yield from source.read(subagent.document)

    def history(self) -> Iterator[Path]:
        """None: the sessions are in stores."""
        return iter(())

    def stores(self) -> Iterator[Path]:
        for program in ("opencode", "kilo"):
            folder = agent_folder("XDG_DATA_HOME", ".local/share") / program
            found = set(folder.glob(f"{program}*.db"))  # a build from another channel has its own
            if chosen := os.environ.get(f"{program.upper()}_DB"):
                found.add(folder / chosen)
            yield from sorted(filter(Path.is_file, found))

    def is_store(self, path: Path) -> bool:
        return database.is_one(path)

    def sessions_in(self, store: Path) -> Iterable[StoredSession]:
        return database.sessions(store)

    def export(self, store: Path, session_id: str) -> Mapping[str, bytes]:
        return database.export(store, session_id)

    def resume_command(self, session_id: str) -> list[str]:
        return ["opencode", "--session", session_id]

    def may_be_side_file(self, path: PurePath) -> bool:
        return path.parent.name.startswith(_ID_PREFIX)

    def stand_in(self, gone: Sequence[Mapping[str, Any]], text: str) -> Record:
        info = picked(gone[-1].get("info"), "id", "sessionID", "time") | {"role": "user"}
        return {"info": info, "parts": [{"type": "text", "text": text}]}


def _is_export(record: Mapping[str, Any]) -> bool:
    return str(member(record, "info", "id")).startswith(_ID_PREFIX) and "messages" in record


def _is_event(record: Mapping[str, Any]) -> bool:
    return str(record.get("sessionID")).startswith(_ID_PREFIX) and ("part" in record or "error" in record)


PLUGIN = OpenCode
