"""Claude Code, whose settings files outrank its environment."""

import json
import os
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from cdbsh.core.errors import CdbshError
from cdbsh.live.gateway.launching.plans import Launch, Rerouting, options, settings_in, untrusted
from cdbsh.live.gateway.upstream import Upstream, only
from cdbsh.live.hooks.claude import DIALECT
from cdbsh.live.hooks.entry import Hook
from cdbsh.readers.common.paths import agent_folder, claude_home
from cdbsh.system import files
from cdbsh.text.members import member

VARIABLE = "ANTHROPIC_BASE_URL"
USUAL = "https://api.anthropic.com"
_WRITING_TOOLS = "Write|Edit|MultiEdit|NotebookEdit|Bash"
_CLOUDS = ("CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY")


def rerouting(arguments: Sequence[str]) -> Rerouting:
    given = list(options(arguments, "--settings"))[-1:]
    own = _given_settings(given[0].value) if given else {}
    layers = [*((file, settings_in(file)) for file in _settings_files(arguments)), (None, own)]

    def variable(name: str) -> tuple[str, Path | None]:
        found = [
            (str(value), file) for file, settings in layers if (value := member(settings, "env", name)) is not None
        ]
        return found[-1] if found else (os.environ.get(name, ""), None)

    for name in _CLOUDS:
        if variable(name)[0].lower() in ("1", "true", "yes", "on"):
            raise CdbshError(f"with {name} set, Claude Code would go round the gateway; use `cdbsh install claude`")

    def usual() -> Upstream:
        url, file = variable(VARIABLE)
        if file and file.parent != claude_home() and not _trusts_the_project(arguments):
            raise untrusted(file)
        return only(url or USUAL, VARIABLE)

    def through(url: str, folder: Path) -> Launch:
        """Settings on the command line outrank the files. They may hold a key, so they go in a private file."""
        settings = own | {"env": (member(own, "env") or {}) | {VARIABLE: url}, "hooks": _with_our_hooks(own)}
        files.write(folder / "settings.json", json.dumps(settings).encode(), durable=False)
        start, end = (given[0].start, given[0].end) if given else (0, 0)
        return Launch([*arguments[:start], f"--settings={folder / 'settings.json'}", *arguments[end:]], {VARIABLE: url})

    return Rerouting(usual, through)


def _with_our_hooks(settings: dict[str, Any]) -> dict[str, Any]:
    """Only a hook can refuse a call that writes a mask over a credential, or know for sure what the person typed."""
    hooks, command = dict(member(settings, "hooks") or {}), shlex.join(Hook("claude").program)
    ours = {
        "PreToolUse": {"matcher": _WRITING_TOOLS, "hooks": [DIALECT.handler("call", command)]},
        "UserPromptSubmit": {"hooks": [DIALECT.handler("prompt", command)]},
    }
    return hooks | {event: [*hooks.get(event, ()), group] for event, group in ours.items()}


def _settings_files(arguments: Sequence[str]) -> list[Path]:
    """The weakest first."""
    project = Path.cwd() / ".claude"
    by_source = {
        "user": claude_home() / "settings.json",
        "project": project / "settings.json",
        "local": project / "settings.local.json",
    }
    chosen = [option.value.split(",") for option in options(arguments, "--setting-sources")]
    return [file for source, file in by_source.items() if not chosen or source in chosen[-1]]


def _given_settings(value: str) -> dict[str, Any]:
    if not value.lstrip().startswith("{"):
        Path(value).stat()  # the agent would complain of a missing file, so we do
        return settings_in(Path(value))
    try:
        return dict(json.loads(value))
    except ValueError:
        raise CdbshError("what follows --settings is not JSON") from None


def _trusts_the_project(arguments: Sequence[str]) -> bool:
    if "-p" in arguments or "--print" in arguments:  # it never asks then
        return True
    state = settings_in(agent_folder("CLAUDE_CONFIG_DIR", "") / ".claude.json")
    folders = (Path.cwd(), *Path.cwd().parents)
    return any(member(state, "projects", str(folder), "hasTrustDialogAccepted") for folder in folders)
