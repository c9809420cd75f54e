"""Gemini CLI: one document, or a log of changes to one, with subagents in a folder beside it."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PurePath
from typing import Any

from cdbsh.core.events import About, Event, Spawn
from cdbsh.readers.common.copies.stand_ins import links
from cdbsh.readers.common.paths import gemini_home, logs_or_documents, repository_of
from cdbsh.readers.common.places.beside import text_in
from cdbsh.sources.source import Record
from cdbsh.sources.transcript import Transcript
from cdbsh.text.members import listed, member


class Gemini:
    def recognises(self, head: Sequence[Mapping[str, Any]]) -> bool:
        messages = (message for record in head for message in listed(record.get("messages")))
        if any(member(message, "type") == "qwen" for message in messages):  # from when Qwen Code was a near copy
            return False
        return any(
            record.keys() >= {"sessionId", "projectHash"} or (record.get("type") == "gemini" and "content" in record)
            for record in head
        )

    def read(self, transcript: Transcript) -> Iterator[Event]:
        from cdbsh.readers.terminal.gemini.chat import Chat
        from cdbsh.readers.terminal.gemini.log import ChangeLog

        log = ChangeLog()
        yield from transcript.main.read(log.apply)
        chat = Chat(log)
        chat.cwd = _noted_folder(transcript.folder) or log.project_folder()
        project = repository_of(chat.cwd) if chat.cwd else _project_outside_sandbox(transcript.folder)
        yield About(id=log.fact("sessionId"), cwd=chat.cwd, title=log.fact("summary"), project=project)
        yield from chat.events()
        for source in transcript.under(log.fact("sessionId")):
            if source.path.suffix in (".json", ".jsonl"):
                subagent = Chat(ChangeLog(), source.path.stem)
                subagent.cwd = chat.cwd
                yield Spawn(subagent.thread, chat.subagents.get(subagent.thread, ""), apart=True)
                yield from source.read(subagent.log.apply)
                yield from subagent.events()

    def history(self) -> Iterator[Path]:
        home = gemini_home()
        # In macOS's sandbox it writes under ~/.cache.
        found = {path for root in (home, home / ".cache") for path in root.glob(".gemini/tmp/*/chats/session-*.json*")}
        return logs_or_documents(found)

    def resume_command(self, session_id: str) -> list[str]:
        return ["gemini", "--resume", session_id]

    def may_be_side_file(self, path: PurePath) -> bool:
        return path.parent.parent.name == "chats"

    def stand_in(self, gone: Sequence[Mapping[str, Any]], text: str) -> Record:
        return links(gone, own="id") | {"type": "user", "content": text}


def _noted_folder(chats: Path) -> str:
    """Newer versions note the project's folder beside its chats."""
    return text_in(chats.parent / ".project_root").strip() if chats.name == "chats" else ""


def _project_outside_sandbox(chats: Path) -> str:
    """The project of the same name. That does not prove that it is the same folder, so it gives no `cwd`."""
    if not chats.match(".cache/.gemini/tmp/*/chats"):
        return ""
    return _noted_folder(chats.parents[4].joinpath(*chats.parts[-4:]))


PLUGIN = Gemini
