"""Copilot Chat in VS Code: one document a chat, or a log of the changes to that document."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from cdbsh.core.events import About, Event, Rewind
from cdbsh.readers.common.paths import editor_user_folders, logs_or_documents, path_of, repository_of
from cdbsh.readers.common.places.beside import setting_in
from cdbsh.sources.transcript import Transcript

_CAVEAT = "VS Code records the usage of only the last response to each prompt, and not what subagents did."
_CHATS = ("workspaceStorage/*/chatSessions/*.json*", "globalStorage/emptyWindowChatSessions/*.json*")


class VSCode:
    def recognises(self, head: Sequence[Mapping[str, Any]]) -> bool:
        match head[:1]:
            case [{"kind": 0, "v": {"requests": list()} as document}] | [{"requests": list()} as document]:
                return "responderUsername" in document or "creationDate" in document
        return False

    def read(self, transcript: Transcript) -> Iterator[Event]:
        from cdbsh.readers.common.entries import each
        from cdbsh.readers.editors.vscode.change_log import ChatDocument
        from cdbsh.readers.editors.vscode.requests import ChatRequests

        document = ChatDocument()
        yield from transcript.main.read(document.change)
        chat = ChatRequests(request for request, _ in document.requests())
        chat.cwd = _folder_of(transcript.path)
        own_id, title = document.text("sessionId"), document.text("customTitle")
        yield About(id=own_id, cwd=chat.cwd, title=title, project=repository_of(chat.cwd), caveat=_CAVEAT)
        for request, stands in document.requests():
            yield from each(chat.request, [request])
            if not stands:
                yield Rewind(chat.id)

    def history(self) -> Iterator[Path]:
        found = {path for user in editor_user_folders() for pattern in _CHATS for path in user.glob(pattern)}
        return logs_or_documents(found)


def _folder_of(chat: Path) -> str:
    """A chat does not name its project, but the folder in which it is stored does."""
    if chat.parent.name != "chatSessions":
        return ""
    return path_of(setting_in(chat.parent.parent / "workspace.json", "folder"))


PLUGIN = VSCode
