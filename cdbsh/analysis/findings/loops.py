"""Work that went round in circles: repeated calls, re-reads, and edits that were undone."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from typing import Literal, NamedTuple

from cdbsh.analysis.steps import aim, open_text, result_of, succeeded
from cdbsh.core.errors import SealedError
from cdbsh.core.pages import Page
from cdbsh.image.safe import Image

LoopKind = Literal["same failure", "same result", "re-read", "undone"]


class Loop(NamedTuple):
    kind: LoopKind
    pages: list[int]  # its calls
    wasted_tokens: int  # of the calls and results that added nothing


def find_loops(image: Image) -> list[Loop]:
    """The most wasteful first."""

    def outcome(result: Page) -> Hashable:
        text = open_text(image, result) if result.preamble else None
        return result.digest if text is None else hash(text)

    return sorted([*repeats(image, outcome), *undone_edits(image)], key=lambda loop: -loop.wasted_tokens)


def repeats(image: Image, outcome: Callable[[Page], Hashable] = lambda result: result.digest) -> Iterator[Loop]:
    """Calls of one thread that got the same answer again. By default it pages nothing in.

    To check again after an edit or a new prompt is no loop, unless it fails just as before or reads the same text.
    """
    tries: dict[Hashable, list[tuple[Page, Page]]] = {}
    epoch = 0
    for call in image.pages:
        if result := result_of(image, call):
            is_read = call.action == "read"
            attempt = call.digest if call.action == "edit" else aim(call)
            tries.setdefault((call.thread, attempt, result.error or is_read or epoch), []).append((call, result))
        epoch += call.kind == "prompt" or (call.action == "edit" and succeeded(image, call))
    for steps in tries.values():
        if len(steps) == 1:
            continue
        alike: dict[Hashable, list[Page]] = {}
        for call, result in steps:
            alike.setdefault((result.error, result.pictures, outcome(result)), []).append(call)
        for calls in alike.values():
            if len(calls) > 1:
                yield Loop(_kind(image, calls[0]), [call.number for call in calls], _tokens(image, calls[1:]))


def _kind(image: Image, call: Page) -> LoopKind:
    return "same failure" if not succeeded(image, call) else "re-read" if call.action == "read" else "same result"


def undone_edits(image: Image) -> Iterator[Loop]:
    """Pairs of edits of which the second is the exact reverse of the first."""
    made: dict[tuple[str, int, int], Page] = {}
    for call in image.pages:
        if call.kind == "call" and call.facts and succeeded(image, call):
            with suppress(SealedError):
                edits = [(fact.path, hash(fact.old), hash(fact.text)) for fact in image.facts(call) if fact.old]
                reversed_calls = (made.pop((path, new, old), None) for path, old, new in edits)
                for first in dict.fromkeys(filter(None, reversed_calls)):
                    yield Loop("undone", [first.number, call.number], _tokens(image, [first, call]))
                made |= dict.fromkeys(edits, call)


def _tokens(image: Image, calls: list[Page]) -> int:
    return sum(page.tokens for call in calls for page in (call, result_of(image, call)) if page)
