"""What the results of reads and edits record of their files."""

import re
from collections.abc import Iterator

from cdbsh.core.events import Entry
from cdbsh.core.pages import FileFact
from cdbsh.readers.claude_code.records import FileRead, LogRecord, ToolUseResult
from cdbsh.readers.common.hunks import from_structured_patch

_CREATED = "File created successfully at: "
_PAIRS_OF_SPACES = re.compile(r"(?m)^(?:  )+")


class FileEvidence:
    """A recorded patch shows each leading tab as two spaces, so it is of use only if we know how the file indents."""

    def __init__(self) -> None:
        self._indents: dict[str, set[str]] = {}  # by path: "tabs", "spaces", both, or neither so far

    def facts(self, record: LogRecord, call: Entry | None, text: str) -> tuple[FileFact, ...]:
        """Those of a result that did not fail."""
        details, path = record.tool_use_result, call.paths[0] if call and call.paths else ""
        if call and path:
            self._learn(path, call, text)
        if not isinstance(details, ToolUseResult):  # as in a subagent's results
            created = record.tool_result_write_kind == "create" or text.startswith(_CREATED)
            return (FileFact(path, "before"),) if created and path else ()
        match details.file:
            case FileRead(file_path=str(read), start_line=int(first), total_lines=int(total)):
                return (FileFact(read, "read", first_line=first, total_lines=total),)
        if not isinstance(details.file_path, str):
            return ()
        before = details.original_file if details.original_file is not None else details.original_file_contents
        if details.type == "create":
            before = ""
        if isinstance(before, str):
            return (FileFact(details.file_path, "before", text=before),)
        if call and isinstance(details.structured_patch, list):
            return self._with_true_indents(path, from_structured_patch(details.file_path, details.structured_patch))
        return ()

    def _learn(self, path: str, call: Entry, text: str) -> None:
        seen = self._indents.setdefault(path, set())
        if call.action == "read":  # an arrow or a tab follows each line's number
            seen.update(_indents(text, after="→"), _indents(text, after="\t"))
        for fact in call.facts:
            seen.update(_indents(f"\n{fact.old}\n{fact.text}", after="\n"))

    def _with_true_indents(self, path: str, hunks: tuple[FileFact, ...]) -> tuple[FileFact, ...]:
        seen = self._indents.get(path)
        if seen == {"spaces"} or not any(_PAIRS_OF_SPACES.search(f"{hunk.old}\n{hunk.text}") for hunk in hunks):
            return hunks
        if seen == {"tabs"}:
            return tuple(hunk._replace(old=_tabbed(hunk.old), text=_tabbed(hunk.text)) for hunk in hunks)
        return ()


def _indents(text: str, after: str) -> Iterator[str]:
    if f"{after}\t" in text:
        yield "tabs"
    if f"{after}  " in text or "\t  " in text:
        yield "spaces"


def _tabbed(text: str) -> str:
    return _PAIRS_OF_SPACES.sub(lambda spaces: "\t" * (len(spaces[0]) // 2), text)
