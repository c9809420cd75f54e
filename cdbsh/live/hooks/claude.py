"""Claude Code's hooks, and the in-process plugin that reaches what they cannot."""

import json
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cdbsh import __version__
from cdbsh.live.hooks.dialect import TIMEOUT_SECONDS, Coverage, Dialect, HookEvent, Json, is_media, specific
from cdbsh.readers.common.paths import claude_home
from cdbsh.readers.common.voices import is_from_outside

if TYPE_CHECKING:
    from cdbsh.live.hooks.results import ResultScreen

# The plugin's own events. Their response is a list of texts.
PLUGIN_RESULT = "PluginResult"
PLUGIN_ATTACHMENT = "PluginAttachment"

# A replacement of another shape is ignored and the original is sent, so the words that tell the shape must stay.
_SHAPE_MEMBERS = frozenset(("type", "mode", "status", "mimeType", "media_type"))
# Their responses hold the whole file, which the model is not shown, and from which `cdbsh file` rebuilds it.
_EDITORS = frozenset(("Edit", "MultiEdit", "Write", "NotebookEdit"))


class ClaudeDialect(Dialect):
    name = "claude"
    title = "Claude Code"
    next_step = "Start Claude Code again to load them."
    coverage = (
        Coverage(path="results of tools", by="hooks"),
        Coverage(
            path="failed commands, @file", by="hooks", remark="by the plugin: 2.1.287 or later, if mods are allowed"
        ),
        Coverage(path="what you type, !commands", by="gateway"),
        Coverage(path="CLAUDE.md, notices of background tasks", by="gateway"),
    )

    def settings_file(self) -> Path:
        return claude_home() / "settings.json"

    def switch_that_is_off(self, settings: Json) -> str:
        return "disableAllHooks" if settings.get("disableAllHooks") else ""

    def own_files(self, program: list[str]) -> dict[Path, str]:
        """Claude Code loads a plugin among the user's skills with no marketplace, and with no entry in its settings."""
        folder = self.settings_file().with_name("skills") / "cdbsh-gate"
        manifest = {"name": folder.name, "version": __version__, "description": "Written by `cdbsh install claude`."}
        constants = f"const PROGRAM = {json.dumps(program)}\nconst TIMEOUT_MS = {TIMEOUT_SECONDS * 1000}\n\n"
        return {
            folder / ".claude-plugin" / "plugin.json": json.dumps(manifest),
            folder / "hooks" / "hooks.json": json.dumps({"modules": ["./gate.js"]}),
            folder / "hooks" / "gate.js": constants + Path(__file__).with_name("claude_plugin.js").read_text(),
        }

    def event(self, told: Json) -> HookEvent:
        event = super().event(told)
        if event.moment == "prompt" and is_from_outside(event.prompt):
            return event._replace(moment=None)  # a task's notice comes in as a prompt
        return event._replace(moment="result") if event.name in (PLUGIN_RESULT, PLUGIN_ATTACHMENT) else event

    def sample_response(self, output: str) -> Any:
        return {"stdout": output, "stderr": "", "interrupted": False, "isImage": False}

    def screened(self, event: HookEvent, screen: "ResultScreen") -> Json:
        if event.name in (PLUGIN_RESULT, PLUGIN_ATTACHMENT):
            screen.kind = "result" if event.name == PLUGIN_RESULT else "note"
            screen.longest = None  # the hook has had its chance, and knew the call
            texts = _screened_together(event.response, screen)
            # The plugin takes silence for a broken gate, so it is always answered.
            changes = {"texts": texts, "explanation": screen.explanation} if screen.has_changed else {}
            return {"has_changed": screen.has_changed} | changes
        if event.tool in _EDITORS:
            screen.kind = "prompt"  # for which only credentials count
        replaced = _screened_together(event.response, screen)
        if not screen.has_changed:
            return {}
        if event.tool in _EDITORS:
            return specific(event, updatedToolOutput=replaced)
        explained = {"additionalContext": screen.explanation} if screen.explanation else {}
        noticed = {"systemMessage": screen.notice} if screen.notice else {}
        return specific(event, updatedToolOutput=replaced, **explained) | noticed

    def question(self, event: HookEvent, reason: str) -> Json:
        return specific(event, permissionDecision="ask", permissionDecisionReason=reason)

    def skipping_compaction(self, event: HookEvent) -> Json:
        from cdbsh.live.budget.holding import is_holding

        if event.cause == "auto" and not event.is_subagents and is_holding(event.session):
            return {"decision": "block", "reason": "cdbsh's gateway is holding this session within its budget"}
        return {}


def _screened_together(response: Any, screen: "ResultScreen") -> Any:
    """What stderr shows to be a credential may stand bare in stdout, which was screened before it."""
    replaced = _with_texts_screened(response, screen)
    return _with_texts_screened(replaced, screen) if screen.may_have_learnt_late else replaced


def _with_texts_screened(value: Any, screen: "ResultScreen") -> Any:
    if isinstance(value, str):
        return screen(value)
    if isinstance(value, list):
        return [_with_texts_screened(item, screen) for item in value]
    if isinstance(value, dict):
        return {name: one if _stays(name, value) else _with_texts_screened(one, screen) for name, one in value.items()}
    return value


def _stays(name: str, holder: Json) -> bool:
    if name in _SHAPE_MEMBERS:
        return re.fullmatch("[a-z_/+-]{1,32}", str(holder[name])) is not None
    return is_media(name, holder) or (name == "stdout" and holder.get("isImage") is True)


DIALECT = ClaudeDialect()
