"""OpenAI's Chat Completions API."""

import json

from tests.agents.model.wire import OUTPUT_TOKENS, Conversation, text_of

ENDINGS = ("/chat/completions",)


def conversation(body):
    functions = [tool["function"] for tool in body.get("tools") or ()]
    shown = Conversation(tools={function["name"]: function.get("parameters", {}) for function in functions})
    for message in body["messages"]:
        text = text_of(message.get("content"))
        if message["role"] == "tool":
            shown.results[message["tool_call_id"]] = text
        elif text:
            (shown.system if message["role"] in ("system", "developer") else shown.texts).append(text)
        shown.calls += [call["function"]["arguments"] for call in message.get("tool_calls") or ()]
    return shown


def whole(response):
    step, call = response.step, response.call
    message = {"role": "assistant", "content": None if call else step.text}
    if step.thinking:
        message["reasoning_content"] = step.thinking
    if call:
        function = {"name": call.name, "arguments": json.dumps(call.arguments)}
        message["tool_calls"] = [{"index": 0, "id": response.call_id, "type": "function", "function": function}]
    return {
        "id": response.id,
        "object": "chat.completion",
        "created": 0,
        "model": response.request.body.get("model"),
        "choices": [{"index": 0, "message": message, "finish_reason": "tool_calls" if call else "stop"}],
        "usage": {
            "prompt_tokens": response.input_tokens,
            "prompt_tokens_details": {"cached_tokens": step.cached},
            "completion_tokens": OUTPUT_TOKENS,
            "total_tokens": response.input_tokens + OUTPUT_TOKENS,
        },
    }


def stream(response):
    finished = whole(response)
    chunk, (choice,) = finished | {"object": "chat.completion.chunk"}, finished["choices"]
    yield chunk | {"choices": [{"index": 0, "delta": choice["message"], "finish_reason": None}], "usage": None}
    yield chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}]}
    yield "[DONE]"
