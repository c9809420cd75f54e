"""OpenAI's Responses API."""

import json

from tests.agents.model.wire import OUTPUT_TOKENS, Conversation, text_of

ENDINGS = ("/responses",)


def conversation(body):
    shown = Conversation(system=[body.get("instructions") or ""], tools=_schemas(body.get("tools") or ()))
    items = body["input"] if isinstance(body["input"], list) else [{"role": "user", "content": body["input"]}]
    for item in items:
        kind = item.get("type", "message")
        if kind.endswith("_call"):
            shown.calls.append(item.get("arguments") or json.dumps(item.get("input")))
        elif kind.endswith("_call_output"):
            shown.results[item["call_id"]] = text_of(item["output"])
        elif "tools" in item:
            shown.tools |= _schemas(item["tools"])
        elif "content" in item:
            (shown.system if item.get("role") == "system" else shown.texts).append(text_of(item["content"]))
    return shown


def _schemas(tools):
    """A namespace is a tool that holds others."""
    flat = (inner for tool in tools for inner in tool.get("tools") or [tool])
    return {tool.get("name", tool["type"]): tool.get("parameters") or {} for tool in flat}


def whole(response):
    step = response.step
    thought = {"type": "reasoning", "id": f"rs_{response.number}", "summary": []}
    thoughts = [thought | {"summary": [{"type": "summary_text", "text": step.thinking}]}] if step.thinking else []
    return {
        "id": response.id,
        "object": "response",
        "created_at": 0,
        "status": "completed",
        "model": response.request.body.get("model"),
        "output": [*thoughts, _item(response)],
        "usage": {
            "input_tokens": response.input_tokens,
            "input_tokens_details": {"cached_tokens": step.cached},
            "output_tokens": OUTPUT_TOKENS,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": response.input_tokens + OUTPUT_TOKENS,
        },
    }


def _item(response):
    call = response.call
    if not call:
        content = [{"type": "output_text", "text": response.step.text, "annotations": []}]
        return {"type": "message", "id": response.id, "role": "assistant", "content": content}
    item = {"call_id": response.call_id, "name": call.name} | ({"namespace": call.namespace} if call.namespace else {})
    if isinstance(call.arguments, str):
        return item | {"type": "custom_tool_call", "input": call.arguments}
    return item | {"type": "function_call", "arguments": json.dumps(call.arguments)}


def stream(response):
    finished = whole(response)
    yield {"type": "response.created", "response": finished | {"status": "in_progress", "output": [], "usage": None}}
    for index, item in enumerate(finished["output"]):
        yield {"type": "response.output_item.done", "output_index": index, "item": item}
    yield {"type": "response.completed", "response": finished}
