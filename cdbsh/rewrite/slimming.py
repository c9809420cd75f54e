"""A scrubbed copy of a session whose old results are shortened too, down to a budget if there is one."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from cdbsh.core.pages import HEAVY_BYTES, Page, tokens
from cdbsh.core.text import counted, encode
from cdbsh.image.pager import Image
from cdbsh.rewrite import middle, stubs, vault
from cdbsh.rewrite.admission import excerpt, objections
from cdbsh.rewrite.copies import Copies
from cdbsh.rewrite.drafts import drafted
from cdbsh.rewrite.leaves import is_attachment, is_content, is_opaque
from cdbsh.rewrite.nodes import Node
from cdbsh.rewrite.scrubbing import cleaned
from cdbsh.rewrite.splice import Edit, spliced
from cdbsh.rewrite.stand_ins import STAND_INS
from cdbsh.rewrite.versions import Doubt, DoubtError, Version, differing, gap, is_counted

RECENT_RESULTS = 4
GLIMPSE_BYTES = 160  # what a budget leaves of a result
MARKER_BYTES = 160  # at most


class Slimmed(NamedTuple):
    files: list[Path]  # the main file first
    masked: int  # places
    stubbed: int  # pages
    shortened: int  # results
    removed: int  # records, which one stub replaces
    tokens_before: int  # in the main thread, once it was scrubbed
    tokens_after: int
    refusal: Doubt | None  # why nothing was shortened
    prefix_changed: bool  # scrubbing had to alter what a request's cache marks protect


def slim(image: Image, output: Path, budget: int | None = None, *, force: bool = False) -> Slimmed:
    """Write the slimmed copy. On any doubt about the shortening, it is the scrubbed copy, and `refusal` says why."""
    with drafted(image, output, force=force) as original:
        clean = cleaned(image, original)
        start, refusal = Version(clean.draft, clean.image), None
        try:
            version = _shortened(start, _allowances(start, budget))
            if budget is not None and version.tokens > budget and image.table.agent in STAND_INS:
                version = _without_middle(version, budget)
        except DoubtError as doubt:
            version, refusal = start, doubt.reason
        for text in version.paged_out:
            vault.keep(text)
        return Slimmed(
            *(version.draft.publish(output), clean.masked, clean.stubbed, version.shortened, version.removed),
            *(start.tokens, version.tokens, refusal, Version(original, image).prefix() != start.prefix()),
        )


def _recent(pages: Sequence[Page]) -> list[int]:
    return [page.number for page in pages if page.kind == "result"][-RECENT_RESULTS:]


def _allowances(start: Version, budget: int | None) -> dict[int, int]:
    """How many bytes to keep of each result that is to be shortened."""
    image = start.image
    links = (value.node.member(key) for value in start.protected() for key in (b"tool_use_id", b"tool_call_id"))
    cached = {link.text for link in links if link}
    spared = {*_recent(image.pages), *_recent(start.main_thread), *image.withheld}  # the vault honours no waiver
    results = (page for page in image.pages if page.kind == "result")
    old = [page for page in results if page.number not in spared and encode(page.call_id) not in cached]
    allowances = {page.number: stubs.EXCERPT_BYTES for page in old if page.size > HEAVY_BYTES}
    if budget is None:
        return allowances

    def cost(page: Page) -> int:
        return tokens(allowances[page.number] + MARKER_BYTES) if page.number in allowances else page.tokens

    excess = sum(map(cost, filter(is_counted, image.pages))) - budget
    for page in filter(is_counted, old):
        if excess > 0 and (saved := cost(page) - tokens(GLIMPSE_BYTES + MARKER_BYTES)) > 0:
            allowances[page.number] = GLIMPSE_BYTES
            excess -= saved
    return allowances


def _shortened(start: Version, allowances: dict[int, int]) -> Version:
    if not allowances:
        return start
    image = start.image
    bodies = {number: image.read(image.pages[number]) for number in allowances}
    copies = Copies(image.pages, bodies)
    paged_out: set[bytes] = set()

    def shorten(leaf: Node) -> bytes:
        is_text = len(leaf.text) > MARKER_BYTES and leaf.form == "string" and is_content(leaf)
        page = copies.page_of(leaf) if is_text else None
        if page is None or is_opaque(leaf) or is_attachment(leaf):
            return leaf.text
        if any(encode(fact.text) == leaf.text for fact in image.unscreened_facts(page)):  # a pre-image is no duplicate
            return leaf.text
        share = allowances[page.number] * min(len(leaf.text), page.size) // page.size  # it may be one of many blocks
        if len(leaf.text) <= share + MARKER_BYTES:
            return leaf.text
        paged_out.add(bodies[page.number])
        return excerpt(leaf.text, share, page.digest.hex(), image.gate)

    version = start.followed_by(start.draft.changed(shorten))
    shortened = differing(image.pages, version.image.pages, allowances)
    return version._replace(shortened=len(shortened), paged_out=list(paged_out))


def _without_middle(start: Version, budget: int) -> Version:
    draft, image, pages = start.draft, start.image, start.main_thread
    main = draft.names[0]
    pinned = {*_recent(pages), *image.withheld}
    in_force = {page.kind: page for page in pages if page.kind in ("prompt", "summary")}.values()
    run = middle.choose(
        middle.messages(draft.lines(main), pages),
        pinned,
        fixed=(value.offset + value.node.start for value in start.protected()),
        frees=lambda page: page.tokens if is_counted(page) and page not in in_force else 0,
        wanted=start.tokens - budget + tokens(2 * MARKER_BYTES),
    )
    if not run:
        return start
    data = b"".join(draft.lines(main))
    gone = [json.loads(data[message.start : message.end], strict=False) for message in run]
    removed = data[run[0].start : run[-1].end]
    # The agent's own words may be refused when they come back as a result.
    fetchable = not objections(removed, image.gate)
    marker = stubs.left_out(counted(len(run), "record"), vault.address_of(removed) if fetchable else None).decode()

    def with_stub(text: str) -> Version:
        stand_in = json.dumps(STAND_INS[image.table.agent](gone, text)).encode()
        content = spliced(data, [Edit(run[0].start, run[-1].end, stand_in)])
        return start.followed_by(draft.copied(lambda name: [content] if name == main else draft.lines(name)))

    version = with_stub(marker)
    if carried := [page for page in gap(pages, version.main_thread, pinned) if page in in_force]:
        quotes = (f"[cdbsh: the last {page.kind} was among them]\n{image.text(page)}" for page in carried)
        version = with_stub("\n\n".join([marker, *quotes]))
        gap(pages, version.main_thread, pinned)
    if version.tokens >= start.tokens:
        return start
    return version._replace(removed=len(run), paged_out=[*start.paged_out, *[removed] * fetchable])
