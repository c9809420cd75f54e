"""Playing a chat's log of changes, and keeping the requests that a change took away."""

from collections.abc import Iterable, Iterator
from typing import Any

from cdbsh.core.events import Event, Skipped
from cdbsh.sources.source import Record
from cdbsh.text.members import listed, member

_WHOLE, _SET, _PUSH, _DELETE = range(4)


class ChatDocument:
    def __init__(self) -> None:
        self._document: Record = {}
        self._every_request: dict[str, Any] = {}  # by id, in the order in which they were made

    def change(self, record: Record) -> Iterable[Event]:
        kind = record.get("kind")
        if "requests" in record or kind == _WHOLE:
            self._document = {**record.get("v", record)}
            self._remember(self._document["requests"])
            return ()
        *path, last = record["k"]
        holder: Any = self._document
        for key in path:
            holder = holder[key]
        if kind == _SET:
            holder[last] = record.get("v")
        elif kind == _PUSH:
            items = holder[last] = (holder.get(last) if isinstance(holder, dict) else holder[last]) or []
            items[record.get("i", len(items)) :] = listed(record.get("v"))
        elif kind == _DELETE:
            holder[last] = None
        else:
            return [Skipped(f"change of kind {kind}")]
        if record["k"] == ["requests"] or path == ["requests"]:
            self._remember(record.get("v"))
        return ()

    def text(self, name: str) -> str:
        value = self._document.get(name)
        return value if isinstance(value, str) else ""

    def requests(self) -> Iterator[tuple[Any, bool]]:
        """Each with whether it stands. Editing a prompt, or restoring a checkpoint, takes away those after it."""
        standing = set(map(_id_of, listed(self._document.get("requests"))))
        return ((request, name in standing) for name, request in self._every_request.items())

    def _remember(self, requests: Any) -> None:
        self._every_request |= {_id_of(request): request for request in listed(requests)}


def _id_of(request: Any) -> str:
    return str(member(request, "requestId") or id(request))  # the oldest chats give a request no id
