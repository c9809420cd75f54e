"""Turning pi's messages into entries."""

import re
from collections.abc import Iterator
from typing import Any

from cdbsh.core.events import Entry, Event, Skipped
from cdbsh.core.pages import Flag
from cdbsh.readers.common.content import count, text_and_pictures
from cdbsh.readers.common.entries import EntryMaker, each
from cdbsh.readers.common.harness_text import HarnessMarks
from cdbsh.readers.common.tools import hunks
from cdbsh.sources.source import Record
from cdbsh.text.members import listed, member, readable

_CUT_SHORT = r"(?:\[|\.\.\. \().*(?:offset=|truncated|exceeds)"
_EXITED = r"Command exited with code (-?\d{1,9})"
_STOPPED = ("Command aborted", "Operation aborted")
_NO_OUTPUT = "[pi does not record the output of a call that a script made]"
_ATTACHED_FILES = HarnessMarks(leading=("file",))


class PiMessages(EntryMaker):
    def __init__(self) -> None:
        super().__init__()
        self.model = ""  # of the last response
        self.offsets: dict[str, int] = {}  # the first line that each read asked for

    def message(self, message: Record) -> Iterator[Event]:
        role = message["role"]
        if role == "assistant":
            yield from self._response(message)
        elif role == "toolResult":
            yield from self.spent_aside(message)
            yield from each(self._nested_call, member(message, "nestedCalls", "calls"))
            yield self._result(message)
        elif role == "user":
            yield from self._user(message["content"])
        elif role == "system":
            yield from self.system(_instructions(message))
        elif role == "bashExecution":
            text, unseen = f"$ {message['command']}\n{message['output']}", bool(message.get("excludeFromContext"))
            yield self.entry("note", text, tool="user's command", error=bool(message.get("exitCode")), unseen=unseen)
        elif role in ("custom", "hookMessage"):
            yield from self.said("note", message["content"], tool=message.get("customType") or "extension")
        else:
            yield Skipped(f"{role} message")

    def spent_aside(self, holder: Record) -> Iterator[Event]:
        """The usage of a summary, a tool or a cache warmer."""
        return self._usage(holder, aside=True)

    def _usage(self, holder: Record, aside: bool) -> Iterator[Event]:
        used = holder.get("usage")
        stamp = holder.get("timestamp")
        return self.usage(
            self.id,
            holder.get("model") or self.model,
            *(member(used, name) for name in ("input", "output", "cacheRead", "cacheWrite")),
            hour_cache_write=member(used, "cacheWrite1h"),
            usd=member(used, "cost", "total") or None,  # it is 0 for a model with no known price
            # A fork copies each entry as it is.
            response_id=holder.get("responseId") or (stamp and f"pi {stamp} {member(used, 'totalTokens')}"),
            aside=aside,
        )

    def _user(self, content: Any) -> Iterator[Event]:
        """Each file that was named with @ stands in front of the person's words."""
        text, pictures = text_and_pictures(content)
        if not text.startswith('<file name="'):
            yield from self.user(content)
            return
        pieces = list(_ATTACHED_FILES.split(text))
        yield from (self.entry("note", piece.text, tool="attachment") for piece in pieces if piece.source)
        typed = [piece.text.removeprefix("\n") for piece in pieces if not piece.source]
        yield from self.user([*typed, *({"type": "image", "data": data} for data in pictures)])

    def _response(self, message: Record) -> Iterator[Event]:
        self.model = message.get("model") or self.model
        yield from self._usage(message, aside=False)
        yield from each(self._block, message["content"])
        if message.get("stopReason") == "error":
            yield from self.api_error(message.get("errorMessage"))
        elif message.get("stopReason") == "aborted":
            yield self.interruption(message.get("errorMessage") or "Aborted")._replace(unseen=True)

    def _block(self, block: Record | str) -> Iterator[Event]:
        if isinstance(block, str) or block["type"] == "text":
            yield from self.said("reply", [block])
        elif block["type"] == "thinking":
            yield from self.said("thinking", block["thinking"])
        elif block["type"] == "toolCall":
            yield self.call(block["name"], block.get("arguments"), block["id"])
            if block["name"] == "read":
                self.offsets[block["id"]] = count(member(block, "arguments", "offset")) or 1
        else:
            yield Skipped(f"{block['type']} block")

    def _result(self, message: Record) -> Entry:
        call_id, failed = message["toolCallId"], bool(message.get("isError"))
        last_line = text_and_pictures(message["content"])[0].rpartition("\n")[2]
        flag: Flag = "interrupted" if failed and last_line in _STOPPED else ""
        exit_code = _exit_code(last_line, failed) if call_id in self.commands else None
        result = self.result(call_id, message["content"], failed, exit_code=exit_code, flag=flag)
        if (patch := member(message, "details", "patch")) and call_id in self.paths:
            return result._replace(facts=hunks.from_unified_diff(self.paths[call_id], patch))
        first = self.offsets.pop(call_id, None)
        if first is None or re.match(_CUT_SHORT, last_line):
            return result
        # A read that ends with no notice is the bare file, from its offset to the end.
        return self.showing(result, first, first + result.text.count("\n"))

    def _nested_call(self, nested: Record) -> Iterator[Event]:
        """A call that a script made. The model saw only what the script printed, and pi keeps only the outcome."""
        yield self.call(nested["name"], nested.get("arguments"), nested["id"])._replace(unseen=True)
        if nested["status"] != "unfinished":
            outcome = {"toolCallId": nested["id"], "content": nested.get("error") or _NO_OUTPUT}
            yield self._result(outcome | {"isError": nested["status"] == "error"})._replace(unseen=True)


def _exit_code(last_line: str, failed: bool) -> int | None:
    """A command that was stopped, or ran out of time, has none."""
    if not failed:
        return 0
    exited = re.fullmatch(_EXITED, last_line)
    return int(exited[1]) if exited else None


def _instructions(message: Record) -> str:
    """A system message's own text, the sections of the prompt that it sets, and the tools that it declares."""
    sections = (message.get("sections") or {}).values()
    tools = map(readable, listed(message.get("toolsAdded")))
    return "\n\n".join(filter(None, [text_and_pictures(message.get("content"))[0], *sections, *tools]))
