"""Telling what a harness put into a user's message from what the person typed."""

import re
from collections.abc import Iterator

_TAGS = (
    "environment_context user_instructions subagent_notification turn_aborted skill user_shell_command user_action"
    " recommended_plugins goal_context codex_internal_context hook_prompt session_context state_snapshot hook_context"
    " system-reminder system_reminder system_notification current_datetime"
)
_TAG = rf"\s*<({_TAGS.replace(' ', '|')})[ >]"
_OPENINGS = {
    "# AGENTS.md instructions": "AGENTS.md",
    "Warning: apply_patch was requested via": "harness",
    "Warning: The maximum number of unified exec": "harness",
    "This is the Gemini CLI. We are setting up": "session_context",
    "System: Please continue.": "harness",
}
_EDITOR_OPENINGS = ("# Context from my IDE setup", "# Files mentioned by the user")
_EDITOR_END = "## My request for Codex:\n"


def pieces(text: str) -> Iterator[tuple[str, str]]:
    """The parts of a text in order, each after its source, which is empty for the person's own words."""
    position = 0
    while tag := re.compile(_TAG).match(text, position):
        closer = f"</{tag[1]}>"
        close = text.find(closer, position)
        if close < 0:
            break
        end = close + len(closer)
        yield tag[1], text[position:end]
        position = end
    text = text[position:]
    if text.lstrip().startswith(_EDITOR_OPENINGS) and _EDITOR_END in text:
        context, heading, text = text.partition(_EDITOR_END)
        yield "editor", context + heading
    if text.strip():
        yield next((source for opening, source in _OPENINGS.items() if text.startswith(opening)), ""), text
