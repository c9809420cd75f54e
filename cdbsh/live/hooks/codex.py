"""Codex's hooks."""

from pathlib import Path

from cdbsh.live.hooks.dialect import Coverage, Dialect, HookEvent, Json, Moment
from cdbsh.readers.common.paths import codex_home

END_SECONDS = 3  # the most that it allows


class CodexDialect(Dialect):
    name = "codex"
    title = "Codex"
    next_step = "Codex skips a hook, silently, until you trust it: start Codex, type /hooks and trust these."
    coverage = (
        Coverage(path="results of tools, failed commands", by="hooks", remark="a script stops at a changed result"),
        Coverage(path="output of a command that is still running", by="gateway"),
        Coverage(path="what you type, AGENTS.md", by="gateway"),
    )

    def settings_file(self) -> Path:
        return codex_home() / "hooks.json"

    def handler(self, moment: Moment, command: str) -> Json:
        handler = super().handler(moment, command)
        if moment == "result":
            return handler | {"onFailure": "block"}
        return handler | {"timeout": END_SECONDS} if moment == "end" else handler

    def event(self, told: Json) -> HookEvent:
        event = super().event(told)
        match event.tool, event.arguments:
            case "apply_patch", {"command": patch}:
                return event._replace(arguments={"patch": patch})
        return event


DIALECT = CodexDialect()
