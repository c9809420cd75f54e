"""OpenHands, from version 1 of its SDK: a folder for each conversation, with a file for each event."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from cdbsh.core.events import Event
from cdbsh.core.protocols import StoredSession
from cdbsh.readers.common.paths import agent_folder
from cdbsh.readers.harnesses.openhands import folders
from cdbsh.sources.transcript import Transcript


class OpenHands:
    def recognises(self, head: Sequence[Mapping[str, Any]]) -> bool:
        return any(map(folders.is_state, head[:1]))

    def read(self, transcript: Transcript) -> Iterator[Event]:
        from cdbsh.readers.harnesses.openhands.conversation import ConversationFamily

        conversations = ConversationFamily()
        yield from transcript.main.read(conversations.record)
        yield from conversations.rest()

    def history(self) -> Iterator[Path]:
        return iter(())

    def stores(self) -> Iterable[Path]:
        return sorted(agent_folder("OH_PERSISTENCE_DIR", ".openhands").glob(f"conversations/*/{folders.STATE}"))

    def is_store(self, path: Path) -> bool:
        return folders.folder_of(path) is not None

    def sessions_in(self, store: Path) -> Iterable[StoredSession]:
        folder = folders.folder_of(store)
        if folder is None or folders.is_subagent(folder):
            return []
        return [StoredSession(id=folder.name, stamp=folders.stamp(folder))]

    def export(self, store: Path, session_id: str) -> Mapping[str, bytes]:
        folder = folders.folder_of(store)
        return {"conversation.jsonl": b"".join(folders.lines(folder))} if folder else {}


PLUGIN = OpenHands
