import json

import pytest

from cdbsh.core.errors import NotASessionError
from cdbsh.core.events import Entry, Spawn, Usage
from cdbsh.readers.api.otel import OpenTelemetry
from tests.readers.storing import readings


def span(number, parent=None, trace="t", error=None, **attributes):
    """As Python's console exporter prints it. A name has two underscores for each dot."""
    return {
        "name": "span",
        "context": {"trace_id": trace, "span_id": str(number)},
        "kind": "SpanKind.CLIENT",
        "parent_id": parent and str(parent),
        "start_time": f"2026-03-01T09:00:{number:02}Z",
        "end_time": f"2026-03-01T09:00:{number:02}.5Z",
        "status": {"status_code": "ERROR" if error else "UNSET", "description": error},
        "attributes": {f"gen_ai.{name.replace('__', '.')}": value for name, value in attributes.items()},
    }


def said(role, text):
    return {"role": role, "parts": [{"type": "text", "content": text}]}


def chat(number, *messages, **fields):
    *request, response = messages
    contents = {"input__messages": json.dumps(request), "output__messages": json.dumps([response])}
    return span(number, operation__name="chat", usage__output_tokens=3, **contents, **fields)


def tool(number, **fields):
    return span(number, operation__name="execute_tool", tool__name="ask", tool__call__id="c", **fields)


YES, OK = said("user", "yes"), said("assistant", "ok")
CALLING = {"role": "assistant", "parts": [{"type": "tool_call", "id": "c", "name": "ask"}]}


def test_a_session_is_a_conversation_or_else_a_trace(tmp_path):
    spans = [
        chat(2, YES, OK, YES, OK, trace="b", conversation__id="tea"),
        chat(1, YES, OK, trace="a", conversation__id="tea"),
        chat(3, YES, OK, trace="c"),
        span(4, trace="no model"),
    ]
    (tmp_path / "spans.json").write_text("".join(json.dumps(one, indent=4) + "\n" for one in spans))
    found = readings(OpenTelemetry(), tmp_path / "spans.json", tmp_path)
    assert {name: reading.texts("prompt") for name, reading in found.items()} == {"tea": ["yes", "yes"], "c": ["yes"]}


def test_a_request_that_repeats_no_history_is_new_unless_it_is_a_retry(read):
    failed = span(2, operation__name="chat", input__messages=json.dumps([YES]), error="over quota")
    reading = read(chat(1, YES, OK), failed, chat(3, YES, OK))
    assert [entry.text for entry in reading.of(Entry)] == ["yes", "ok", "yes", "over quota", "ok"]


def test_an_agent_inside_a_tool_is_a_thread_and_a_result_that_was_never_sent_is_kept(read):
    reading = read(chat(1, YES, CALLING), chat(3, YES, OK, parent=2), tool(2, error="it broke"))
    assert reading.of(Spawn) == [Spawn("2", "c")]
    assert [(entry.thread, entry.text, entry.error) for entry in reading.entries("result")] == [
        ("main", "it broke", True)
    ]


def test_a_request_that_two_libraries_traced_counts_once(read):
    assert len(read(chat(1, YES, OK), chat(2, YES, OK, parent=1)).of(Usage)) == 1


def test_spans_without_content_say_what_to_do(read):
    with pytest.raises(NotASessionError, match="capture of content"):
        read(span(1, operation__name="chat", usage__input_tokens=5))


@pytest.mark.parametrize("code", [2, 2.0, "2", "STATUS_CODE_ERROR"])
def test_a_failure_is_read_however_its_code_was_saved(read, code):
    assert read(tool(1) | {"status": {"status_code": code}}).entries("result")[0].error
