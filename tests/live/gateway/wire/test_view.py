import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cdbsh.live.gateway.wire.dialects import DIALECTS, endpoint_at
from cdbsh.live.gateway.wire.usage import UsageWatcher
from cdbsh.live.gateway.wire.view import RequestView, UnreadableError
from tests.live.gateway.conversing import APIS, ASKED


def view_of(path, request):
    return RequestView(endpoint_at(path.partition("?")[0]).dialect, json.dumps(request).encode())


@pytest.mark.parametrize("path", APIS)
def test_every_api_has_the_same_items(path):
    view = view_of(path, APIS[path]("one"))
    shown = [(item.role, item.kind, item.call_id) for item in view.items]
    assert shown == [("user", "prompt", ""), ("assistant", "call", "t0"), ("tool", "result", "t0")]
    assert (view.items[0].text, view.items[2].text, view.offers_tools, view.is_whole) == (ASKED, "one", True, True)


@pytest.mark.parametrize("path", APIS)
def test_a_message_goes_with_its_last_item(path):
    view = view_of(path, APIS[path]("one", "two"))
    assert view.edited({2: ["short"]}, dropped={3, 4}) == json.dumps(APIS[path]("short")).encode()


NAMES = ["messages", "input", "contents", "system", "request", "role", "type", "content", "parts", "text", "tool_calls"]
WORDS = st.sampled_from(["user", "tool", "text", "tool_result", "tool_use", "function_call_output"])
SHAPES = st.recursive(
    st.none() | st.integers() | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(NAMES), inner, max_size=4),
)


@given(st.sampled_from(DIALECTS), SHAPES)
def test_any_shape_is_read_or_refused(dialect, messages):
    try:
        view = RequestView(dialect, json.dumps({dialect.messages: messages}).encode())
    except UnreadableError:
        return
    edited = view.edited({index: ["new"] * len(item.texts) for index, item in enumerate(view.items)})
    assert all(text.value == "new" for item in view.of(edited).items for text in item.texts)


@given(st.integers(1, 200))
def test_usage_is_read_however_the_stream_is_cut(size):
    counts = {"input_tokens": 3, "output_tokens": 1, "cache_read_input_tokens": 50, "cache_creation_input_tokens": 7}
    opening = {"message": {"id": "m1", "usage": counts | {"cache_creation": {"ephemeral_1h_input_tokens": 7}}}}
    events = [opening, {"delta": {"text": '"usage"'}}, {"usage": {"output_tokens": 9, "input_tokens": None}}]
    stream = "".join(f"event: e\r\ndata: {json.dumps(event)}\r\n\r\n" for event in events).encode()
    watcher = UsageWatcher()
    for start in range(0, len(stream), size):
        watcher.feed(stream[start : start + size])
    assert (watcher.finish(), watcher.response_id) == ((3, 9, 50, 7, 7), "m1")


STORIES = st.lists(st.sampled_from(["one", "two", ["three", "four"]]), max_size=4)


@given(st.sampled_from(list(APIS)), st.lists(st.tuples(STORIES, st.sampled_from([None, "Be brief"])), max_size=4))
def test_an_earlier_request_changes_nothing_in_a_view(path, requests):
    latest = None
    for results, system in requests:
        fresh = view_of(path, APIS[path](*results, system=system))
        latest = RequestView(fresh.dialect, fresh.body, earlier=latest)
        assert (latest.items, latest.messages) == (fresh.items, fresh.messages)
        texts = {index: ["new"] * len(item.texts) for index, item in enumerate(fresh.items) if index % 3}
        assert latest.edited(texts) == fresh.edited(texts)
