"""Whose words a running agent sends as the user's or the system's: the person's, its own, or a file's or program's.

A transcript marks most of this. A hook or a request has only the text, so this goes by wording and by shape.
"""

import re

from cdbsh.readers.common.harness_text import CLAUDE_SUMMARY, EDITOR_END, EDITOR_OPENINGS
from cdbsh.readers.common.messages.gemini_parts import SNAPSHOT

_HARNESS = ("<system-reminder>", "<environment_context>", "<session_context>", "# AGENTS.md instructions")
_COMMAND_OUTPUT = "<local-command-stdout>"

# These open a file, or a program's output.
_OUTSIDE = "|".join(
    (
        # Claude Code
        "Result of calling the Read tool",
        r"Note: [^\n]{1,1000} (?:changed on disk since|was modified, either by)",
        r"\[[A-Z -]+ - NOT USER INPUT\]",
        "<(?:task-notification|bash-stdout|bash-stderr|new-diagnostics|ide_selection)>",
        "The user selected the (?:lines|following) ",
        # Codex
        "<(?:subagent_notification|user_shell_command)>",
        # Gemini CLI
        "I ran the following shell command:\n```sh\n",
        "Background execution update:\n<background_output>",
    )
)
# These open what may give orders: the person's words, their instruction files and skills, and the model's summary.
_ORDERS = "|".join(
    (
        # Claude Code
        "The user sent (?:a new|the following) message",
        "Codebase and user instructions|As you answer the user's questions",
        r"Contents of [^\n]{1,1000}\.md\b",
        "<command-(?:message|name)>|Base directory for this skill|The following skills were invoked",
        CLAUDE_SUMMARY,
        # Codex
        "# AGENTS.md instructions|<(?:user_instructions|skill)>|Another language model started to solve",
        # Gemini CLI
        f"<session_context>|This is the Gemini CLI|{SNAPSHOT}",
    )
)
_WRAPPER = r"\s*(?:<system-reminder>\s*)?"
# How any agent leads into what it quotes: a line that ends in a colon, or one that opens with a tag, a fence, a rule
# or a label in brackets. A link, or the place of a pasted picture, is no label.
_LEAD = r"(?m)(?<=:)[ \t\r]*\n|^[ \t]*(?:<[A-Za-z][\w:.-]*[\s>]|```|~~~|---|===|\[(?!Image #)[^\]\n]{1,200}\](?!\())"

# How harnesses lead into the person's words inside a result or a note.
_PERSON_SPEAKS = (
    r"[Tt]he user (?:said:|sent (?:a new|the following) message|answered)|[Uu]ser has (?:answered|approved) your"
    r"|the following reason for the rejection:|Your questions have been answered"
)
_ASKING_TOOLS = ("askuserquestion", "askuser", "requestuserinput", "question")
_LOADING_TOOLS = ("toolsearch", "toolsearchcall", "skill", "activateskill")


def is_from_outside(text: str) -> bool:
    """Whether all of it is known to be a file, or the output of a command or of a subagent."""
    return re.match(f"{_WRAPPER}(?:{_OUTSIDE})", text) is not None


def opens_as_harness(text: str) -> bool:
    return text.lstrip().startswith(_HARNESS)


def is_all_harness(text: str) -> bool:
    """A harness's text may stand in front of the person's, so it must also end as one does."""
    text = text.strip()
    opens_so = opens_as_harness(text) or is_from_outside(text) or text.startswith(_COMMAND_OUTPUT)
    return opens_so and re.search(r"</[\w-]+>\Z", text[-40:]) is not None


def quotation_in(text: str) -> tuple[int, int]:
    """The start and end of the part that may have come from outside, whatever its wording. They are equal if none has.

    What is quoted could forge its own end, so the part runs to the end of the text.
    """
    gives_orders = re.match(f"{_WRAPPER}(?:{_ORDERS})", text)
    lead = re.search(f"(?m)^(?:{_OUTSIDE})" if gives_orders else _LEAD, text)  # notes may be joined into one text
    has_request_last = text.lstrip().startswith(EDITOR_OPENINGS) and EDITOR_END in text
    end = text.rindex(EDITOR_END) if has_request_last else len(text)
    return min(lead.start(), end) if lead else end, end


def holds_words_of_the_person(text: str) -> bool:
    """For a result or a note."""
    return re.search(_PERSON_SPEAKS, text) is not None


def brings_orders(tool: str) -> bool:
    """Whether a tool's result is the person's answer, instructions, or more tools."""
    return tool.lower().replace("_", "") in (*_ASKING_TOOLS, *_LOADING_TOOLS)
