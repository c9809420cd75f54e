"""Google's Gemini API."""

import json

from tests.agents.model.wire import OUTPUT_TOKENS, Conversation, text_of

ENDINGS = (":generateContent", ":streamGenerateContent")


def conversation(body):
    functions = [function for tool in body.get("tools") or () for function in tool.get("functionDeclarations", ())]
    shown = Conversation(
        system=[text_of(body.get("systemInstruction", {}).get("parts"))],
        tools={one["name"]: one.get("parametersJsonSchema") or one.get("parameters", {}) for one in functions},
    )
    for part in (part for content in body["contents"] for part in content["parts"]):
        if "text" in part:
            shown.texts.append(part["text"])
        elif call := part.get("functionCall"):
            shown.calls.append(json.dumps(call.get("args")))
        elif result := part.get("functionResponse"):
            said = result["response"].get("error") or result["response"].get("output")
            shown.results[result.get("id", result["name"])] = said or ""
    return shown


def whole(response):
    step, call = response.step, response.call
    parts = [{"text": step.thinking, "thought": True}] if step.thinking else []
    if call:
        parts.append({"functionCall": {"id": response.call_id, "name": call.name, "args": call.arguments}})
    else:
        parts.append({"text": step.text})
    return {
        "responseId": response.id,
        "candidates": [{"index": 0, "content": {"role": "model", "parts": parts}, "finishReason": "STOP"}],
        "usageMetadata": {
            "promptTokenCount": response.input_tokens,
            "cachedContentTokenCount": step.cached,
            "candidatesTokenCount": OUTPUT_TOKENS,
            "totalTokenCount": response.input_tokens + OUTPUT_TOKENS,
        },
    }


def stream(response):
    yield whole(response)
