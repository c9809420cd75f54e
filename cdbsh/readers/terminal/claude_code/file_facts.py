"""What the results of reads and edits record of their files."""

from cdbsh.core.pages import FileFact
from cdbsh.readers.common.content import count
from cdbsh.readers.common.tools.hunks import from_structured_patch
from cdbsh.readers.terminal.claude_code.records import FileRead, ToolUseResult

_CREATED = "File created successfully at: "


def of_details(details: ToolUseResult) -> tuple[FileFact, ...]:
    match details.file:
        case FileRead(file_path=str(path), start_line=first, total_lines=total) if None not in (first, total):
            return (FileFact(path, "read", first_line=count(first), total_lines=count(total)),)
    if not isinstance(details.file_path, str):
        return ()
    before = details.original_file if details.original_file is not None else details.original_file_contents
    if details.type == "create":
        before = ""
    if isinstance(before, str):
        return (FileFact(details.file_path, "before", text=before),)
    hunks = details.structured_patch
    return from_structured_patch(details.file_path, hunks) if isinstance(hunks, list) else ()


def of_bare_result(path: str | None, text: str, write_kind: object) -> tuple[FileFact, ...]:
    """A subagent's results have no details, but still say whether a file is new."""
    created = write_kind == "create" or text.startswith(_CREATED)
    return (FileFact(path, "before"),) if path and created else ()
