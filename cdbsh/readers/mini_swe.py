"""mini-swe-agent: `*.traj.json`, a list of API messages in which a command may be a fenced block of the reply."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from cdbsh.core.events import About, Entry, Event
from cdbsh.readers.common.api_messages import Messages
from cdbsh.readers.common.content import moment, text_and_pictures
from cdbsh.readers.common.entries import each, listed, member
from cdbsh.readers.common.paths import agent_folder
from cdbsh.readers.common.stand_ins import user_message
from cdbsh.sources.source import Record
from cdbsh.sources.transcript import Transcript

_FENCE = r"```(?:bash|mswea_bash_command)[ \t]*\n"
_RETURN_CODE = r"<returncode>(-?\d{1,9})</returncode>"
_INTERRUPTIONS = ("The user added a new task", "Interrupted by user")


class MiniSwe:
    def recognises(self, head: Sequence[Mapping[str, Any]]) -> bool:
        return any(str(record.get("trajectory_format")).startswith("mini-swe-agent") for record in head)

    def read(self, transcript: Transcript) -> Iterator[Event]:
        return transcript.main.read(_Run().document)

    def history(self) -> Iterator[Path]:
        usual = agent_folder("XDG_CONFIG_HOME", ".config"), Path.home() / "Library/Application Support"
        chosen = os.environ.get("MSWEA_GLOBAL_CONFIG_DIR")
        for folder in [Path(chosen)] if chosen else [parent / "mini-swe-agent" for parent in usual]:
            yield from folder.glob("last_mini_run.traj.json")

    def stand_in(self, gone: Sequence[Mapping[str, Any]], text: str) -> Record:
        return user_message(text)


class _Run(Messages):
    def __init__(self) -> None:
        super().__init__()
        self.submission: Any = None
        self.awaited: list[str] = []  # the ids of the fenced commands; an empty one for a reply that had none

    def document(self, document: Record) -> Iterator[Event]:
        self.submission = member(document, "info", "submission")
        self.cwd = str(member(document, "info", "config", "environment", "cwd") or "")
        instance = str(document.get("instance_id") or "")
        yield About(instance, self.cwd, instance)
        yield from each(self._step, document["messages"])

    def _step(self, message: Record) -> Iterator[Event]:
        extra, role = message.get("extra"), message.get("role")
        self.time = moment(member(extra, "timestamp") or message.get("timestamp"))
        text = text_and_pictures(message.get("content"))[0]
        interrupted = text.startswith(_INTERRUPTIONS) or str(member(extra, "interrupt_type")).startswith("User")
        if role == "exit":
            yield from self.said("note", text or member(extra, "exit_status"), tool="exit", unseen=True)
        elif role == "user" and self.awaited and not interrupted:
            yield self._observation(message, text)
        elif role == "user" and member(extra, "interrupt_type") == "FormatError":
            yield from self.said("note", text, tool="harness", error=True)
        else:
            self.awaited = []
            yield from self.response_usage(member(extra, "response"))
            for event in self.message(message):
                yield event._replace(error=True) if isinstance(event, Entry) and member(extra, "returncode") else event
            if role == "assistant" and not message.get("tool_calls"):
                yield from self._commands(text, extra)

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
        result = self.result(self.awaited.pop(0), message["content"], code != 0 and not submitted)
        return result._replace(unseen=submitted)


PLUGIN = MiniSwe
