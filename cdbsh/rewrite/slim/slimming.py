"""A scrubbed copy of a session whose old results are shortened too, down to a budget if there is one."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from cdbsh.core.pages import HEAVY_BYTES, Page, tokens
from cdbsh.core.protocols import CutsTurns
from cdbsh.image.pager import Pager
from cdbsh.image.raw import RawImage
from cdbsh.image.records.leaves import is_attachment, is_content, is_opaque
from cdbsh.image.records.nodes import Node
from cdbsh.image.records.splice import Edit, changed, spliced
from cdbsh.image.records.trees import inside
from cdbsh.rewrite import stubs, vault
from cdbsh.rewrite.drafts import drafted
from cdbsh.rewrite.excerpts import excerpt, objections
from cdbsh.rewrite.page_finder import PageFinder
from cdbsh.rewrite.scrub.scrubber import Scrubber
from cdbsh.rewrite.scrub.verifying import verified
from cdbsh.rewrite.slim import middle_turns
from cdbsh.rewrite.slim.stages import Refusal, RefusalError, Stage, differing, gap, is_counted
from cdbsh.text.encoding import encode
from cdbsh.text.wording import counted

RECENT_RESULTS = 4
GLIMPSE_BYTES = 160  # what a budget leaves of a result
MARKER_BYTES = 160  # at most
LONGEST_FRAME = 256  # characters of an id or a folder
MOST_FETCHED_BYTES = 4 << 20  # no model could take more back


class Slimmed(NamedTuple):
    files: list[Path]  # the main file first
    masked: int  # places
    stubbed: int  # pages
    thinking_dropped: int  # signed blocks
    shortened: int  # results
    removed: int  # records, which one stub replaces
    tokens_before: int  # in the main thread, once it was scrubbed
    tokens_after: int
    refusal: Refusal | None  # why nothing was shortened
    prefix_changed: bool  # something before a request's last cache mark is different


def slim(image: RawImage, output: Path, budget: int | None = None, *, force: bool = False) -> Slimmed:
    """Write the slimmed copy. On any doubt about the shortening, it is the scrubbed copy, and `refusal` says why."""
    with drafted(image, output, force=force) as original:
        scrubber = Scrubber(image)
        clean = scrubber.scrubbed(original)
        start, refusal = Stage(clean, verified(clean, image, scrubber)), None
        try:
            stage = _shortened(start, _allowances(start, budget))
            if budget is not None and stage.tokens > budget and isinstance(original.reader, CutsTurns):
                stage = _without_middle(stage, budget, original.reader)
        except RefusalError as refused:
            stage, refusal = start, refused.reason
        for text in stage.paged_out:
            vault.keep(text, durable=False)  # the image has it too, and there may be thousands
        return Slimmed(
            files=stage.draft.publish(output),
            masked=scrubber.masked,
            stubbed=len(scrubber.withheld.pages),
            thinking_dropped=scrubber.thinking_dropped,
            shortened=stage.shortened,
            removed=stage.removed,
            tokens_before=start.tokens,
            tokens_after=stage.tokens,
            refusal=refusal,
            prefix_changed=Stage(original, image).cached() != stage.cached(),
        )


def _recent(pages: Sequence[Page]) -> list[int]:
    return [page.number for page in pages if page.kind == "result"][-RECENT_RESULTS:]


def _allowances(start: Stage, budget: int | None) -> dict[int, int]:
    """How many bytes to keep of each result that is to be shortened."""
    image = start.image
    links = (value.node.member(key) for value in start.protected() for key in (b"tool_use_id", b"tool_call_id"))
    cached = {link.text for link in links if link}
    spared = {*_recent(image.pages), *_recent(start.main_thread), *image.sealed}  # the vault honours no waiver
    # A refusal may hold what the person typed.
    results = (page for page in image.pages if page.kind == "result" and page.flag != "rejected")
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


def _shortened(start: Stage, allowances: dict[int, int]) -> Stage:
    if not allowances:
        return start
    image, pager = start.image, Pager(start.image)
    bodies = {number: pager.read(image.pages[number]) for number in allowances}
    finder = PageFinder(image.pages, bodies)
    paged_out: set[bytes] = set()

    def shorten(leaf: Node) -> bytes:
        is_text = len(leaf.text) > MARKER_BYTES and leaf.form == "string" and is_content(leaf)
        page = finder.page_of(leaf) if is_text else None
        # A string may hold whole messages as JSON, with the result among them.
        inner = inside(leaf) if is_text and (page is None or leaf.text != bodies[page.number]) else None
        if inner and (page is None or any(one.text == bodies[page.number] for one in inner.leaves)):
            return changed(inner, shorten)
        if page is None or is_opaque(leaf) or is_attachment(leaf):
            return leaf.text
        if any(encode(fact.text) == leaf.text for fact in image.unscreened_facts(page)):  # a pre-image is no duplicate
            return leaf.text
        share = allowances[page.number] * min(len(leaf.text), page.size) // page.size  # it may be one of many blocks
        if len(leaf.text) <= share + MARKER_BYTES:
            return leaf.text
        paged_out.add(bodies[page.number])
        return excerpt(leaf.text, share, page.digest.hex(), image.gate)

    stage = start.followed_by(start.draft.changed(lambda record: changed(record, shorten)))
    shortened = differing(image.pages, stage.image.pages, allowances)
    return replace(stage, shortened=len(shortened), paged_out=list(paged_out))


def _without_middle(start: Stage, budget: int, reader: CutsTurns) -> Stage:
    draft, image, pages = start.draft, start.image, start.main_thread
    main = draft.names[0]
    pinned = {*_recent(pages), *image.sealed}
    in_force = {page.kind: page for page in pages if page.kind in ("prompt", "summary")}.values()
    run = middle_turns.choose(
        middle_turns.messages(draft.lines(main), pages),
        pinned,
        fixed=(value.offset + value.node.start for value in start.protected()),
        frees=lambda page: page.tokens if is_counted(page) and page not in in_force else 0,
        wanted=start.tokens - budget + tokens(2 * MARKER_BYTES),
    )
    if not run:
        return start
    data = b"".join(draft.lines(main))
    gone = [json.loads(data[one.start : one.end], strict=False, object_pairs_hook=_without_texts) for one in run]
    removed = data[run[0].start : run[-1].end] if run[-1].end - run[0].start <= MOST_FETCHED_BYTES else b""
    # The agent's own words may be refused when they come back as a result.
    fetchable = bool(removed) and not objections(removed, image.gate)
    marker = stubs.left_out(counted(len(run), "record"), vault.address_of(removed) if fetchable else None).decode()

    def with_stub(text: str) -> Stage:
        stand_in = json.dumps(reader.stand_in(gone, text)).encode()
        content = spliced(data, [Edit(run[0].start, run[-1].end, stand_in)])
        return start.followed_by(draft.copied(lambda name: [content] if name == main else draft.lines(name)))

    stage = with_stub(marker)
    if carried := [page for page in gap(pages, stage.main_thread, pinned) if page in in_force]:
        quotes = (f"[cdbsh: the last {page.kind} was among them]\n{Pager(image).text(page)}" for page in carried)
        stage = with_stub("\n\n".join([marker, *quotes]))
        gap(pages, stage.main_thread, pinned)
    if stage.tokens >= start.tokens:
        return start
    return replace(stage, removed=len(run), paged_out=[*start.paged_out, removed] if fetchable else start.paged_out)


def _without_texts(members: list[tuple[str, Any]]) -> dict[str, Any]:
    """A stand-in needs only the ids and the frames of the records that it replaces."""
    return {key: value for key, value in members if not (isinstance(value, str) and len(value) > LONGEST_FRAME)}
