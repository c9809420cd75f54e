"""What an agent tells a hook, and how it wants to be answered. Each agent's module says where it differs from this."""

import re
from abc import ABC, abstractmethod
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple

from cdbsh.text.members import readable

if TYPE_CHECKING:
    from cdbsh.live.hooks.results import ResultScreen

AGENTS = ("claude", "codex", "gemini")
TIMEOUT_SECONDS = 60  # after which an agent gives up on a hook

Json = dict[str, Any]
# "start" is also what follows a compaction.
Moment = Literal["start", "prompt", "call", "result", "compaction", "end"]


class HookEvent(NamedTuple):
    moment: Moment | None  # None for one that we did not ask for
    name: str  # the agent's own word for it
    session: str
    transcript: str
    cwd: str
    tool: str
    arguments: Any
    response: Any
    prompt: str
    attached: str  # the files that came with the prompt
    cause: str  # of a start or a compaction
    is_subagents: bool


class Coverage(NamedTuple):
    path: str
    by: Literal["hooks", "gateway"]
    remark: str = ""


class Dialect(ABC):
    name: ClassVar[str]
    title: ClassVar[str]
    shell_tool: ClassVar[str] = "Bash"
    result_event: ClassVar[str] = "PostToolUse"
    coverage: ClassVar[tuple[Coverage, ...]]
    next_step: ClassVar[str]  # for the person, after `install`
    moments: ClassVar[dict[str, Moment]] = {
        "SessionStart": "start",
        "UserPromptSubmit": "prompt",
        "PreToolUse": "call",
        "PostToolUse": "result",
        "PreCompact": "compaction",
        "SessionEnd": "end",
    }

    @abstractmethod
    def settings_file(self) -> Path: ...

    def handler(self, moment: Moment, command: str) -> Json:
        """Our entry in the settings, for one event."""
        return {"type": "command", "command": command, "timeout": TIMEOUT_SECONDS}

    def switch_that_is_off(self, settings: Json) -> str:
        """The name of a setting that keeps every hook from running, if there is one."""
        return ""

    def own_files(self, program: list[str]) -> dict[Path, str]:
        """What `install` writes besides the settings."""
        return {}

    def event(self, told: Json) -> HookEvent:
        name = str(told.get("hook_event_name"))
        return HookEvent(
            moment=self.moments.get(name),
            name=name,
            session=str(told.get("session_id") or ""),
            transcript=str(told.get("transcript_path") or ""),
            cwd=str(told.get("cwd") or ""),
            tool=str(told.get("tool_name") or ""),
            arguments=told.get("tool_input"),
            response=told.get("tool_response"),
            prompt=str(told.get("prompt") or ""),
            attached="",
            cause=str(told.get("source") or told.get("trigger") or ""),
            is_subagents=bool(told.get("agent_id")),
        )

    def sample_response(self, output: str) -> Any:
        """What the shell tool gives back, for the self-test."""
        return output

    def screened(self, event: HookEvent, screen: "ResultScreen") -> Json:
        """Empty if the result may go as it is. Most agents can only block it, and show the reason in its place."""
        text = screen(readable(without_media(event.response)))
        if not screen.has_changed:
            return {}
        from cdbsh.readers.common.tools.outcomes import DID_RUN

        return {"decision": "block", "reason": "\n".join(filter(None, [DID_RUN, screen.explanation, text]))}

    def refusal(self, event: HookEvent, reason: str) -> Json:
        return specific(event, permissionDecision="deny", permissionDecisionReason=reason)

    def question(self, event: HookEvent, reason: str) -> Json:
        """It is the model that must ask. Told to ask, Codex runs the call, and a headless Gemini waits for ever."""
        advice = "Ask the user first. They can run it themselves, or allow a place by naming it in a message."
        return self.refusal(event, f"{reason} {advice}")

    def context(self, event: HookEvent, text: str) -> Json:
        return specific(event, additionalContext=text) if text else {}

    def has_just_compacted(self, event: HookEvent) -> bool:
        return event.moment == "start" and event.cause == "compact"

    def skipping_compaction(self, event: HookEvent) -> Json:
        """Empty if it is to go ahead."""
        return {}


def dialect_of(agent: str) -> Dialect:
    dialect: Dialect = import_module(f"cdbsh.live.hooks.{agent}").DIALECT
    return dialect


def specific(event: HookEvent, **fields: Any) -> Json:
    return {"hookSpecificOutput": {"hookEventName": event.name, **fields}}


def is_media(name: str, holder: Json) -> bool:
    """Whether a member is an encoded picture, sound or PDF, which is no text to screen. Its name alone cannot tell."""
    if name not in ("base64", "data") or not isinstance(holder[name], str):
        return False
    kind = str(holder.get("mimeType") or holder.get("media_type") or "")
    is_named_so = name == "base64" or kind.startswith(("image/", "audio/", "video/", "application/pdf"))
    return is_named_so and re.fullmatch(r"[A-Za-z0-9+/\r\n]*+=*\s*", holder[name]) is not None


def without_media(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: without_media(member) for name, member in value.items() if not is_media(name, value)}
    return list(map(without_media, value)) if isinstance(value, list) else value
