"""Spans, from OTLP's JSON or from what Python's console exporter prints, and the sessions that they make."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from cdbsh.core.events import Event
from cdbsh.readers.common.content import moment
from cdbsh.sources.source import Record, Source
from cdbsh.system.files import Stamp
from cdbsh.text.members import listed, member

_PREFIX = "gen_ai."
_FAILED = (2, "2", "STATUS_CODE_ERROR", "ERROR")


class TracedSpan(NamedTuple):
    trace: str
    id: str
    parent: str
    start: float
    end: float
    attributes: Record  # those of the GenAI conventions, without their prefix
    error: str  # empty if it did not fail
    record: Record  # one that holds this span alone


def spans_in(source: Source) -> list[TracedSpan]:
    """Each once, and a parent before its children. A file has them as they ended."""
    found: dict[tuple[str, str], TracedSpan] = {}

    def take(record: Record) -> Iterable[Event]:
        spans = _exported(record) if "resourceSpans" in record else [_printed(record)]
        for span in spans:
            found[span.trace, span.id] = span
        return ()

    list(source.read(take))
    return sorted(found.values(), key=lambda span: (span.start, -span.end))


def by_session(spans: list[TracedSpan]) -> dict[str, list[TracedSpan]]:
    """A span belongs to its outermost conversation, or else to the first in its trace, or else to its trace."""
    conversations: dict[tuple[str, str], str] = {}
    of_traces: dict[str, str] = {}
    for span in spans:
        if name := conversations.get((span.trace, span.parent)) or span.attributes.get("conversation.id"):
            conversations[span.trace, span.id] = str(name)
            of_traces.setdefault(span.trace, str(name))
    sessions = defaultdict(list)
    for span in spans:
        sessions[conversations.get((span.trace, span.id)) or of_traces.get(span.trace, span.trace)].append(span)
    return {name: own for name, own in sessions.items() if any(span.attributes for span in own)}


def exports_of(store: Path) -> dict[str, bytes]:
    """Each session's spans as JSON Lines, by its id."""
    return _exports(store, Stamp.of(store.parent, store.name))


@lru_cache(maxsize=1)  # its sessions are asked for one by one
def _exports(store: Path, stamp: Stamp) -> dict[str, bytes]:
    sessions = by_session(spans_in(Source(store.parent, store.name)))
    return {
        name: "".join(json.dumps(span.record) + "\n" for span in spans).encode() for name, spans in sessions.items()
    }


def _exported(batch: Record) -> Iterator[TracedSpan]:
    for resource in batch["resourceSpans"]:
        for scope in listed(resource.get("scopeSpans")):
            for span in listed(scope.get("spans")):
                attributes = _pairs(span.get("attributes"))
                has_failed = member(span, "status", "code") in _FAILED
                yield TracedSpan(
                    trace=str(span["traceId"]),
                    id=str(span["spanId"]),
                    parent=str(span.get("parentSpanId")),
                    start=int(span["startTimeUnixNano"]) / 1e9,
                    end=int(span["endTimeUnixNano"]) / 1e9,
                    attributes=_of_gen_ai(attributes),
                    error=_cause(member(span, "status", "message"), attributes) if has_failed else "",
                    record={"resourceSpans": [resource | {"scopeSpans": [scope | {"spans": [span]}]}]},
                )


def _printed(span: Record) -> TracedSpan:
    has_failed = member(span, "status", "status_code") in _FAILED
    return TracedSpan(
        trace=str(span["context"]["trace_id"]).removeprefix("0x"),
        id=str(span["context"]["span_id"]),
        parent=str(span.get("parent_id")),
        start=moment(span["start_time"]) or 0,
        end=moment(span["end_time"]) or 0,
        attributes=_of_gen_ai(span["attributes"]),
        error=_cause(member(span, "status", "description"), span["attributes"]) if has_failed else "",
        record=span,
    )


def _of_gen_ai(attributes: Record) -> Record:
    return {name.removeprefix(_PREFIX): value for name, value in attributes.items() if name.startswith(_PREFIX)}


def _cause(message: Any, attributes: Record) -> str:
    return str(message or attributes.get("error.type") or "The span ended with an error.")


def _pairs(pairs: Any) -> Record:
    return {pair["key"]: _plain(pair.get("value") or {}) for pair in listed(pairs)}


def _plain(value: Record) -> Any:
    match value:
        case {"arrayValue": items}:
            return [_plain(item) for item in listed(member(items, "values"))]
        case {"kvlistValue": pairs}:
            return _pairs(member(pairs, "values"))
    return next(iter(value.values()), None)
