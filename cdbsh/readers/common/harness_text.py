"""Telling what a harness put into a user's message from what the person typed."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

_NOT_SPACE = re.compile(r"\S")


class Piece(NamedTuple):
    text: str
    source: str = ""  # the tag or the harness's name for it; empty for the person's own words


class HarnessMarks:
    """The marks by which one harness's own text is known. A tag is a pattern for the name of an element."""

    def __init__(
        self,
        *,
        leading: tuple[str, ...] = (),  # tags whose element may stand in front of the person's words
        whole: tuple[str, ...] = (),  # tags that take all the rest of the text
        preambles: Mapping[tuple[str, str], str] | None = None,  # sources, by how they open and end
        openings: Mapping[str, str] | None = None,  # the sources of whole texts, by how they open
    ) -> None:
        self.leading, self.whole = leading, whole
        self.preambles, self.openings = preambles or {}, openings or {}

    def split(self, text: str) -> Iterator[Piece]:
        """The parts of a text, in order. Only a text that is all white space is lost."""
        position = 0
        while (tag := self._tag.match(text, position)) and (end := self._end_of(tag)):
            yield Piece(text[position:end], tag["name"])
            position = end
        rest = text[position:]
        for (opening, ending), source in self.preambles.items():
            if rest.lstrip().startswith(opening) and ending in rest:
                preamble, _, rest = rest.partition(ending)
                yield Piece(preamble + ending, source)
        if rest.strip():
            yield Piece(rest, next((source for start, source in self.openings.items() if rest.startswith(start)), ""))

    @cached_property
    def _tag(self) -> re.Pattern[str]:
        return re.compile(rf"\s*<(?P<name>{'|'.join(self.leading + self.whole)})[ >]")

    def _end_of(self, tag: re.Match[str]) -> int | None:
        """Where the harness's text ends. None if the tag is never closed, and so was typed by the person."""
        text, closer = tag.string, f"</{tag['name']}>"
        if _is_one_of(tag["name"], self.leading) and (close := text.find(closer, tag.end())) >= 0:
            end = close + len(closer)
            return end if _NOT_SPACE.search(text, end) else len(text)
        return len(text) if _is_one_of(tag["name"], self.whole) else None


def _is_one_of(name: str, tags: tuple[str, ...]) -> bool:
    return any(re.fullmatch(tag, name) for tag in tags)


_COMMON_TAGS = (
    "environment_context user_instructions subagent_notification turn_aborted skill user_shell_command user_action"
    " recommended_plugins goal_context codex_internal_context hook_prompt session_context state_snapshot"
    " hook_context system-reminder system_reminder system_notification current_datetime"
)
CLAUDE_SUMMARY = "This session is being continued from a previous conversation that ran out of context"
EDITOR_OPENINGS = ("# Context from my IDE setup", "# Files mentioned by the user")
EDITOR_END = "## My request for Codex:\n"

EDITOR_MARKS = HarnessMarks(preambles={(opening, EDITOR_END): "editor" for opening in EDITOR_OPENINGS})

# Logs of plain API messages may come from any agent, so the readers of all but Claude Code share these.
COMMON_MARKS = HarnessMarks(
    leading=tuple(_COMMON_TAGS.split()),
    preambles=EDITOR_MARKS.preambles,
    openings={
        "# AGENTS.md instructions": "AGENTS.md",
        "Warning: apply_patch was requested via": "harness",
        "Warning: The maximum number of unified exec": "harness",
        "This is the Gemini CLI. We are setting up": "session_context",
        "System: Please continue.": "harness",
    },
)
