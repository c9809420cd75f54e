"""Harbor's Agent Trajectory Interchange Format: a document of steps, which may go on in other files."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from cdbsh.core.events import Event
from cdbsh.core.pages import MAIN
from cdbsh.sources.transcript import Transcript


class Atif:
    def recognises(self, head: Sequence[Mapping[str, Any]]) -> bool:
        return any(str(record.get("schema_version")).startswith("ATIF-") and "steps" in record for record in head)

    def read(self, transcript: Transcript) -> Iterator[Event]:
        from cdbsh.readers.harnesses.atif.steps import ThreadSteps

        return ThreadSteps(transcript, MAIN, set()).files(transcript.main)

    def history(self) -> Iterator[Path]:
        return iter(())


PLUGIN = Atif
