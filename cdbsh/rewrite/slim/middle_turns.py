"""Replacing one run of whole turns with a stub, when shorter results do not meet a budget."""

import json
from dataclasses import replace
from typing import Any

from cdbsh.core.pages import tokens
from cdbsh.core.protocols import CutsTurns
from cdbsh.image.pager import Pager
from cdbsh.rewrite import stubs, vault
from cdbsh.rewrite.excerpts import objections
from cdbsh.rewrite.slim import choosing
from cdbsh.rewrite.slim.stages import Stage, gap, is_counted, recent_results
from cdbsh.text.wording import counted

LONGEST_FRAME = 256  # characters of an id or a folder
MOST_FETCHED_BYTES = 4 << 20  # no model could take more back


def without_middle(start: Stage, budget: int, reader: CutsTurns) -> Stage:
    draft, image, pages = start.draft, start.image, start.main_thread
    main = draft.names[0]
    pinned = {*recent_results(pages), *image.sealed}
    in_force = {page.kind: page for page in pages if page.kind in ("prompt", "summary")}.values()
    run = choosing.choose(
        choosing.messages(draft.lines(main), pages),
        pinned,
        fixed=(value.start for value in start.protected()),
        frees=lambda page: page.tokens if is_counted(page) and page not in in_force else 0,
        wanted=start.tokens - budget + tokens(2 * stubs.MARKER_BYTES),
    )
    if not run:
        return start
    data, first, end = b"".join(draft.lines(main)), run[0].start, run[-1].end
    gone = [json.loads(data[one.start : one.end], strict=False, object_pairs_hook=_without_texts) for one in run]
    # The agent's own words may be refused when they come back as a result.
    can_be_fetched = end - first <= MOST_FETCHED_BYTES and not objections(data[first:end], image.gate)
    address = vault.address_of(data[first:end]) if can_be_fetched else None
    marker = stubs.left_out(counted(len(run), "record"), address).decode()

    def with_stub(text: str) -> Stage:
        content = [data[:first], json.dumps(reader.stand_in(gone, text)).encode(), data[end:]]
        return start.followed_by(draft.copied(lambda name: content if name == main else draft.lines(name)))

    stage = with_stub(marker)
    if carried := [page for page in gap(pages, stage.main_thread, pinned) if page in in_force]:
        quotes = (f"[cdbsh: the last {page.kind} was among them]\n{Pager(image).text(page)}" for page in carried)
        stage = with_stub("\n\n".join([marker, *quotes]))
        gap(pages, stage.main_thread, pinned)
    if stage.tokens >= start.tokens:
        return start
    paged_out = [*start.paged_out, data[first:end]] if can_be_fetched else start.paged_out
    return replace(stage, removed=len(run), paged_out=paged_out)


def _without_texts(members: list[tuple[str, Any]]) -> dict[str, Any]:
    """A stand-in needs only the ids and the frames of the records that it replaces."""
    return {key: value for key, value in members if not (isinstance(value, str) and len(value) > LONGEST_FRAME)}
