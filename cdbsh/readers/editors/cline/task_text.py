"""The marks that Cline's older extension put into plain text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cdbsh.core.pages import FileFact

DENIED = "The user denied this operation"
FAILED = ("The tool execution failed", "Error executing")
ASKING_TOOLS = ("ask_followup_question", "attempt_completion", "plan_mode_respond", "plan_mode_response")

_TOOLS = (
    *ASKING_TOOLS,
    *("execute_command", "read_file", "write_to_file", "replace_in_file", "apply_patch", "apply_diff"),
    *("search_files", "list_files", "list_code_definition_names", "browser_action", "web_fetch", "web_search"),
    *("use_mcp_tool", "access_mcp_resource", "new_task", "condense", "summarize_task", "insert_content"),
)
_CALL = re.compile(f"<({'|'.join(_TOOLS)})>")
_PARAMETER = re.compile(r"<(\w+)>")
_HEADING = re.compile(r"(?s)\[\w+(?: .{0,4000}?)?\] Result:(?=\n|\Z)")
_WORDS = re.compile(r"<(task|feedback|user_message|answer)>")
_BEFORE_WORDS = ("<", "The user ", "New instructions for task", "New message to respond", "You seem to be having")
_EXIT_CODE = re.compile(r"Command [^\n]{0,40}exit code (-?\d{1,9})")
_SEARCH, _DIVIDER, _REPLACE = r"(?m)^[-<]{3,} SEARCH>?\n", r"(?m)^={3,}\n", r"(?m)^[+>]{3,} REPLACE>?$"
_ALTERED = ("The user made the following updates", "applied the following auto-formatting")


class XmlCall(NamedTuple):
    tool: str
    arguments: dict[str, str]


def split_reply(text: str) -> Iterator[str | XmlCall]:
    """A call that is never closed stays part of the reply."""
    position = 0
    while (opening := _CALL.search(text, position)) and (end := text.find(f"</{opening[1]}>", opening.end())) >= 0:
        if words := text[position : opening.start()].strip():
            yield words
        yield XmlCall(opening[1], _arguments(text[opening.end() : end]))
        position = end + len(f"</{opening[1]}>")
    if rest := text[position:].strip():
        yield rest


def _arguments(inside: str) -> dict[str, str]:
    arguments, position = {}, 0
    while opening := _PARAMETER.search(inside, position):
        closer = f"</{opening[1]}>"
        find = inside.rfind if opening[1] == "content" else inside.find  # a file may hold the tag that closes it
        if (end := find(closer, opening.end())) < 0:
            break
        arguments[opening[1]], position = inside[opening.end() : end].strip(), end + len(closer)
    return arguments


def result_heading(text: str) -> str:
    heading = _HEADING.match(text)
    return heading[0] if heading else ""


def typed_words(text: str) -> str:
    """The person's words in a text that is no result."""
    return quoted_words(text) if text.startswith(_BEFORE_WORDS) and not text.startswith("<environment") else ""


def quoted_words(text: str) -> str:
    opening = _WORDS.search(text)
    return text[opening.end() :].partition(f"</{opening[1]}>")[0].strip() if opening else ""


def after_words(text: str) -> str:
    """The files that the person mentioned follow their words."""
    opening = _WORDS.search(text)
    return text[opening.end() :].partition(f"</{opening[1]}>")[2].strip() if opening else ""


def exit_code(body: str) -> int | None:
    stated = _EXIT_CODE.match(body)
    return int(stated[1]) if stated else None


def replacements(path: str, diff: str) -> tuple[FileFact, ...]:
    """Empty unless every block is whole, and says what it replaces."""
    facts = []
    for block in re.split(_SEARCH, diff)[1:]:
        inside, *after = re.split(_REPLACE, block, maxsplit=1)
        sides = re.split(_DIVIDER, inside)
        if not after or len(sides) != 2 or not sides[0]:
            return ()
        facts.append(FileFact(path, "edit", old=sides[0], text=sides[1]))
    return tuple(facts)


def was_altered(result: str) -> bool:
    """Whether the person or a formatter changed an edit before it was saved."""
    return any(mark in result for mark in _ALTERED)


def saved_file(result: str) -> str | None:
    _, opened, rest = result.partition('<final_file_content path="')
    content, closed, _ = rest.partition(">\n")[2].rpartition("\n</final_file_content>")
    return content if opened and closed else None
