"""What each call really did. The model's items do not say; the events that Codex records between them do.

A script calls the real tools, whose events bear ids of their own. A command or a script that outlasts its call goes
on in later calls, which only wait for it.
"""

import json
import re
from collections.abc import Iterable, Iterator

from cdbsh.core.events import Entry, Event
from cdbsh.core.pages import Flag
from cdbsh.readers.common.content import exit_status
from cdbsh.readers.common.entries import EntryMaker
from cdbsh.readers.common.paths import path_of, shared_folder
from cdbsh.readers.common.tools.command_lines import command_line
from cdbsh.readers.common.tools.outcomes import DID_RUN, SCRIPT_ERROR, flag_of_refusal, is_refusal, says_rejected
from cdbsh.readers.terminal.codex.changes import AppliedChanges
from cdbsh.sources.source import Record
from cdbsh.text.members import listed, member

_SCRIPT, _WAIT = "exec", "wait"
_STILL_RUNNING = r"(?m)^(?:Process running with session|Script running with (cell)) ID (\w+)"
_PRINTED_PROCESS = r'"session_id": ?(\d+)'
_AWAITED = r"""\b(?:session|(cell))_id["']?: ?["']?(\w+)"""


class _OpenCall:
    """A call that has no result yet."""

    def __init__(self, call: Entry) -> None:
        self.call = call
        self.awaited = [cell + name for cell, name in re.findall(_AWAITED, call.text)] if _may_poll(call) else []
        self.commands: list[str] = []
        self.folders: set[str] = set()  # in which those started
        self.exit_code: int | None = None  # the first that is not 0
        self.failed = False
        self.declined = False
        self.has_run_any = False
        self.changes = AppliedChanges()


class Runs:
    def __init__(self, maker: EntryMaker) -> None:
        self._maker = maker
        self._open: dict[str, _OpenCall] = {}  # by call id
        self._scripts: dict[str, _OpenCall] = {}  # those among them that run a script
        self._amended: dict[str, Entry] = {}  # the calls of scripts that have ended, by id
        self._started_by: dict[str, str] = {}  # the call id of each process or script that outlasted its call
        self._uncollected: dict[str, Record] = {}  # the ends that no result has shown yet, by process or call
        self._live_cells: set[str] = set()  # the scripts that still run
        self._between_waits: list[Record] = []  # what those did while no call was open

    def called(self, call: Entry) -> Entry:
        opened = self._open[call.call_id] = _OpenCall(call)
        starter = next(filter(None, map(self._started_by.get, opened.awaited)), "")
        awaits_a_script = call.tool == _WAIT and bool(opened.awaited)
        if call.flag == "poll" or awaits_a_script:
            opened.call = self._maker.polling(call, started_by=starter)
        if call.tool == _SCRIPT or awaits_a_script:
            self._scripts[call.call_id] = opened
        if self._live_cells.intersection(opened.awaited):
            self._live_cells.difference_update(opened.awaited)
            for event in self._between_waits:
                self._note(opened, event)
            self._between_waits.clear()
        return opened.call

    def ended(self, call_id: str, event: Record, is_of_this_turn: bool) -> None:
        """A command, a patch or a call of an MCP server ended."""
        process = str(event.get("process_id"))
        if process in self._started_by:
            self._uncollected[process] = event
        elif not is_of_this_turn:  # such as a command that was killed when its turn was stopped
            return
        elif opened := self._open.get(call_id) or self._script_behind(event):
            self._note(opened, event)
        elif self._live_cells:
            self._between_waits.append(event)
        else:  # its call is recorded after it, or not at all
            self._uncollected[call_id] = event

    def returned(self, result: Entry) -> Entry:
        opened = self._open.pop(result.call_id, None) or _OpenCall(result)
        is_script = self._scripts.pop(result.call_id, None) is not None
        for name in (result.call_id, *opened.awaited):
            if name in self._uncollected:
                self._started_by.pop(name, None)
                self._note(opened, self._uncollected.pop(name))
        running = [cell + name for cell, name in re.findall(_STILL_RUNNING, result.text[: result.preamble])]
        if running and not is_script:  # its end may have been recorded already, but a later call will show it
            opened = _OpenCall(opened.call)
        if is_script:
            self._live_cells.update(running)
            running += re.findall(_PRINTED_PROCESS, result.text)
            self._amend(opened, is_over=not running)
        self._started_by |= {name: result.call_id for name in running if name not in opened.awaited}
        exit_code = result.exit_code if result.exit_code or opened.exit_code is None else opened.exit_code
        was_only_screened = opened.has_run_any and _script_error(result).startswith(DID_RUN)
        return result._replace(
            error=opened.failed or (result.error and not was_only_screened),
            exit_code=exit_code,
            facts=opened.changes.found,
            flag=_flag(opened, result),
        )

    def turn_ended(self) -> None:
        for opened in self._scripts.values():
            self._amend(opened, is_over=False)
        self._scripts.clear()

    def settled(self, events: Iterable[Event]) -> Iterator[Event]:
        """The events, with the call of each script held back until it is known what it did."""
        held: list[Event] = []
        for event in events:
            held.append(event)
            if not self._scripts:
                yield from map(self._as_amended, held)
                held.clear()
        self.turn_ended()
        yield from map(self._as_amended, held)

    def _as_amended(self, event: Event) -> Event:
        return self._amended.pop(event.call_id, event) if isinstance(event, Entry) and event.kind == "call" else event

    def _script_behind(self, event: Record) -> _OpenCall | None:
        """Of scripts that run side by side, the one that names the command or a file."""
        scripts = list(self._scripts.values())
        signs = [json.dumps(_command_of(event))[1:-1], *(re.split(r"[/\\]", path)[-1] for path in _changes_of(event))]
        naming = (script for script in scripts if any(sign and sign in script.call.text for sign in signs))
        return next(naming, scripts[0] if scripts else None)

    def _note(self, opened: _OpenCall, event: Record) -> None:
        exit_code, status = exit_status(event.get("exit_code")), event.get("status")
        result = member(event, "result", "Ok") or event.get("result")
        tool_failed = member(result, "Err") or member(result, "isError") or event.get("success") is False
        if tool_failed or exit_code or status in ("failed", "declined"):
            opened.failed = True
        else:
            opened.changes.add(_changes_of(event), self._maker.cwd)
        if exit_code is not None and not opened.exit_code:
            opened.exit_code = exit_code
        if command := _command_of(event):
            opened.commands.append(command)
            if isinstance(folder := event.get("cwd"), str):
                opened.folders.add(path_of(folder))
        opened.declined |= status == "declined"
        opened.has_run_any |= status != "declined"

    def _amend(self, opened: _OpenCall, is_over: bool) -> None:
        """What was recorded outranks what the script's text suggests, which is all there is of what still runs."""
        call = opened.call
        if opened.commands and call.flag != "poll":
            unfinished = [] if is_over else [line for line in call.command.split("\n") if line not in opened.commands]
            command = self._maker.commands[call.call_id] = "\n".join(filter(None, opened.commands + unfinished))
            folders = opened.folders | {call.folder or self._maker.cwd} if any(unfinished) else opened.folders
            call = call._replace(command=command, folder=shared_folder(folders) or call.folder)
            if call.action != "edit":
                call = call._replace(action="run", label=command)
        if paths := opened.changes.paths:
            call = call._replace(action="edit", label=" ".join(paths), paths=paths, facts=tuple(opened.changes.made))
        self._amended[call.call_id] = call


def _flag(opened: _OpenCall, result: Entry) -> Flag:
    if opened.declined and says_rejected(result.text):
        return "rejected"
    error = _script_error(result)
    is_blocked = not opened.has_run_any and is_refusal(error) and flag_of_refusal(error) == "blocked"
    return "blocked" if is_blocked else result.flag


def _script_error(result: Entry) -> str:
    """What ended a script that failed."""
    return result.text.partition(SCRIPT_ERROR)[2] if result.text.startswith("Script failed") else ""


def _may_poll(call: Entry) -> bool:
    return call.kind == "call" and (call.flag == "poll" or call.tool in (_SCRIPT, _WAIT))


def _command_of(event: Record) -> str:
    return command_line(listed(event.get("command")))


def _changes_of(event: Record) -> Record:
    changes = event.get("changes")
    return changes if isinstance(changes, dict) else {}
