"""A run's messages, as entries."""

import json
import re
from collections.abc import Iterator
from hashlib import sha256
from itertools import chain
from typing import Any

from cdbsh.core.events import About, Entry, Event, Usage
from cdbsh.readers.common.content import dollars, exit_status, moment, text_and_pictures
from cdbsh.readers.common.entries import each
from cdbsh.readers.common.messages.api_messages import Messages
from cdbsh.sources.source import Record
from cdbsh.text.members import listed, member

_FENCE = r"```(?:bash|mswea_bash_command)[ \t]*\n"
_RETURN_CODE = r"<returncode>(-?\d{1,9})</returncode>"
_INTERRUPTED = "Interrupted by user: "
_REJECTED = "Commands not executed."
# How the agent introduces what the person typed.
_LEADS = (
    _INTERRUPTED,
    "The user added a new task: ",
    f"{_REJECTED} The user rejected your commands with the following message: ",
)
_NO_WORDS = "Temporary interruption caught."


class MiniRun(Messages):
    def __init__(self) -> None:
        super().__init__()
        self.submission: Any = None
        self.awaited: list[str] = []  # the ids of the fenced commands; an empty one for a reply that had none

    def document(self, document: Record) -> Iterator[Event]:
        self.submission = member(document, "info", "submission")
        self.cwd = str(member(document, "info", "config", "environment", "cwd") or "")
        instance, messages = str(document.get("instance_id") or ""), listed(document["messages"])
        yield About(id=f"{instance or 'mini'}-{_fingerprint(messages)}", cwd=self.cwd, title=instance)
        yield from each(self._step, list(zip(messages, [*messages[1:], None], strict=False)))

    def _step(self, pair: tuple[Record, Any]) -> Iterator[Event]:
        message, following = pair
        extra, role = message.get("extra"), message.get("role")
        self.time = moment(member(extra, "timestamp") or message.get("timestamp"))
        text = text_and_pictures(message.get("content"))[0]
        by_person = text.startswith((*_LEADS, _REJECTED)) or str(member(extra, "interrupt_type")).startswith("User")
        if role == "exit":
            yield from self.said("note", text or member(extra, "exit_status"), tool="exit", unseen=True)
        elif role == "user" and by_person:
            yield from self._intervention(text)
        elif role == "tool" or (role == "user" and self.awaited):
            refused = str(member(following, "content")).startswith(_REJECTED)
            yield self._observation(message, text)._replace(flag="rejected" if refused else "")
        elif role == "user" and member(extra, "interrupt_type") == "FormatError":
            yield from self.said("note", text, tool="harness", error=True)
        else:
            yield from self._message(message, text, extra)

    def _message(self, message: Record, text: str, extra: Any) -> Iterator[Event]:
        self.awaited = []
        for event in chain(self.response_usage(member(extra, "response")), self.message(message)):
            if isinstance(event, Usage):
                yield event._replace(usd=dollars(member(extra, "cost")) or event.usd)
            elif isinstance(event, Entry) and (code := exit_status(member(extra, "returncode"))) is not None:
                yield event._replace(error=code != 0, exit_code=code)
            else:
                yield event
        if message.get("role") == "assistant" and not message.get("tool_calls"):
            yield from self._commands(text, extra)

    def _intervention(self, text: str) -> Iterator[Entry]:
        lead = next((lead for lead in _LEADS if text.startswith(lead)), "")
        if text.startswith(_REJECTED) and self.awaited:
            yield self.result(self.awaited[0], text, failed=True, flag="rejected")
        elif lead == _INTERRUPTED:
            yield self.interruption(lead.rstrip(": "))
        elif not lead:
            yield self.entry("note", text, tool="harness")
        self.awaited = []
        if lead and not text.endswith(_NO_WORDS):
            yield from self.said("prompt", text.removeprefix(lead))

    def _commands(self, text: str, extra: Any) -> Iterator[Event]:
        commands = [action["command"] for action in listed(member(extra, "actions"))]
        fenced = [block.partition("\n```")[0] for block in re.split(_FENCE, text)[1:] if "\n```" in block]
        if not commands and len(fenced) == 1:  # the agent refuses a reply with more
            commands = [fenced[0].strip()]
        self.awaited = [f"command {next(self.numbers)}" for _ in commands] or [""]
        for call_id, command in zip(self.awaited, commands, strict=False):
            yield self.call("bash", {"command": command}, call_id)

    def _observation(self, message: Record, text: str) -> Entry:
        code = member(message, "extra", "returncode")
        if code is None and (stated := re.match(_RETURN_CODE, text)):
            code = int(stated[1])
        # With no code it is the final diff, which the model never saw, or else a timeout or a refused reply.
        submitted = code is None and text == self.submission
        if message["role"] == "tool":
            return self.result(message["tool_call_id"], message["content"], exit_code=code)
        result = self.result(self.awaited.pop(0), message["content"], code is None and not submitted, exit_code=code)
        return result._replace(unseen=submitted)


def _fingerprint(messages: list[Any]) -> str:
    """A run has no id, and the next takes its file. Its opening tells it apart, and stays the same as it goes on."""
    replies = (number for number, message in enumerate(messages) if member(message, "role") not in ("system", "user"))
    opening = json.dumps(messages[: next(replies, len(messages)) + 1], sort_keys=True)
    return sha256(opening.encode()).hexdigest()[:12]
