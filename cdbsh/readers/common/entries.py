"""What the readers share while they go through a session: where they are, and how entries are made there."""

import json
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from cdbsh.core.events import Entry, Event, Skipped, Usage
from cdbsh.core.pages import MAIN, FileFact, Flag, Kind
from cdbsh.readers.common import calls
from cdbsh.readers.common.content import count, dollars, exit_status, text_and_pictures
from cdbsh.readers.common.harness_text import COMMON_MARKS
from cdbsh.readers.common.tools.outcomes import outcome, stated_exit_code
from cdbsh.sources.checking import MALFORMED, checked
from cdbsh.text.members import listed

SYSTEM_PROMPT = "system prompt"


class EntryMaker:
    """A reader sets `thread`, `time` and `id` from each record, and the entries that it then makes carry them."""

    def __init__(self, thread: str = MAIN) -> None:
        self.thread = thread
        self.time: float | None = None
        self.id = ""
        self.cwd = ""
        self.prompted = False
        self.commands: dict[str, str] = {}  # by call id
        self.paths: dict[str, str] = {}  # by call id, for the calls that read or edit one file

    def entry(self, kind: Kind, text: str, **fields: Any) -> Entry:
        return Entry(kind, text, self.thread, self.time, self.id, **fields)

    def said(self, kind: Kind, content: Any, **fields: Any) -> Iterator[Entry]:
        """An entry, unless the content is empty."""
        text, pictures = text_and_pictures(content)
        if text or pictures:
            yield self.entry(kind, text, pictures=pictures, **fields)

    def system(self, content: Any) -> Iterator[Entry]:
        return self.said("note", content, tool="system" if self.prompted else SYSTEM_PROMPT)

    def api_error(self, content: Any) -> Iterator[Entry]:
        return self.said("note", content, tool="api", error=True, unseen=True)

    def interruption(self, text: str) -> Entry:
        """A note that the person stopped the agent."""
        return self.entry("note", text, tool="harness", flag="interrupted")

    def user(self, content: Any) -> Iterator[Entry]:
        """A note for each thing that the harness put into the message, and one prompt for the rest."""
        typed: list[str] = []
        pictures: list[str] = []
        for block in listed(content):
            text, shown = text_and_pictures([block])
            pictures += shown
            for piece in COMMON_MARKS.split(text):
                if piece.source:
                    kind: Kind = "summary" if piece.source == "state_snapshot" else "note"
                    flag: Flag = "interrupted" if piece.source == "turn_aborted" else ""
                    yield self.entry(kind, piece.text, tool=piece.source, flag=flag)
                else:
                    typed.append(piece.text)
        if typed or pictures:
            self.prompted = True
            yield self.entry("prompt", "\n".join(typed), pictures=tuple(pictures))

    def call(self, tool: str, arguments: Any, call_id: str) -> Entry:
        place = self.thread, self.time, self.id, self.cwd
        try:
            entry = calls.call(tool, _parsed(arguments), call_id, *place)
        except (RecursionError, ValueError):  # the model wrote bad JSON
            entry = calls.call(tool, arguments, call_id, *place)
        if entry.action == "run":
            self.commands[call_id] = entry.command
        elif len(entry.paths) == 1:
            self.paths[call_id] = entry.paths[0]
        return entry

    def polling(self, call: Entry, started_by: str) -> Entry:
        """A call, marked as only waiting for the command of the earlier call with the id `started_by`."""
        command = self.commands[call.call_id] = self.commands.get(started_by, "")
        return call._replace(action="run", flag="poll", command=command, label=command or call.label)

    def result(
        self, call_id: str, content: Any, failed: bool = False, *, exit_code: Any = None, flag: Flag = ""
    ) -> Entry:
        """`failed` and `exit_code` are what the format recorded. An exit code in the text counts too."""
        text, pictures = text_and_pictures(content)
        exited_badly, preamble = outcome(text, call_id in self.commands)
        code = exit_status(exit_code)
        error = failed or (exited_badly if code is None else code != 0)
        return self.entry(
            "result",
            text,
            call_id=call_id,
            pictures=pictures,
            error=error,
            preamble=preamble,
            exit_code=stated_exit_code(text, call_id in self.commands) if code is None else code,
            flag=flag,
        )

    def showing(self, result: Entry, first_line: int, total_lines: int) -> Entry:
        """The result of a read, marked as showing its file from `first_line` on."""
        path = self.paths.get(result.call_id)
        if path is None or result.error or result.pictures:
            return result
        return result._replace(facts=(FileFact(path, "read", first_line=first_line, total_lines=total_lines),))

    def usage(
        self,
        turn_id: str,
        model: str | None,
        *tokens: Any,
        with_cached: bool = False,
        hour_cache_write: Any = 0,
        cache_seconds: int = 0,
        usd: Any = None,
        response_id: str | None = None,
        aside: bool = False,
    ) -> Iterator[Usage]:
        """`tokens` are input, output, cache read and cache write. `with_cached` if the first includes the last two.

        `turn_id` need only be unique in the thread, but `response_id` must be so among all sessions.
        """
        fresh, output, read, written = [*map(count, tokens), 0, 0][:4]
        if with_cached:
            fresh = max(fresh - read - written, 0)
        if fresh or output or read or written or dollars(usd):
            yield Usage(
                id=turn_id,
                thread=self.thread,
                time=self.time,
                model=model or "",
                input=fresh,
                output=output,
                cache_read=read,
                cache_write=written,
                hour_cache_write=min(count(hour_cache_write), written),
                cache_seconds=cache_seconds,
                usd=dollars(usd),
                response_id=response_id or "",
                aside=aside,
            )


def each(handle: Callable[[Any], Iterable[Event]], items: Any) -> Iterator[Event]:
    """The events of each item in a record. One that is malformed is counted, and does not lose those after it."""
    for item in listed(items):
        try:
            yield from map(checked, handle(item))
        except MALFORMED:
            yield Skipped("malformed item")


def _parsed(arguments: Any) -> Any:
    """Some APIs send the arguments as JSON in a string."""
    return json.loads(arguments) if isinstance(arguments, str) and arguments.lstrip().startswith("{") else arguments
