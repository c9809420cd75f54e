"""Where a string, or the names that a step uses, came from."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from cdbsh.analysis.context.window import Window
from cdbsh.analysis.steps import MODEL_KINDS, command_of, open_text
from cdbsh.core.errors import SealedError
from cdbsh.core.pages import MAIN, Page
from cdbsh.image.line_pattern import LinePattern
from cdbsh.image.safe import Image
from cdbsh.text.encoding import encode

MOST_NAMES = 16
SCANNED_CHARACTERS = 20_000
NAME_LENGTHS = range(5, 100)

_CANDIDATE = r"https?://[^\s'\"`<>)]*[\w/]|\w[\w.-]*\w"
_TRAILER = r"(?im)^(?:co-authored-by:|.{0,4}generated with ).*"  # an agent signs its commits as its harness says
_EXTENSION = r"\.[a-z]{1,4}$"
_NOT_A_WORD = r"://|_|[a-z][A-Z]|[A-Za-z]\w\.[A-Za-z]|[A-Za-z]-?\d"


class Sources(NamedTuple):
    supplied: dict[int, list[str]]  # names, by the page that gave them
    unsourced: list[str]


def speaker(page: Page) -> str:
    """Who put a page into the context."""
    if page.kind == "prompt":
        return "the person" if page.thread == MAIN else "the parent agent"
    if page.kind in (*MODEL_KINDS, "summary"):
        return "the model"
    return "the harness" if page.kind == "note" else f"the tool {page.tool}".rstrip()


def names_used(image: Image, page: Page) -> list[str]:
    """The file names, identifiers and addresses that a step brings up. Those of an edit are the ones that it adds."""
    new, old = (command_of(image, page) if page.action == "run" else open_text(image, page)) or "", ""
    if page.paths:
        new = ""
        with suppress(SealedError):
            facts = image.facts(page)
            new, old = "\n".join(fact.text for fact in facts), "\n".join(fact.old for fact in facts)
    elif page.kind == "call":
        new = re.sub(r"(?m)^\w+: ", "", new)
    if page.action == "run":
        new = re.sub(_TRAILER, "", new)
    kept = set(_names(old))
    added = (name for name in _names(new.replace(image.cwd or "\0", " ")) if name not in kept)
    return list(dict.fromkeys(added))[:MOST_NAMES]


def _names(text: str) -> Iterator[str]:
    for word in re.findall(_CANDIDATE, text[:SCANNED_CHARACTERS]):
        parts = [word] if "://" in word or re.search(_EXTENSION, word) else word.split(".")
        yield from (part for part in parts if len(part) in NAME_LENGTHS and re.search(_NOT_A_WORD, part))


def sources(image: Image, window: Window, page: Page, names: list[str]) -> Sources:
    """For each name, the first page in view that had it; failing that, the last that had left the view."""
    wanted = {encode(name): name for name in names if name}
    earlier = [other for other in image.pages[: page.number] if other.thread == page.thread and not other.unseen]
    in_view = [other for other in earlier if window.holds(other, page)]
    gone = [other for other in reversed(earlier) if not window.holds(other, page)]
    given = [other for other in in_view if other.kind not in MODEL_KINDS]
    own = [other for other in in_view if other.kind == "call"]
    supplied: dict[int, list[str]] = {}
    candidates = iter([*given, *own, *gone])
    while wanted and (found := next(image.matching(candidates, LinePattern.any_of(wanted.values())), None)):
        source, body = found
        supplied[source.number] = [wanted.pop(name) for name in list(wanted) if name in body]
    return Sources(supplied, list(wanted.values()))


def injection_users(image: Image) -> dict[int, int]:
    """The pages that use what a sealed injection named, each with that injection. Only the gate can read it."""
    origins = {seal.origin for seals in image.withheld.values() for seal in seals if seal.reason == "injection"}
    carriers = image.carriers(origins) if origins else {}
    return {carrier.page: origin for origin, found in carriers.items() for carrier in found}
