"""OpenTelemetry spans that follow the GenAI conventions. A file holds a session for each conversation or trace."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from cdbsh.core.events import Event
from cdbsh.core.protocols import StoredSession
from cdbsh.readers.common.places.store_files import opening_of
from cdbsh.sources.transcript import Transcript
from cdbsh.system import files
from cdbsh.text.members import member

_OPENING = rb'[\s\[]*\{\s*(?:"resourceSpans"|"name": "[^\n]*",\s*"context": \{\s*"trace_id")'


class OpenTelemetry:
    def recognises(self, head: Sequence[Mapping[str, Any]]) -> bool:
        return any("resourceSpans" in one or (member(one, "context", "span_id") and "kind" in one) for one in head[:1])

    def read(self, transcript: Transcript) -> Iterator[Event]:
        from cdbsh.readers.api.otel.conversation import TracedConversation
        from cdbsh.readers.api.otel.spans import by_session, spans_in

        return TracedConversation().events(by_session(spans_in(transcript.main)))

    def history(self) -> Iterator[Path]:
        return iter(())

    def stores(self) -> Iterator[Path]:
        return iter(())

    def is_store(self, path: Path) -> bool:
        return path.suffix in (".json", ".jsonl") and re.match(_OPENING, opening_of(path)) is not None

    def sessions_in(self, store: Path) -> Iterable[StoredSession]:
        from cdbsh.readers.api.otel.spans import exports_of

        exports = exports_of(store)
        return [StoredSession(id=name, stamp=files.checksum([lines])) for name, lines in exports.items()]

    def export(self, store: Path, session_id: str) -> Mapping[str, bytes]:
        from cdbsh.readers.api.otel.spans import exports_of

        exports = exports_of(store)
        return {"spans.jsonl": exports[session_id]} if session_id in exports else {}


PLUGIN = OpenTelemetry
