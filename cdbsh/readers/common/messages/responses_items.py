"""The items of OpenAI's Responses API, which are also what Codex records."""

from collections.abc import Iterator, Mapping
from typing import Any

from cdbsh.core.events import Compacted, Entry, Event, Skipped
from cdbsh.readers.common.entries import EntryMaker
from cdbsh.readers.common.tools import exec_scripts
from cdbsh.readers.common.tools.outcomes import flag_of_refusal, is_refusal
from cdbsh.text.members import listed, member

_INPUTS = ("arguments", "input", "action", "actions", "queries", "code", "revised_prompt")
# A tool that the provider runs has its output, if any is recorded, in the item of its call.
_HOSTED_OUTPUTS = ("output", "error", "results", "outputs")
_PATCH_VERBS = {"create_file": "Add", "update_file": "Update", "delete_file": "Delete"}
_BOOKKEEPING = frozenset({"ghost_snapshot", "item_reference", "compaction_trigger", "mcp_approval_response"})


def item_events(maker: EntryMaker, item: Mapping[str, Any]) -> Iterator[Event]:
    kind = item.get("type", "message")
    if kind == "message":
        yield from _message(maker, item["role"], item["content"])
    elif kind.endswith("_call"):
        yield from _call(maker, kind.removesuffix("_call"), item)
    elif kind.endswith("_output"):
        yield _result(maker, item)
    elif kind == "reasoning":
        yield from maker.said("thinking", [*listed(item.get("summary")), *listed(item.get("content"))])
    elif kind == "agent_message":
        readable = [block for block in listed(item["content"]) if member(block, "type") != "encrypted_content"]
        yield from maker.said("note", readable, tool="agent message")
    elif kind in ("mcp_list_tools", "additional_tools"):
        yield from maker.said("note", item["tools"], tool="tools")
    elif kind in ("compaction", "compaction_summary"):
        yield Compacted(maker.thread)
    elif kind not in _BOOKKEEPING:
        yield Skipped(kind)


def _message(maker: EntryMaker, role: str, content: Any) -> Iterator[Entry]:
    if role == "user":
        yield from maker.user(content)
    elif role == "assistant":
        yield from maker.said("reply", content)
    else:
        yield from maker.system(content)


def _call(maker: EntryMaker, kind: str, item: Mapping[str, Any]) -> Iterator[Entry]:
    tool, call_id = item.get("name") or kind, _call_id(item)
    arguments = next((item[name] for name in _INPUTS if name in item), None)
    if kind == "apply_patch":
        operation = item["operation"]
        arguments = f"*** {_PATCH_VERBS[operation['type']]} File: {operation['path']}\n{operation.get('diff', '')}"
    entry = maker.call(tool, arguments, call_id)
    if kind == "custom_tool" and tool == "exec":
        entry = exec_scripts.described(entry, maker.cwd)
        maker.commands[call_id] = entry.command
    yield entry
    if kind == "image_generation" and item.get("result"):
        yield maker.result(call_id, [{"type": "image", "data": item["result"]}])
    elif output := next(filter(None, map(item.get, _HOSTED_OUTPUTS)), None):
        yield maker.result(call_id, output, bool(item.get("error")))


def _result(maker: EntryMaker, item: Mapping[str, Any]) -> Entry:
    output = item.get("output", item.get("tools"))
    failed = item.get("status") == "failed" or member(output, "success") is False
    if item["type"] == "shell_call_output":
        failed = failed or any(member(run, "outcome", "exit_code") != 0 for run in listed(output))
    elif isinstance(output, dict):
        output = output.get("content", [output])
    result = maker.result(_call_id(item), output, failed)
    if result.preamble and member(listed(output)[0], "text") == result.text[: result.preamble] != result.text:
        result = result._replace(preamble=result.preamble + 1)  # with the line end that joins it to the next block
    return result._replace(error=True, flag=flag_of_refusal(result.text)) if is_refusal(result.text) else result


def _call_id(item: Mapping[str, Any]) -> str:
    return str(item.get("call_id") or item.get("id") or "")
