"""What a reader offers so that, when a session has grown, only the new lines of its main file are read."""

from collections.abc import Iterable
from typing import Any, Protocol, runtime_checkable

from cdbsh.core.events import Event
from cdbsh.core.protocols import Reader
from cdbsh.sources.transcript import Transcript


class Reading(Protocol):
    """One pass through a session. It must give the same events as its reader's `read`."""

    @property
    def shape(self) -> Any:
        """Of a record, as for `Source.read`."""

    def record(self, record: Any) -> Iterable[Event]:
        """The events of the main file's next record."""

    def saved(self) -> bytes:
        """All that it remembers of the records so far. It may raise anything in `MALFORMED` if it cannot say."""

    def rest(self) -> Iterable[Event]:
        """The events that follow those of the main file."""


@runtime_checkable
class ReadsOn(Reader, Protocol):
    def reading(self, transcript: Transcript, saved: bytes | None) -> Reading | None:
        """From the start, or from where `saved` was taken. None if it cannot, or if what it met then has changed."""
