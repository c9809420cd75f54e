"""The pages that a copy holds only as stubs, and which strings of a transcript are copies of them."""

from hashlib import sha256

from cdbsh.core.pages import Page
from cdbsh.core.verdict import Seal
from cdbsh.image.raw import RawImage
from cdbsh.image.records.leaves import picture_in
from cdbsh.image.records.nodes import Node
from cdbsh.rewrite import stubs
from cdbsh.rewrite.page_finder import PageFinder
from cdbsh.text.encoding import encode

_SHORTEST_PART = 16  # a shorter text may be part of a page by chance


class WithheldPages:
    def __init__(self, image: RawImage) -> None:
        self._image = image
        self.pages = [
            image.pages[number]
            for number, seals in image.withheld.items()
            if any(_needs_stub(image.pages[number], seal) for seal in seals)
        ]
        self._bodies = {page.number: image.swap.get(page.digest) for page in self.pages}
        self._finder = PageFinder(image.pages, {page.number: self._with_files(page) for page in self.pages})
        telling = [page for page in self.pages if page.size >= _SHORTEST_PART]
        self._untied = [page for page in telling if page.kind != "result"]  # no call's id leads to these
        self._by_text = {self._bodies[page.number]: page for page in telling}
        decided = (page for page in self.pages if image.withheld[page.number][0].is_decided)
        self._by_picture = {digest: page for page in decided for digest in page.pictures}

    def stub(self, page: Page) -> bytes:
        return stubs.withheld(page.size, (seal.reason for seal in self._image.withheld[page.number]))

    def page_of(self, leaf: Node) -> Page | None:
        if page := self._finder.page_of(leaf) or self._by_text.get(leaf.text):
            return page
        if len(leaf.text) < _SHORTEST_PART:
            return None
        # One block of several, or one field of an attachment.
        lines = b"\n" + leaf.text + b"\n"
        return next((page for page in self._untied if lines in b"\n" + self._bodies[page.number] + b"\n"), None)

    def page_of_picture(self, leaf: Node) -> Page | None:
        return self._by_picture.get(sha256(picture_in(leaf) or b"").digest()) if self._by_picture else None

    def stubbed_within(self, text: bytes) -> bytes:
        """One string may hold a reminder and a prompt."""
        for page in self._untied:
            text = text.replace(self._bodies[page.number], self.stub(page))
        return text

    def any_in(self, copy: RawImage) -> bool:
        gone = {(page.kind, page.call_id, page.digest) for page in self.pages if self._bodies[page.number]}
        return any((page.kind, page.call_id, page.digest) in gone for page in copy.pages)

    def _with_files(self, page: Page) -> bytes:
        recorded = (encode(fact.text) for fact in self._image.unscreened_facts(page))
        return b"\n".join([self._bodies[page.number], *recorded])


def _needs_stub(page: Page, seal: Seal) -> bool:
    """Masking is not enough when all of a page is suspect, or when today's gate cannot say where the fault is."""
    from_outside = page.kind in ("result", "note") and seal.origin == page.number and seal.reason != "credential"
    return from_outside or seal.stale or seal.is_decided
