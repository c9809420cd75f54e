"""The four kinds of plugin. Each is a class that takes no arguments."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence
    from pathlib import Path

    from cdbsh.core.events import Event
    from cdbsh.core.pages import Kind
    from cdbsh.core.ranking import Chunk, Question
    from cdbsh.core.transcript import Transcript
    from cdbsh.core.verdict import Finding


class Reader(Protocol):
    def recognises(self, head: Sequence[Mapping[str, Any]]) -> bool:
        """Whether a file that opens with these records is in this format."""

    def read(self, transcript: Transcript) -> Iterable[Event]:
        """The session's events, in order."""

    def history(self) -> Iterable[Path]:
        """The transcripts in the agent's usual places."""


class Gate(Protocol):
    @property
    def version(self) -> str:
        """Changes whenever a verdict might, so that images are screened again."""

    def screen(self, body: bytes, kind: Kind) -> Sequence[Finding]:
        """Everything in `body`, which is UTF-8 but for lone surrogates, that must not be passed on."""


class BlobWriter(Protocol):
    def put(self, digest: bytes, blob: bytes, cold: bool) -> None:
        """Called once for each digest. A cold blob is seldom read, and often much like the cold one before it."""

    def close(self) -> None: ...


class BlobReader(Protocol):
    def get(self, digest: bytes) -> bytes:
        """The pager checks the digest, and reports any exception as damage."""


class Store(Protocol):
    """Keeps an image's swap in one file."""

    def create(self, file: Path) -> BlobWriter: ...

    def open(self, file: Path) -> BlobReader: ...


class Ranker(Protocol):
    @property
    def exhaustive(self) -> bool:
        """Whether it wants every chunk of a session, and not only those near the question's words."""

    def score(self, question: Question, chunks: Sequence[Chunk]) -> Sequence[float]:
        """One score a chunk: higher is better, and 0 or less is no match."""
