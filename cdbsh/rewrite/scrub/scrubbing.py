"""A copy of a session to share: credentials masked, injected or withdrawn pages stubbed, and people unnamed."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from itertools import chain
from pathlib import Path
from typing import Literal, NamedTuple

from cdbsh.core.errors import CdbshError, NotASessionError
from cdbsh.core.pages import Page
from cdbsh.core.verdict import MASK, Seal
from cdbsh.gates.leftovers import Leftover, leftovers
from cdbsh.gates.people import People
from cdbsh.image.raw import RawImage, text_of_facts
from cdbsh.image.records.leaves import is_content, is_opaque, picture_in
from cdbsh.image.records.nodes import Node
from cdbsh.image.records.secrets import Secrets
from cdbsh.image.records.splice import changed
from cdbsh.image.records.strays import survey
from cdbsh.image.records.trees import RecordTree, inside
from cdbsh.rewrite import stubs
from cdbsh.rewrite.drafts import Draft, drafted
from cdbsh.rewrite.page_finder import PageFinder
from cdbsh.rewrite.scrub.signed_thinking import without_changed_thinking
from cdbsh.text.encoding import encode

Flaw = Literal["unreadable", "structure", "still_sealed", "still_withheld", "value_left"]
_FLAWS: dict[Flaw, str] = {
    "unreadable": "the copy could not be read again",
    "structure": "the copy does not have the same calls and results",
    "still_sealed": "the gate would still seal a page of the copy",
    "still_withheld": "a withheld page could not be told apart from the text around it",
    "value_left": "a sealed value is in a picture, a signature or a file's name",
}
_SHORTEST_PART = 16  # a shorter text may be part of a page by chance


class UnverifiedError(CdbshError):
    code = "unverified"

    def __init__(self, flaw: Flaw) -> None:
        super().__init__(f"nothing was written ({flaw}): {_FLAWS[flaw]}; share pages that `x` shows instead")
        self.flaw = flaw


class Scrubbed(NamedTuple):
    files: list[Path]  # the main file first
    masked: int  # places
    stubbed: int  # pages
    thinking_dropped: int  # signed blocks
    people: int  # names and addresses that were replaced
    left: list[Leftover]


@dataclass(frozen=True)
class Clean:
    """A scrubbed draft that passed verification."""

    draft: Draft
    image: RawImage
    masked: int
    stubbed: int
    thinking_dropped: int


def scrub(image: RawImage, output: Path, *, force: bool = False, keep_names: bool = False) -> Scrubbed:
    """Write the scrubbed copy, with its side files beside it. Raises UnverifiedError if it is not clean."""
    people = None if keep_names else People(image.table.cwd, image.table.project, image.table.origin)
    with drafted(image, output, force=force) as original:
        clean = cleaned(image, original, people)
        return Scrubbed(
            left=leftovers(_texts(clean.image)),
            files=clean.draft.publish(output),
            masked=clean.masked,
            stubbed=clean.stubbed,
            thinking_dropped=clean.thinking_dropped,
            people=people.count if people else 0,
        )


def cleaned(image: RawImage, original: Draft, people: People | None = None) -> Clean:
    scrubber = _Scrubber(image, people)
    for leaves, _ in survey(image, original, scrubber.secrets):
        if people:
            people.learn(b"\n".join(leaf.text for leaf in leaves))
    has_work = people or scrubber.secrets or scrubber.bodies
    draft = original.changed(scrubber.clean_record) if has_work else original.copied(original.lines)
    try:
        copy = draft.ingested(image.gate)
    except NotASessionError:
        raise UnverifiedError("unreadable") from None
    if flaw := scrubber.flaw_in(draft, copy):
        raise UnverifiedError(flaw)
    return Clean(
        draft=draft,
        image=copy,
        masked=scrubber.masks,
        stubbed=len(scrubber.bodies),
        thinking_dropped=scrubber.thinking_dropped,
    )


def _texts(copy: RawImage) -> Iterator[tuple[int, bytes]]:
    for page in copy.pages:
        yield page.number, copy.swap.get(page.digest)
        if page.kind == "result":
            yield page.number, encode(text_of_facts(copy.unscreened_facts(page)))


def _needs_stub(page: Page, seal: Seal) -> bool:
    """Masking is not enough when all of a page is suspect, or when today's gate cannot say where the fault is."""
    from_outside = page.kind in ("result", "note") and seal.origin == page.number and seal.reason != "credential"
    return from_outside or seal.stale or seal.is_decided


class _Scrubber:
    def __init__(self, image: RawImage, people: People | None) -> None:
        self._image = image
        self._people = people
        self.secrets = Secrets(image)
        self.masks = 0
        self.thinking_dropped = 0
        pages = [
            image.pages[number]
            for number, seals in image.withheld.items()
            if any(_needs_stub(image.pages[number], seal) for seal in seals)
        ]
        self.bodies = {page.number: image.unscreened(page)[0] for page in pages}
        self._finder = PageFinder(image.pages, {page.number: self._with_files(page) for page in pages})
        self._untied = [page for page in pages if page.kind != "result" and page.size >= _SHORTEST_PART]
        self._by_text = {self.bodies[page.number]: page for page in pages if page.size >= _SHORTEST_PART}
        decided = (page for page in pages if image.withheld[page.number][0].is_decided)
        self._by_picture = {digest: page for page in decided for digest in page.pictures}

    def clean_record(self, record: RecordTree) -> bytes:
        clean = changed(record, partial(self._clean, self.secrets.guesses_in(record.leaves)))
        clean, dropped = without_changed_thinking(record, clean)
        self.thinking_dropped += dropped
        return clean

    def _clean(self, guesses: frozenset[bytes], leaf: Node) -> bytes:
        if is_opaque(leaf):
            shown_on = self._by_picture.get(sha256(picture_in(leaf) or b"").digest())
            return self._stub(shown_on) if shown_on else leaf.text
        inner = inside(leaf)
        may_be_page = bool(self.bodies) and is_content(leaf)
        page = self._page_of(leaf) if may_be_page else None
        if page and not (inner and page.kind == "call"):  # arguments that came as JSON must stay JSON
            return self._stub(page)
        text = changed(inner, partial(self._clean, guesses)) if inner else leaf.text
        if may_be_page:
            for piece in self._untied:  # one string may hold a reminder and a prompt
                text = text.replace(self.bodies[piece.number], self._stub(piece))
        masked = self.secrets.masked(leaf, text, guesses) if self.secrets else text
        self.masks += max(1, masked.count(MASK.encode()) - text.count(MASK.encode())) if masked != text else 0
        # One word of a record's frame, such as its type, names nobody, even if somebody has that name.
        return self._people.replaced(masked) if self._people and (is_content(leaf) or not masked.isalpha()) else masked

    def flaw_in(self, draft: Draft, copy: RawImage) -> Flaw | None:
        if _exchanges(copy) != _exchanges(self._image):
            return "structure"
        for number in copy.sealed:
            body, findings = copy.standing(copy.pages[number])
            findings += self.secrets.known_in(body)
            if not all(self.secrets.is_waived(body, found) for found in findings):
                return "still_sealed"
        gone = {(page.kind, page.call_id, page.digest) for page in self._image.pages if self.bodies.get(page.number)}
        if any((page.kind, page.call_id, page.digest) in gone for page in copy.pages):
            return "still_withheld"
        raw = chain(map(encode, draft.names), *map(draft.lines, draft.names))
        return "value_left" if self.secrets.occur_in(raw) else None

    def _page_of(self, leaf: Node) -> Page | None:
        if page := self._finder.page_of(leaf) or self._by_text.get(leaf.text):
            return page
        if len(leaf.text) < _SHORTEST_PART:
            return None
        # One block of several, or one field of an attachment.
        lines = b"\n" + leaf.text + b"\n"
        return next((page for page in self._untied if lines in b"\n" + self.bodies[page.number] + b"\n"), None)

    def _with_files(self, page: Page) -> bytes:
        recorded = (encode(fact.text) for fact in self._image.unscreened_facts(page))
        return b"\n".join([self.bodies[page.number], *recorded])

    def _stub(self, page: Page) -> bytes:
        return stubs.withheld(page.size, (seal.reason for seal in self._image.withheld[page.number]))


def _exchanges(image: RawImage) -> list[tuple[str, bool]]:
    return [(page.kind, page.partner is None) for page in image.pages if page.kind in ("call", "result")]
