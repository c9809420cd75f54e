"""What the text of a script suggests that it does. Newer Codex models call their tools from JavaScript."""

import json
import re
from contextlib import suppress

from cdbsh.core.events import Entry
from cdbsh.core.pages import UNKNOWN_FOLDER
from cdbsh.readers.common.paths import absolute, shared_folder
from cdbsh.readers.common.tools import apply_patch

_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_DECLARED = r"(?:const|let) (?P<{}>\w+) ?= ?"
_LONE_PATCH = (
    rf"(?:{_DECLARED.format('patch')}(?P<named>{_STRING});\s*)?(?:{_DECLARED.format('answer')})?"
    rf"(?:text\()?await tools\.apply_patch\(\s*(?:(?P=patch)|(?P<inline>{_STRING}))\s*\)\)?;?"
    r"(?:\s*text\([\w.(]+\)+;?)?"
)
_QUOTED_FILE = r"""\*\*\* (?:(?:Add|Update|Delete) File|Move to): ((?:[^\\\n"'`]|\\\\)+)"""
_LITERAL = rf"{_STRING}|'[^'\\\n]*'|`[^`\\$]*`"
_QUOTED_COMMAND = rf'\b(?:cmd|command)"?: ?({_LITERAL})'
_FOLDER = rf'[{{,]\s*"?workdir\b"?(?:: ?({_LITERAL}))?'
_TOOL = r"\btools\.(\w+)\("
_SHELLS = frozenset({"exec_command", "shell_command", "shell"})


def described(call: Entry, cwd: str) -> Entry:
    """The call of a script, with its effect. Only a lone, literal patch is sure to have been applied as written."""
    script = call.text
    lone = re.fullmatch(_LONE_PATCH, script.strip())
    if lone and (certain := apply_patch.effect(_unquoted(lone["inline"] or lone["named"]), cwd)):
        return call._replace(**certain._asdict())
    tools = dict.fromkeys(re.findall(_TOOL, script))
    runs = not _SHELLS.isdisjoint(tools)
    commands = list(map(_unquoted, re.findall(_QUOTED_COMMAND, script))) if runs else []
    command = "\n".join(commands)
    call = call._replace(command=command, folder=_folder(script, len(commands)) if commands else "")
    names = re.findall(_QUOTED_FILE, script)
    paths = tuple(dict.fromkeys(absolute(name.replace("\\\\", "\\").strip(), cwd) for name in names))
    if paths or "apply_patch" in tools:
        return call._replace(action="edit", label=" ".join(paths), paths=paths)
    if runs or "write_stdin" in tools:
        return call._replace(action="run", label=command, flag="" if runs else "poll")
    return call._replace(label=" ".join(tools))


def _folder(script: str, commands: int) -> str:
    named = [_unquoted(literal) or UNKNOWN_FOLDER for literal in re.findall(_FOLDER, script)]
    return shared_folder(named if len(named) >= commands else [*named, ""])


def _unquoted(literal: str) -> str:
    if not literal.startswith('"'):
        return literal[1:-1]
    with suppress(ValueError):  # JavaScript has escapes that JSON lacks
        return str(json.loads(literal, strict=False))
    return ""
