"""Inspect AI: each sample of an evaluation's log is a session."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from cdbsh.core.events import Event
from cdbsh.core.protocols import StoredSession
from cdbsh.readers.common.places.store_files import opening_of
from cdbsh.sources.transcript import Transcript
from cdbsh.text.members import member

_JSON_OPENING = rb'\s*\{\s*"version": ?\d+,\s*"status": ?"\w+",\s*"eval": ?\{'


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
        if path.suffix == ".eval":
            return opening_of(path).startswith(b"PK")
        return path.suffix == ".json" and re.match(_JSON_OPENING, opening_of(path)) is not None

    def sessions_in(self, store: Path) -> Iterable[StoredSession]:
        from cdbsh.readers.harnesses.inspect_ai import logs

        return logs.opened(store).samples()

    def export(self, store: Path, session_id: str) -> Mapping[str, bytes]:
        from cdbsh.readers.harnesses.inspect_ai import logs

        return {"sample.json": logs.opened(store).export(session_id)}


PLUGIN = InspectAI
