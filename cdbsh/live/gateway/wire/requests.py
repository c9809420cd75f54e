"""How each API spells the messages of a request."""

from collections.abc import Iterator
from typing import Any

from cdbsh.live.gateway.wire.items import WireItem, blocks, item, readable, role_named, said, strings
from cdbsh.readers.common.messages.gemini_parts import BEFORE_ATTACHED_FILES

TOOL_LIST = "(tool list)"  # the `tool` of an item that offers tools


def system_items(value: Any) -> Iterator[WireItem]:
    """Of a system prompt that stands apart from the messages."""
    if isinstance(value, dict):
        yield from (said("system", route, block) for route, block in blocks(value, "parts"))
    elif isinstance(value, list):
        yield from (said("system", (index,), block) for index, block in enumerate(value))
    elif value is not None:
        yield said("system", (), value)


def anthropic_items(message: Any) -> Iterator[WireItem]:
    role = role_named(_object(message).get("role"))
    for route, block in blocks(message, "content"):
        match block:
            case {"type": "tool_result"}:
                call_id, error = block.get("tool_use_id"), block.get("is_error") is True
                yield item("tool", "result", route, block, readable(block), call_id=call_id, error=error)
            case {"type": "tool_use"}:
                texts = strings(block.get("input"), ("input",))
                yield item(role, "call", route, block, texts, call_id=block.get("id"), tool=block.get("name"))
            case {"type": "thinking" | "redacted_thinking"}:
                yield item(role, "thinking", route, block)
            case _:
                yield said(role, route, block)


def responses_items(entry: Any) -> Iterator[WireItem]:
    if isinstance(entry, str):
        yield said("user", (), entry)
        return
    kind = str(_object(entry).get("type") or "message")
    if kind == "message":
        yield from (said(role_named(entry.get("role")), route, block) for route, block in blocks(entry, "content"))
    elif kind == "reasoning":
        yield item("assistant", "thinking", (), entry)
    elif kind == "additional_tools":
        yield item("system", "system", (), entry, tool=TOOL_LIST)
    elif kind.endswith("_output"):
        yield item("tool", "result", (), entry, readable(entry), call_id=entry.get("call_id"))
    elif kind.endswith("_call") and "call_id" in entry:
        texts = (text for name in ("arguments", "input", "action") for text in strings(entry.get(name), (name,)))
        yield item("assistant", "call", (), entry, texts, call_id=entry["call_id"], tool=entry.get("name") or kind)
    elif kind.endswith("_call"):  # the provider ran it, and has its result already
        yield item("assistant", "other", (), entry)
    else:
        yield said(role_named(entry.get("role")), (), entry)


def chat_items(message: Any) -> Iterator[WireItem]:
    if _object(message).get("role") in ("tool", "function"):
        call_id, tool = message.get("tool_call_id"), message.get("name")
        yield item("tool", "result", (), message, readable(message), call_id=call_id, tool=tool)
        return
    role = role_named(message.get("role"))
    if message.get("reasoning_content"):
        yield item(role, "thinking", ("reasoning_content",), message["reasoning_content"])
    yield from (said(role, route, block) for route, block in blocks(message, "content"))
    for route, call in blocks(message, "tool_calls"):
        function = _object(_object(call).get("function") or {})
        texts = strings(function.get("arguments"), ("function", "arguments"))
        yield item(role, "call", route, call, texts, call_id=call.get("id"), tool=function.get("name"))


def gemini_items(content: Any) -> Iterator[WireItem]:
    role = role_named(_object(content).get("role"))
    is_attached = False
    for route, part in blocks(content, "parts"):
        if name := _spelling(part, "functionResponse", "function_response"):
            result = _object(part[name])
            response, tool = result.get("response"), result.get("name")
            texts = (*strings(response, (name, "response")), *readable(result.get("parts"), (name, "parts")))
            error = isinstance(response, dict) and "error" in response
            yield item("tool", "result", route, part, texts, call_id=result.get("id"), tool=tool, error=error)
        elif name := _spelling(part, "functionCall", "function_call"):
            call = _object(part[name])
            arguments = strings(call.get("args"), (name, "args"))
            yield item(role, "call", route, part, arguments, call_id=call.get("id"), tool=call.get("name"))
        elif part.get("thought") and role == "assistant":
            yield item(role, "thinking", route, part)
        else:
            text = said(role, route, part)
            is_attached |= role == "user" and text.text.strip() == BEFORE_ATTACHED_FILES
            yield text._replace(kind="note", is_from_outside=True) if is_attached else text


def _spelling(part: Any, *names: str) -> str | None:
    return next((name for name in names if _object(part).get(name) is not None), None)


def _object(value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError("a message, or a part of one, is not an object")
    return value
