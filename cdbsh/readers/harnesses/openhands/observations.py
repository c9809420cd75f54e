"""A tool's result. OpenHands records its parts, and puts them together for each request."""

from collections.abc import Iterator
from typing import Any

from cdbsh.core.events import Entry
from cdbsh.core.pages import FileFact, Flag
from cdbsh.readers.common.content import text_and_pictures
from cdbsh.readers.common.entries import EntryMaker
from cdbsh.sources.source import Record
from cdbsh.text.members import listed, member

_STILL_RUNNING = -1  # as an exit code
_TERMINAL_STATE = {"working_dir": "Current working directory", "py_interpreter_path": "Python interpreter"}
_NO_REASON = "User rejected the action"


def entries(maker: EntryMaker, event: Record) -> Iterator[Entry]:
    call_id = event["tool_call_id"]
    if event["kind"] == "AgentErrorEvent":
        yield maker.result(call_id, event["error"], failed=True)
    elif event["kind"] == "UserRejectObservation":
        reason, by_person = event["rejection_reason"], event.get("rejection_source", "user") == "user"
        flag: Flag = "rejected" if by_person else "blocked"
        yield maker.result(call_id, f"Action rejected: {reason}", failed=True, flag=flag)
        if by_person and reason != _NO_REASON:
            yield from maker.said("prompt", reason, unseen=True)  # the model saw it in the result
    else:
        yield _observed(maker, call_id, event["observation"], listed(event.get("extended_content")))


def with_pictures(content: Any) -> list[Any]:
    blocks = []
    for block in listed(content):
        blocks += [{"image_url": url} for url in listed(member(block, "image_urls"))] or [block]
    return blocks


def _as_terminal(output: str, terminal: Record) -> str:
    lines = [f"{terminal.get('prefix', '')}{output}{terminal['suffix']}"]
    lines += [f"[{words}: {terminal[name]}]" for name, words in _TERMINAL_STATE.items() if terminal.get(name)]
    if terminal.get("exit_code", _STILL_RUNNING) != _STILL_RUNNING:
        lines.append(f"[Command finished with exit code {terminal['exit_code']}]")
    return "\n".join(lines)


def _observed(maker: EntryMaker, call_id: str, seen: Record, added: list[Any]) -> Entry:
    content = with_pictures(seen.get("content"))
    if "suffix" in (terminal := seen.get("metadata") or {}):
        content = [_as_terminal(text_and_pictures(content)[0], terminal)]
    if seen.get("is_error"):
        content.insert(0, "[An error occurred during execution.]")
    exit_code = None if seen.get("exit_code") == _STILL_RUNNING else seen.get("exit_code")
    result = maker.result(call_id, content + added, bool(seen.get("is_error")), exit_code=exit_code)
    path = maker.paths.get(call_id)
    if path is None or result.error:
        return result
    if seen.get("command") == "view":
        return maker.showing(result, first_line=1, total_lines=0)
    before = seen.get("old_content") if seen.get("prev_exist", True) else ""
    return result._replace(facts=(FileFact(path, "before", text=before),)) if isinstance(before, str) else result
