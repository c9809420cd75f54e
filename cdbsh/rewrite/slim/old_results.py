"""Cutting a session's old results, and their duplicates, down to their two ends."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from cdbsh.core.pages import HEAVY_BYTES, Page, tokens
from cdbsh.image.pager import Pager
from cdbsh.image.raw import RawImage
from cdbsh.image.records.leaves import is_attachment, is_content, is_opaque
from cdbsh.image.records.nodes import Node
from cdbsh.image.records.splice import changed
from cdbsh.image.records.trees import inside
from cdbsh.rewrite.excerpts import excerpt
from cdbsh.rewrite.page_finder import PageFinder
from cdbsh.rewrite.slim.stages import Stage, differing, is_counted, recent_results
from cdbsh.rewrite.stubs import EXCERPT_BYTES, MARKER_BYTES
from cdbsh.text.encoding import encode

GLIMPSE_BYTES = 160  # what a budget leaves of a result


def shortened(start: Stage, budget: int | None) -> Stage:
    allowances = _allowances(start, budget)
    if not allowances:
        return start
    shortener = _Shortener(start.image, allowances)
    stage = start.followed_by(start.draft.changed(partial(changed, change=shortener.shorten)))
    pages = differing(start.image.pages, stage.image.pages, allowances)
    return replace(stage, shortened=len(pages), paged_out=list(shortener.paged_out))


def _allowances(start: Stage, budget: int | None) -> dict[int, int]:
    """How many bytes to keep of each result that is to be shortened."""
    old = _old_results(start)
    allowances = {page.number: EXCERPT_BYTES for page in old if page.size > HEAVY_BYTES}
    if budget is None:
        return allowances

    def cost(page: Page) -> int:
        return tokens(allowances[page.number] + MARKER_BYTES) if page.number in allowances else page.tokens

    excess = sum(map(cost, filter(is_counted, start.image.pages))) - budget
    for page in filter(is_counted, old):
        saved = cost(page) - tokens(GLIMPSE_BYTES + MARKER_BYTES)
        if excess > 0 and saved > 0:
            allowances[page.number] = GLIMPSE_BYTES
            excess -= saved
    return allowances


def _old_results(start: Stage) -> list[Page]:
    image = start.image
    links = (value.node.member(key) for value in start.protected() for key in (b"tool_use_id", b"tool_call_id"))
    cached_calls = {link.text for link in links if link}
    # The vault honours no waiver, so a sealed page could not be fetched.
    spared = {*recent_results(image.pages), *recent_results(start.main_thread), *image.sealed}
    return [
        page
        for page in image.pages
        if page.kind == "result"
        and page.flag != "rejected"  # that may hold what the person typed
        and page.number not in spared
        and encode(page.call_id) not in cached_calls
    ]


class _Shortener:
    def __init__(self, image: RawImage, allowances: Mapping[int, int]) -> None:
        self._image, self._allowances = image, allowances
        pager = Pager(image)
        self._bodies = {number: pager.read(image.pages[number]) for number in allowances}
        self._finder = PageFinder(image.pages, self._bodies)
        self.paged_out: set[bytes] = set()

    def shorten(self, leaf: Node) -> bytes:
        if len(leaf.text) <= MARKER_BYTES or leaf.form != "string" or not is_content(leaf):
            return leaf.text
        page = self._finder.page_of(leaf)
        body = self._bodies[page.number] if page else None
        # A string may hold whole messages as JSON, with the result among them.
        inner = inside(leaf) if leaf.text != body else None
        if inner and (page is None or any(one.text == body for one in inner.leaves)):
            return changed(inner, self.shorten)
        return self._excerpt(leaf, page) if page and self._may_be_cut(leaf, page) else leaf.text

    def _may_be_cut(self, leaf: Node, page: Page) -> bool:
        """A file's earlier state is no duplicate, however much it resembles the result."""
        is_recorded_file = any(encode(fact.text) == leaf.text for fact in self._image.unscreened_facts(page))
        return not (is_recorded_file or is_opaque(leaf) or is_attachment(leaf))

    def _excerpt(self, leaf: Node, page: Page) -> bytes:
        """The leaf may be one of the result's many blocks, and gets its share."""
        share = self._allowances[page.number] * min(len(leaf.text), page.size) // page.size
        if len(leaf.text) <= share + MARKER_BYTES:
            return leaf.text
        self.paged_out.add(self._bodies[page.number])
        return excerpt(leaf.text, share, page.digest.hex(), self._image.gate)
