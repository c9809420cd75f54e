"""What the state of a finished tool part says of its outcome, and of files."""

import re
from collections.abc import Iterator

from cdbsh.core.events import Entry
from cdbsh.core.pages import FileFact, Flag
from cdbsh.readers.common.entries import EntryMaker
from cdbsh.sources.source import Record
from cdbsh.text.members import listed, member

_FIRST_LINE = r"(?m)^(\d{1,9})[:|] "
_TOTAL_LINES = r"(?m)^\((?:End of file - total|Showing lines \d+-\d+ of) (\d{1,9})"
_REJECTED = "The user rejected permission to use this specific tool call"
_BLOCKED = "The user has specified a rule which prevents you from using this specific tool call"
_FEEDBACK = " with the following feedback: "
_STOPPED = r"User aborted the command\n</\w*metadata>\s*\Z"
_TIMED_OUT = r"terminated command after exceeding timeout [^\n]*\n</\w*metadata>\s*\Z"


def entries(maker: EntryMaker, call: Entry, state: Record, pictures: list[Record]) -> Iterator[Entry]:
    """The result, and then what the person typed if they refused the call."""
    output, error = state.get("output", ""), str(state.get("error", "")).removeprefix("Error: ")
    flag = _flag(state, error, str(output))
    # A call that cannot be parsed is passed to the tool "invalid", which completes.
    failed = state["status"] == "error" or call.tool == "invalid" or bool(flag or re.search(_TIMED_OUT, str(output)))
    content = [output or state.get("error", ""), *pictures]
    result = maker.result(call.call_id, content, failed, exit_code=member(state, "metadata", "exit"), flag=flag)
    yield _read(maker, result) if call.tool == "read" else result._replace(facts=_pre_images(state, call.paths))
    if flag == "rejected":
        yield from maker.said("prompt", error.partition(_FEEDBACK)[2])


def _flag(state: Record, error: str, output: str) -> Flag:
    if error.startswith(_REJECTED):
        return "rejected"
    if error.startswith(_BLOCKED):
        return "blocked"
    stopped = member(state, "metadata", "interrupted") or error == "Tool execution aborted"
    return "interrupted" if stopped or re.search(_STOPPED, output) else ""


def _read(maker: EntryMaker, result: Entry) -> Entry:
    first, total = re.search(_FIRST_LINE, result.text), re.search(_TOTAL_LINES, result.text)
    if not first or "(line truncated to" in result.text:
        return result
    return maker.showing(result, int(first[1]), int(total[1]) if total else 0)


def _pre_images(state: Record, paths: tuple[str, ...]) -> tuple[FileFact, ...]:
    """The diffs beside these are of no use: OpenCode takes the common indentation off their lines."""
    details = state.get("metadata")
    if member(details, "exists") is False:
        return tuple(FileFact(path, "before") for path in paths)
    changes = [member(details, "filediff"), *listed(member(details, "files"))]
    recorded = [(member(change, "file") or member(change, "filePath"), member(change, "before")) for change in changes]
    return tuple(
        FileFact(path, "before", text=text) for path, text in recorded if path in paths and isinstance(text, str)
    )
