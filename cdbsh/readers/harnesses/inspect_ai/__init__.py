"""Inspect AI: each sample of an evaluation's log is a session."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from cdbsh.core.events import Event
from cdbsh.core.protocols import StoredSession
from cdbsh.readers.harnesses.inspect_ai import logs
from cdbsh.sources.transcript import Transcript
from cdbsh.text.members import member


class InspectAI:
    def recognises(self, head: Sequence[Mapping[str, Any]]) -> bool:
        return any("eval" in record and member(record, "sample", "epoch") is not None for record in head[:1])

    def read(self, transcript: Transcript) -> Iterator[Event]:
        from cdbsh.readers.harnesses.inspect_ai.sample import EvalSample

        return transcript.main.read(EvalSample().record)

    def history(self) -> Iterator[Path]:
        return iter(())

    def stores(self) -> Iterator[Path]:
        """None: logs lie in each project, and one may hold thousands of samples."""
        return iter(())

    def is_store(self, path: Path) -> bool:
        return logs.is_one(path)

    def sessions_in(self, store: Path) -> Iterable[StoredSession]:
        return logs.opened(store).samples()

    def export(self, store: Path, session_id: str) -> Mapping[str, bytes]:
        return {"sample.json": logs.opened(store).export(session_id)}


PLUGIN = InspectAI
