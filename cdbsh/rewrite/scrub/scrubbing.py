"""A copy of a session to share: credentials masked, injected or withdrawn pages stubbed, and people unnamed."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from cdbsh.gates.leftovers import Leftover, leftovers
from cdbsh.gates.people import People
from cdbsh.image.raw import RawImage, text_of_facts
from cdbsh.rewrite.drafts import drafted
from cdbsh.rewrite.scrub.scrubber import scrubbed
from cdbsh.text.encoding import encode


class Scrubbed(NamedTuple):
    files: list[Path]  # the main file first
    masked: int  # places
    stubbed: int  # pages
    thinking_dropped: int  # signed blocks
    people: int  # names and addresses that were replaced
    left: list[Leftover]


def scrub(image: RawImage, output: Path, *, force: bool = False, keep_names: bool = False) -> Scrubbed:
    """Write the scrubbed copy, with its side files beside it. Raises UnverifiedError if it is not clean."""
    people = None if keep_names else People(image.table.cwd, image.table.project, image.table.origin)
    with drafted(image, output, force=force) as original:
        clean = scrubbed(image, original, people)
        copy = clean.verified()
        return Scrubbed(
            left=leftovers(_texts(copy)),
            files=clean.draft.publish(output),
            masked=clean.masked,
            stubbed=clean.stubbed,
            thinking_dropped=clean.thinking_dropped,
            people=people.count if people else 0,
        )


def _texts(copy: RawImage) -> Iterator[tuple[int, bytes]]:
    for page in copy.pages:
        yield page.number, copy.swap.get(page.digest)
        if page.kind == "result" and page.facts:
            yield page.number, encode(text_of_facts(copy.unscreened_facts(page)))
