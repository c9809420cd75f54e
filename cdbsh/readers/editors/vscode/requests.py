"""One prompt and all that answered it. `toolCallRounds` is what the model said; `response` is what was shown."""

import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from typing import Any

from cdbsh.core.events import Compacted, Entry, Event
from cdbsh.readers.common.content import moment, text_and_pictures
from cdbsh.readers.common.entries import EntryMaker, each
from cdbsh.readers.editors.vscode.results import has_failed, replacements, result_text
from cdbsh.sources.source import Record
from cdbsh.text.members import listed, member

_COMMON_NAMES = {
    "run_in_terminal": "bash",
    "create_file": "write",
    "replace_string_in_file": "edit",
    "insert_edit_into_file": "edit",
    "edit_notebook_file": "edit",
    "file_search": "glob",
    "semantic_search": "codebase_search",
    "fetch_webpage": "web_fetch",
    "runSubagent": "task",
}
_CANCELLED = 2  # as the state of a response
_TURNED_DOWN = (False, {"type": 0}, {"type": 5})  # denied, as older and newer versions put it, and skipped
_USER_REQUEST = r"(?s)<userRequest>.*</userRequest>\s*"


class ChatRequests(EntryMaker):
    def __init__(self, requests: Iterable[Any]) -> None:
        super().__init__()
        # A summary names the last round that it stands for, which may be of an earlier request.
        self._summaries = {
            str(member(summary, "toolCallRoundId")): member(summary, "text")
            for request in requests
            for name in ("summary", "summaries")
            for summary in listed(member(request, "result", "metadata", name))
        }
        self._requests = 0
        self._metadata: Any = None
        self._shown: defaultdict[str, deque[Record]] = defaultdict(deque)  # invocations, by call id and by command

    def request(self, request: Record) -> Iterator[Event]:
        self._requests += 1
        self.id, self.time = str(self._requests), moment(request.get("timestamp"))
        self._metadata = member(request, "result", "metadata")
        yield from self._asked(request)
        parts = listed(request.get("response"))
        if rounds := listed(member(self._metadata, "toolCallRounds")):
            self._index(parts)
            yield from each(self._round, rounds[:-1])
            yield from self._usage(request)
            yield from each(self._round, rounds[-1:])
        else:
            yield from self._usage(request)
            yield from self._as_shown(parts)
        if request.get("isCanceled") or member(request, "modelState", "value") == _CANCELLED:
            yield self.interruption("The request was cancelled.")._replace(unseen=True)
        else:
            yield from self.api_error(member(request, "result", "errorDetails", "message"))

    def _asked(self, request: Record) -> Iterator[Entry]:
        for name in ("renderedGlobalContext", "renderedUserMessage"):
            text, _ = text_and_pictures([part for part in listed(member(self._metadata, name)) if member(part, "text")])
            yield from self.said("note", re.sub(_USER_REQUEST, "", text).strip(), tool="editor")
        message = request["message"]
        words = message if isinstance(message, str) else message["text"]
        if request.get("confirmation") or request.get("isSystemInitiated"):  # a button was pressed, or nothing was
            yield from self.said("note", words, tool="harness")
        else:
            yield from self.said("prompt", words)

    def _usage(self, request: Record) -> Iterator[Event]:
        model = member(self._metadata, "resolvedModel") or request.get("modelId")
        return self.usage(
            self.id, model, member(self._metadata, "promptTokens"), member(self._metadata, "outputTokens")
        )

    def _index(self, parts: list[Any]) -> None:
        """Older versions give a shown call an id of its own, so that only its command tells which it is."""
        self._shown.clear()
        for part in parts:
            if member(part, "kind") == "toolInvocationSerialized":
                for key in filter(None, (part.get("toolCallId"), _command_of(part))):
                    self._shown[str(key)].append(part)

    def _round(self, turn: Record) -> Iterator[Event]:
        self.time = moment(turn.get("timestamp")) or self.time
        yield from self.said("thinking", "".join(listed(member(turn, "thinking", "text"))))
        yield from self.said("reply", turn.get("response"))
        calls = [self._call(call) for call in listed(turn.get("toolCalls"))]
        yield from calls
        for call in calls:
            if recorded := member(self._metadata, "toolCallResults", call.call_id):
                shown = self._shown[call.call_id.partition("__vscode-")[0]] or self._shown[call.command]
                yield self._result(call, result_text(recorded), shown.popleft() if shown else {})
        if summary := turn.get("summary") or self._summaries.get(str(turn.get("id"))):
            yield Compacted()
            yield from self.said("summary", summary)

    def _call(self, call: Record) -> Entry:
        tool = str(call["name"])
        entry = self.call(_COMMON_NAMES.get(tool, tool), call.get("arguments"), call["id"])._replace(tool=tool)
        if tool == "multi_replace_string_in_file":
            edits = [self.call("edit", edit, call["id"]) for edit in replacements(call.get("arguments"))]
            paths = tuple(dict.fromkeys(path for edit in edits for path in edit.paths))
            facts = tuple(fact for edit in edits for fact in edit.facts)
            return entry._replace(action="edit", label=" ".join(paths), paths=paths, facts=facts)
        return entry

    def _result(self, call: Entry, text: str, shown: Record) -> Entry:
        is_rejected = shown.get("isConfirmed") in _TURNED_DOWN
        return self.result(
            call.call_id,
            text,
            failed=is_rejected or bool(member(shown, "resultDetails", "isError")) or has_failed(call, text),
            exit_code=member(shown, "toolSpecificData", "terminalCommandState", "exitCode"),
            flag="rejected" if is_rejected else "",
        )

    def _as_shown(self, parts: list[Record]) -> Iterator[Event]:
        """A response that was cancelled, or that no agent gave, has no rounds."""
        words: list[str] = []
        for part in parts:
            kind = part.get("kind")
            if kind in (None, "inlineReference"):
                words.append(part.get("value") or part.get("name") or member(part, "inlineReference", "path") or "")
            elif kind in ("thinking", "toolInvocationSerialized"):
                yield from self.said("reply", "".join(words))
                words.clear()
                yield from self.said("thinking", part.get("value")) if kind == "thinking" else self._invocation(part)
        yield from self.said("reply", "".join(words))

    def _invocation(self, shown: Record) -> Iterator[Entry]:
        command, message = _command_of(shown), shown.get("invocationMessage")
        if command:
            call = self.call("bash", {"command": command}, shown["toolCallId"])._replace(tool=shown["toolId"])
        else:
            call = self.call(shown["toolId"], member(message, "value") or message, shown["toolCallId"])
        yield call
        output = member(shown, "toolSpecificData", "terminalCommandOutput", "text")
        if output is not None or shown.get("isConfirmed") in _TURNED_DOWN:
            yield self._result(call, output or "", shown)


def _command_of(shown: Record) -> Any:
    data = shown.get("toolSpecificData")
    return member(data, "commandLine", "original") or member(data, "command")
