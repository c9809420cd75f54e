"""Made-up records in the shapes that Codex writes."""

import json

from tests.readers.reading import write

PICTURE = {"type": "input_image", "image_url": "data:image/png;base64,AAAA"}


def line(kind, **payload):
    return {"timestamp": "2026-03-01T09:00:00Z", "type": kind, "payload": payload}


def item(kind, **fields):
    return line("response_item", type=kind, **fields)


def event(kind, **fields):
    return line("event_msg", type=kind, **fields)


def user(*blocks):
    content = [{"type": "input_text", "text": block} if isinstance(block, str) else block for block in blocks]
    return item("message", role="user", content=content)


def used(tokens):
    return {"input_tokens": tokens, "cached_input_tokens": 10, "output_tokens": 5}


def counted(tokens, total):
    return event("token_count", info={"total_token_usage": used(total), "last_token_usage": used(tokens)})


HEADER = line("session_meta", id="s", cwd="/p")
REPLY = item("message", role="assistant", content=[{"type": "output_text", "text": "done"}])


def reply(text):
    return item("message", role="assistant", content=[{"type": "output_text", "text": text}])


def call(call_id, name, **arguments):
    return item("function_call", call_id=call_id, name=name, arguments=json.dumps(arguments))


def script(call_id, text):
    return item("custom_tool_call", call_id=call_id, name="exec", input=text)


def output(call_id, text):
    return item("function_call_output", call_id=call_id, output=text)


def printed(call_id, text="", status="completed"):
    return output(call_id, f"Script {status}\nWall time 0.1 seconds\nOutput:\n{text}")


def ran(command, exit_code, **fields):
    done = {"type": "CommandExecution", "id": "exec-1", "command": ["bash", "-lc", command], "exit_code": exit_code}
    return event("item_completed", item=done | fields)


def patched(changes, status="completed"):
    return event("item_completed", item={"type": "FileChange", "id": "exec-2", "changes": changes, "status": status})


def rollout(home, name, *records, day="2026-03-01", **header):
    """Puts a file where Codex would. `name` is a thread's id, and after a revert also the file's own."""
    first = header.get("history_base", {}).get("end_ordinal_exclusive", 0)
    opening = line("session_meta", id=name.partition("_")[0], cwd="/p", **header)
    numbered = [
        record | {"ordinal": ordinal, "timestamp": f"{day}T09:00:00Z"}
        for ordinal, record in enumerate([opening, *records], first)
    ]
    return write(home / "sessions" / day.replace("-", "/") / f"rollout-{day}T09-00-00-{name}.jsonl", *numbered)


def base(file_id, end):
    return {"thread_id": file_id, "end_ordinal_exclusive": end, "end_byte_offset": 1}
