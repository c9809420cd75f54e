"""A copy of a session that is safe to share: credentials masked, and injected or withdrawn pages stubbed."""

from dataclasses import dataclass
from hashlib import sha256
from itertools import chain
from pathlib import Path
from typing import Literal, NamedTuple

from cdbsh.core.errors import CdbshError, NotASessionError
from cdbsh.core.pages import Page
from cdbsh.core.verdict import MASK, Seal
from cdbsh.image.raw import RawImage
from cdbsh.rewrite import stubs
from cdbsh.rewrite.drafts import Draft, drafted
from cdbsh.rewrite.json.leaves import is_content, is_opaque, picture_in
from cdbsh.rewrite.json.nodes import Node
from cdbsh.rewrite.json.splice import changed, inner_leaves
from cdbsh.rewrite.page_finder import PageFinder
from cdbsh.rewrite.scrub.secrets import Secrets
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


@dataclass(frozen=True)
class Clean:
    """A scrubbed draft that passed verification."""

    draft: Draft
    image: RawImage
    masked: int
    stubbed: int


def scrub(image: RawImage, output: Path, *, force: bool = False) -> Scrubbed:
    """Write the scrubbed copy, with its side files beside it. Raises UnverifiedError if it is not clean."""
    with drafted(image, output, force=force) as original:
        clean = cleaned(image, original)
        return Scrubbed(clean.draft.publish(output), clean.masked, clean.stubbed)


def cleaned(image: RawImage, original: Draft) -> Clean:
    scrubber = _Scrubber(image)
    for name in original.names:
        for _, leaves in original.parts(name):
            scrubber.secrets.survey(leaves)
    has_work = scrubber.secrets or scrubber.bodies
    draft = original.changed(scrubber.clean) if has_work else original.copied(original.lines)
    try:
        copy = draft.ingested(image.gate)
    except NotASessionError:
        raise UnverifiedError("unreadable") from None
    if flaw := scrubber.flaw_in(draft, copy):
        raise UnverifiedError(flaw)
    return Clean(draft=draft, image=copy, masked=scrubber.masks, stubbed=len(scrubber.bodies))


def _needs_stub(page: Page, seal: Seal) -> bool:
    """Masking is not enough when all of a page is suspect, or when today's gate cannot say where the fault is."""
    from_outside = page.kind in ("result", "note") and seal.origin == page.number and seal.reason != "credential"
    return from_outside or seal.stale or seal.is_decided


class _Scrubber:
    def __init__(self, image: RawImage) -> None:
        self._image = image
        self.secrets = Secrets(image)
        self.masks = 0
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

    def clean(self, leaf: Node) -> bytes:
        if is_opaque(leaf):
            shown_on = self._by_picture.get(sha256(picture_in(leaf) or b"").digest())
            return self._stub(shown_on) if shown_on else leaf.text
        inner = inner_leaves(leaf)
        may_be_page = bool(self.bodies) and is_content(leaf)
        page = self._page_of(leaf) if may_be_page else None
        if page and not (inner and page.kind == "call"):  # arguments that came as JSON must stay JSON
            return self._stub(page)
        text = changed(leaf.text, inner, self.clean) if inner else leaf.text
        if may_be_page:
            for piece in self._untied:  # one string may hold a reminder and a prompt
                text = text.replace(self.bodies[piece.number], self._stub(piece))
        masked = self.secrets.masked(leaf, text)
        self.masks += max(1, masked.count(MASK.encode()) - text.count(MASK.encode())) if masked != text else 0
        return masked

    def flaw_in(self, draft: Draft, copy: RawImage) -> Flaw | None:
        if _exchanges(copy) != _exchanges(self._image):
            return "structure"
        for number in copy.sealed:
            body, findings = copy.unscreened(copy.pages[number])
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
