"""Making a tool call into an entry: its readable text, and what it reads, edits or runs."""

from collections.abc import Mapping
from typing import Any

from cdbsh.core.events import Entry
from cdbsh.core.pages import Action, FileFact
from cdbsh.readers.common.paths import absolute
from cdbsh.readers.common.tools import apply_patch
from cdbsh.readers.common.tools.apply_patch import Effect
from cdbsh.readers.common.tools.command_lines import command_line
from cdbsh.text.members import readable

_TOOLS: dict[Action, str] = {
    "read": "read read_files notebookread read_file readfile view view_image",
    "edit": "edit editor multiedit write notebookedit write_file edit_file replace create strreplace"
    " str_replace delete apply_patch applypatch patch str_replace_editor str_replace_based_edit_tool file_editor"
    " write_to_file replace_in_file apply_diff insert_content",
    "run": "bash run_commands powershell shell shell_command local_shell container.exec exec_command write_stdin"
    " run_shell_command run_terminal_cmd execute_bash execute_command bash_command terminal"
    " read_bash write_bash read_powershell write_powershell",
    "search": "grep glob ls rg find list list_dir list_directory list_files grep_files grep_search search_file_content"
    " search_files search_codebase codebase_search semanticsearch",
    "fetch": "webfetch fetch_web_content websearch web_fetch web_search google_web_search codesearch",
    "delegate": "task agent spawn_agent invoke_agent delegate_to_agent codebase_investigator",
}
_POLLS = frozenset({"write_stdin", "read_bash", "write_bash", "read_powershell", "write_powershell"})
_ACTIONS = {tool: action for action, tools in _TOOLS.items() for tool in tools.split()}

# Agents differ in what they call the same argument.
_PATH = ("file_path", "notebook_path", "path", "filePath", "absolute_path", "target_file")
_OLD = ("old_string", "oldString", "old_str", "oldText", "old_text")
_NEW = ("new_string", "newString", "new_str", "newText", "new_text")
_EVERYWHERE = ("replace_all", "replaceAll", "allow_multiple")
_CONTENT = ("content", "file_text", "contents")
_PATCH = ("input", "patch", "patchText")
_FOLDER = ("workdir", "working_directory", "dir_path", "directory")
_COMMAND = ("command", "cmd", "commands", "keystrokes", "chars")
_DESCRIPTION = ("description", "explanation", "justification")
_SUBJECT = ("command", "url", "pattern", "query", "search_term", "description", "subject", "skill", *_PATH, "dir_path")


def call(
    tool: str, arguments: Any, call_id: str, thread: str, time: float | None, entry_id: str = "", cwd: str = ""
) -> Entry:
    """Relative paths are joined to `cwd`."""
    action = _ACTIONS.get(tool.lower(), "")
    named = arguments if isinstance(arguments, dict) else {"input": arguments}
    if action == "run":
        effect = _running(named, cwd)
    elif action in ("read", "edit"):
        effect = _on_files(tool, action, named, cwd)
    else:
        effect = Effect(_first(named, _SUBJECT) or "", action)
    return Entry(
        "call",
        readable(arguments),
        thread=thread,
        time=time,
        id=entry_id,
        tool=tool,
        call_id=call_id,
        description=(_first(named, _DESCRIPTION) or "") if action else "",  # to other tools it may be data
        flag="poll" if tool in _POLLS else "",
        **effect._asdict(),
    )


def _running(arguments: Mapping[str, Any], cwd: str) -> Effect:
    command = _first(arguments, _COMMAND) or _joined_command(arguments)
    folder = _first(arguments, _FOLDER) or ""
    if apply_patch.OPENING in command and (effect := apply_patch.in_command(command, absolute(folder or ".", cwd))):
        return effect
    return Effect(command, "run", command=command, folder=folder)


def _joined_command(arguments: Mapping[str, Any]) -> str:
    match arguments:
        case {"command": ["apply_patch" | "applypatch", str(patch)]}:
            return f"apply_patch {patch}"
        case {"command": list(words)}:
            return command_line(words)
        case {"commands": list(commands)}:
            return "\n".join(map(str, commands))
    return ""


def _on_files(tool: str, action: Action, arguments: Mapping[str, Any], cwd: str) -> Effect:
    path = _first(arguments, _PATH)
    if not path:
        return apply_patch.effect(_first(arguments, _PATCH) or "", cwd) or Effect("", action)
    path = absolute(path, cwd)
    if action == "read" or arguments.get("command") == "view":
        return Effect(path, "read", paths=(path,))
    facts = (FileFact(path, "delete"),) if tool.lower() == "delete" else _changes(path, arguments)
    return Effect(path, action, paths=(path,), facts=facts)


def _first(arguments: Mapping[str, Any], names: tuple[str, ...]) -> str | None:
    for name in names:
        if isinstance(value := arguments.get(name), str):
            return value
    return None


def _changes(path: str, arguments: Mapping[str, Any]) -> tuple[FileFact, ...]:
    if isinstance(edits := arguments.get("edits"), list):
        return tuple(fact for edit in edits if isinstance(edit, dict) for fact in _changes(path, edit))
    old, new = _first(arguments, _OLD), _first(arguments, _NEW)
    if old is not None and new is not None:
        everywhere = any(map(arguments.get, _EVERYWHERE)) or arguments.get("expected_replacements") not in (None, 1)
        return (FileFact(path, "edit", text=new, old=old, everywhere=everywhere),)
    content = _first(arguments, _CONTENT)
    return () if content is None else (FileFact(path, "write", text=content),)
