"""Copilot's calls and their results."""

import re
from collections.abc import Iterator
from typing import Any

from cdbsh.core.events import Entry
from cdbsh.core.pages import FileFact, Flag
from cdbsh.readers.common.entries import EntryMaker
from cdbsh.readers.common.tools import hunks
from cdbsh.sources.source import Record
from cdbsh.text.members import listed, member

_SHELL = r"<[^\n]*shellId: ([^\s>]+)"
_FLAGS: dict[str, Flag] = {"rejected": "rejected", "denied": "blocked"}  # by an error's code


class ToolEvents(EntryMaker):
    def __init__(self) -> None:
        super().__init__()
        self.callers: dict[str, str] = {}  # the thread of each call
        self.views: dict[str, bool] = {}  # by call id, whether it asked for the whole file
        self.shells: dict[str, str] = {}  # the call that started each
        self.refusals: dict[str, str] = {}  # what the person typed, by call id
        self.assets: dict[str, str] = {}  # pictures that messages refer to, by id

    def requested(self, tool: str, arguments: Any, call_id: str) -> Iterator[Entry]:
        """A call is recorded twice: on its response, and as it starts."""
        if call_id in self.callers:
            return
        self.callers[call_id] = self.thread
        if tool == "view":
            self.views[call_id] = not member(arguments, "view_range")
        call = self.call(tool, arguments, call_id)
        started_by = self.shells.get(str(member(arguments, "shellId")))
        yield self.polling(call, started_by) if started_by and call.flag == "poll" else call

    def decided(self, permission: Record) -> None:
        if member(permission, "result", "kind") == "denied-interactively-by-user":
            self.refusals[permission.get("toolCallId", "")] = member(permission, "result", "feedback") or ""

    def completed(self, data: Record) -> Iterator[Entry]:
        call_id, error = data["toolCallId"], data.get("error")
        text = member(data, "result", "content") or member(error, "message") or error or ""
        flag = "rejected" if call_id in self.refusals else _FLAGS.get(str(member(error, "code")), "")
        result = self.result(
            call_id,
            [text, *self.pictures(member(data, "result", "binaryResultsForLlm"))],
            failed=data.get("success") is False,
            exit_code=member(data, "shellExecution", "exitCode"),
            flag=flag,
        )
        if call_id in self.commands and (shell := re.match(_SHELL, result.text.rstrip().rpartition("\n")[2])):
            self.shells[shell[1]] = call_id
        made = [edit["path"] for edit in listed(data.get("fileEdits")) if edit["kind"] == "create"]
        result = result._replace(facts=tuple(FileFact(path, "before") for path in made))
        yield self._view(result, member(data, "result", "detailedContent")) if call_id in self.views else result
        yield from self.said("prompt", self.refusals.pop(call_id, ""))

    def _view(self, result: Entry, diff: Any) -> Entry:
        """Older versions number the lines. Newer ones give them bare, and again as a diff that changes nothing."""
        match hunks.from_unified_diff("", diff or ""):
            case [shown] if shown.old == f"{result.text}\n":
                total = result.text.count("\n") + 1 if self.views[result.call_id] else 0
                return self.showing(result, shown.first_line, total)
        first = re.match(r"(\d{1,9})\. ", result.text)
        return self.showing(result, int(first[1]), 0) if first else result

    def pictures(self, attachments: Any) -> list[Record]:
        pictures = [item for item in listed(attachments) if str(member(item, "mimeType")).startswith("image/")]
        found = [picture.get("data") or self.assets.get(picture.get("assetId")) for picture in pictures]
        return [{"type": "image", "data": data} for data in found if data]
