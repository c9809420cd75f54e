"""What a failed result says went wrong."""

import re

from cdbsh.analysis.shell.labels import LOOKERS, SCAFFOLDING
from cdbsh.analysis.shell.parsing import parse
from cdbsh.analysis.steps import SEALED, command_of, open_text
from cdbsh.core.pages import Page
from cdbsh.image.safe import Image
from cdbsh.text.display import one_line, strip_ansi

SCANNED_CHARACTERS = 20_000
SHORT_OUTPUT = 4  # lines

_EXIT_LINE = r"(?im)^.{0,40}\bexit(?:ed with)? (?:code|status):? -?\d+\W*$"
_COMPLAINT = (
    r"(?i)\b(?:errors?|fatal|fail(?:ed|ure)?|panic|cannot|denied|not found|no such|undefined)\b|(?-i:[a-z]Error\b)"
    r"|^\S+:\d+:\d+: |^[×✖✗❌] |\bnothing to commit|\bno (?:changes added|matches found|tests)|are ignored by"
)
_RULING = "[\b\u2500-\u257f]+"  # and the backspaces of a spinner
_HARMLESS = r"(?i)^\$ |^> |\] \$ |\b(?:0|no) (?:errors?|fail)|^\W*(?:pass|ok|warn|✓)"


def complaint(image: Image, page: Page) -> str:
    """The line of a failed result that best says what went wrong."""
    text = open_text(image, page)
    if text is None:
        return SEALED
    if page.action == "run" and (own := _lookers_complaint(image, page, text)):
        return own
    text = re.sub(r"</?\w*_error>", "", strip_ansi(text[:SCANNED_CHARACTERS]))
    text = re.sub(_RULING, " ", re.sub(_EXIT_LINE, "", text))
    lines = [one_line(line) for line in text.splitlines() if line.strip()]
    if not lines:
        return "(no output)"
    if page.action != "run":
        return lines[0]
    telling = (line for line in lines if re.search(_COMPLAINT, line) and not re.search(_HARMLESS, line))
    is_plain_output = len(lines) > SHORT_OUTPUT and page.exit_code  # whose first line would pass for the cause
    return next(telling, f"exit code {page.exit_code}" if is_plain_output else lines[0])


def _lookers_complaint(image: Image, result: Page, text: str) -> str:
    """`cat` and `grep` print other people's words, in which "error" means nothing. They sign their own complaints."""
    programs = {one.program for one in parse(command_of(image, image.call_of(result)) or "").invocations}
    if not programs <= LOOKERS | SCAFFOLDING:
        return ""
    signatures = tuple(f"{program}: " for program in programs)
    lines = (*text[:SCANNED_CHARACTERS].splitlines(), *text[-SCANNED_CHARACTERS:].splitlines())
    return next((one_line(line) for line in lines if line.startswith(signatures)), "")
