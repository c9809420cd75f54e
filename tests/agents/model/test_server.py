import json
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import pytest

from tests.agents.model.script import ApiError, Delegate, Run, Say, Summary

SCHEMA = {"properties": {"command": {}, "prompt": {}}}
ASKED = [{"role": "user", "content": "Hello"}]
REQUESTS = {
    "/v1/messages?beta=true": {"messages": ASKED, "tools": [{"name": "bash", "input_schema": SCHEMA}]},
    "/v1/responses": {"input": ASKED, "tools": [{"type": "function", "name": "bash", "parameters": SCHEMA}]},
    "/v1/chat/completions": {"messages": ASKED, "tools": [{"function": {"name": "bash", "parameters": SCHEMA}}]},
    "/v1beta/models/m:generateContent": {
        "contents": [{"parts": [{"text": "Hello"}]}],
        "tools": [{"functionDeclarations": [{"name": "bash", "parameters": SCHEMA}]}],
    },
}


def post(model, path, body):
    with build_opener(ProxyHandler({})).open(model.url + path, json.dumps(body).encode()) as reply:
        return reply.read().decode()


def ask(model, content, tools=({"name": "Agent", "input_schema": SCHEMA},)):
    body = {"messages": [{"role": "user", "content": content}], "tools": tools}
    return json.loads(post(model, "/v1/messages", body))["content"][0]


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("path", REQUESTS)
def test_each_api_plays_the_script_and_is_recorded(model, path, stream):
    model.play(Run("echo hi", tokens=123456), Say("Done"))
    first, second = (post(model, path, REQUESTS[path] | {"stream": stream}) for _ in range(2))
    assert "echo hi" in first and "123456" in first and "Done" in second
    assert ("data: " in first) == stream
    assert [request.conversation.texts for request in model.requests] == [["Hello"], ["Hello"]]


def test_a_request_with_no_tools_takes_only_a_summary(model):
    model.play(Say("First"), Summary("In short"))
    said = [ask(model, "Title?", tools=[]), ask(model, "Go"), ask(model, "Sum up", tools=[])]
    assert [block["text"] for block in said] == [model.aside.text, "First", "In short"]


def test_a_subagent_has_its_own_script(model):
    model.play(Delegate("Count zebras", [Say("Nine")]), Say("Done"))
    call = ask(model, "Go")
    assert [ask(model, [call])["text"], ask(model, "Count zebras")["text"]] == ["Done", "Nine"]


def test_an_api_error(model):
    model.play(ApiError("Overloaded", status=503))
    with pytest.raises(HTTPError) as raised:
        ask(model, "Go")
    assert (raised.value.code, json.load(raised.value)["error"]["message"]) == (503, "Overloaded")
