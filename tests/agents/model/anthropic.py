"""Anthropic's Messages API."""

import json

from tests.agents.model.wire import OUTPUT_TOKENS, Conversation, text_of

ENDINGS = ("/messages",)


def conversation(body):
    shown = Conversation(tools={tool["name"]: tool.get("input_schema", {}) for tool in body.get("tools", ())})
    shown.system.append(text_of(body.get("system")))
    for message in body["messages"]:
        content = message["content"]
        for block in content if isinstance(content, list) else [{"type": "text", "text": content}]:
            if block["type"] == "text":
                shown.texts.append(block["text"])
            elif block["type"] == "tool_use":
                shown.calls.append(json.dumps(block["input"]))
            elif block["type"] == "tool_result":
                shown.results[block["tool_use_id"]] = text_of(block.get("content"))
    return shown


def whole(response):
    step, call = response.step, response.call
    blocks = [{"type": "thinking", "thinking": step.thinking, "signature": "c2lnbmVk"}] if step.thinking else []
    if call:
        blocks.append({"type": "tool_use", "id": response.call_id, "name": call.name, "input": call.arguments})
    else:
        blocks.append({"type": "text", "text": step.text})
    return {
        "id": response.id,
        "type": "message",
        "role": "assistant",
        "model": response.request.body.get("model"),
        "content": blocks,
        "stop_reason": "tool_use" if call else "end_turn",
        "stop_sequence": None,
        "usage": {
            "input_tokens": response.input_tokens - step.cached,
            "cache_read_input_tokens": step.cached,
            "cache_creation_input_tokens": 0,
            "output_tokens": OUTPUT_TOKENS,
        },
    }


def stream(response):
    message = whole(response)
    opening = {"content": [], "stop_reason": None, "usage": message["usage"] | {"output_tokens": 1}}
    yield {"type": "message_start", "message": message | opening}
    for index, block in enumerate(message["content"]):
        empty, deltas = _in_pieces(block)
        yield {"type": "content_block_start", "index": index, "content_block": block | empty}
        for delta in deltas:
            yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    ending = {"stop_reason": message["stop_reason"], "stop_sequence": None}
    yield {"type": "message_delta", "delta": ending, "usage": {"output_tokens": OUTPUT_TOKENS}}
    yield {"type": "message_stop"}


def _in_pieces(block):
    if block["type"] == "tool_use":
        return {"input": {}}, [{"type": "input_json_delta", "partial_json": json.dumps(block["input"])}]
    names = [name for name in block if name != "type"]
    return dict.fromkeys(names, ""), [{"type": f"{name}_delta", name: block[name]} for name in names]
