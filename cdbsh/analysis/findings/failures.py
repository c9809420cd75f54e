"""Failed calls, grouped by what went wrong, and whether each later succeeded."""

import re
from collections.abc import Hashable
from typing import NamedTuple

from cdbsh.analysis.steps import SEALED, aim, open_text
from cdbsh.core.pages import Page
from cdbsh.image.safe import Image
from cdbsh.text.display import one_line, strip_ansi

SCANNED_CHARACTERS = 20_000

_EXIT_LINE = r"(?im)^.{0,24}\bexit(?:ed with)? (?:code|status):? -?\d+\W*$"
_COMPLAINT = (
    r"(?i)\b(?:errors?|fatal|fail(?:ed|ure)?|panic|cannot|denied|not found|no such|undefined)\b|(?-i:[a-z]Error\b)"
    r"|^\S+:\d+:\d+: "
)
_HARMLESS = r"(?i)^\$ |^> |\] \$ |\b(?:0|no) (?:errors?|fail)|^\W*(?:pass|ok|warn|✓)"


class Failure(NamedTuple):
    page: int  # the failed result, or a note of a failed request to the model
    call: int | None
    tool: str
    message: str
    succeeded_at: int | None  # the next result of the same attempt that did not fail
    retried: bool

    @property
    def is_open(self) -> bool:
        return self.call is not None and self.succeeded_at is None


def failures(image: Image) -> list[Failure]:
    """In order. A call is retried by the same command, or by the same action on the same files."""
    found = []
    successes: dict[Hashable, int] = {}
    tried: set[Hashable] = set()
    for page in reversed(image.pages):
        call = image.call_of(page)
        attempt = aim(call) if page.kind == "result" and call is not page else None
        if page.error:
            number = None if attempt is None else call.number
            message = complaint(image, page)
            found.append(
                Failure(
                    page=page.number,
                    call=number,
                    tool=page.tool,
                    message=message,
                    succeeded_at=successes.get(attempt),
                    retried=attempt in tried,
                )
            )
        if attempt is not None:
            tried.add(attempt)
            if not page.error:
                successes[attempt] = page.number
    return found[::-1]


def open_failures(image: Image) -> list[Failure]:
    """The last failure of each attempt that never succeeded."""
    return [failure for failure in failures(image) if failure.is_open and not failure.retried]


def grouped(found: list[Failure]) -> list[list[Failure]]:
    """By tool and message, whatever its numbers and paths. The largest group comes first."""
    groups: dict[tuple[str, str], list[Failure]] = {}
    for failure in found:
        groups.setdefault((failure.tool, re.sub(r"\S*[/\\]\S*|[\d.]+", "", failure.message)), []).append(failure)
    return sorted(groups.values(), key=len, reverse=True)


def complaint(image: Image, page: Page) -> str:
    """The line of a failed result that best says what went wrong."""
    text = open_text(image, page)
    if text is None:
        return SEALED
    text = re.sub(r"</?\w*_error>", "", strip_ansi(text[:SCANNED_CHARACTERS]))
    lines = [one_line(line) for line in re.sub(_EXIT_LINE, "", text).split("\n") if line.strip()]
    telling = (line for line in lines if re.search(_COMPLAINT, line) and not re.search(_HARMLESS, line))
    return (page.action == "run" and next(telling, "")) or next(iter(lines), "") or "(no output)"
