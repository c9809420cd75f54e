"""A scrubbed copy of a session whose old results are shortened too, down to a budget if there is one."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from cdbsh.core.errors import NotASessionError
from cdbsh.core.pages import HEAVY_BYTES, MAIN, TOKEN_BYTES, Page
from cdbsh.core.text import counted, encode
from cdbsh.image.pager import Image
from cdbsh.rewrite import history, middle, stubs, vault
from cdbsh.rewrite.admission import objections
from cdbsh.rewrite.copies import Copies, is_content
from cdbsh.rewrite.drafts import Draft, drafted
from cdbsh.rewrite.nodes import Node
from cdbsh.rewrite.scrubbing import cleaned
from cdbsh.rewrite.secrets import is_opaque
from cdbsh.rewrite.splice import Edit, spliced

RECENT_RESULTS = 4
GLIMPSE_BYTES = 160  # what a budget leaves of a result
MARKER_BYTES = 160  # at most

Doubt = Literal["unreadable", "structure", "prefix", "sealed"]


class DoubtError(Exception):
    def __init__(self, reason: Doubt) -> None:
        self.reason = reason


class Slimmed(NamedTuple):
    files: list[Path]  # the main file first
    masked: int  # places
    stubbed: int  # pages
    shortened: int  # results
    removed: int  # messages or records, which one stub replaces
    tokens_before: int  # in the main thread, once it was scrubbed
    tokens_after: int
    refusal: Doubt | None  # why nothing was shortened
    prefix_changed: bool  # scrubbing had to alter what a request's cache marks protect


class _Version(NamedTuple):
    draft: Draft
    image: Image
    shortened: int = 0
    removed: int = 0
    paged_out: Sequence[bytes] = ()

    @property
    def tokens(self) -> int:
        return sum(page.tokens for page in self.image.pages if _counts(page))


def slim(image: Image, output: Path, budget: int | None = None, *, force: bool = False) -> Slimmed:
    """Write the slimmed copy. On any doubt about the shortening, it is the scrubbed copy, and `refusal` says why."""
    with drafted(image, output, force=force) as original:
        clean = cleaned(image, original)
        start = version = _Version(clean.draft, clean.image)
        refusal = None
        try:
            version = _shortened(start, budget)
            if budget is not None and version.tokens > budget:
                version = _without_middle(version, budget)
        except DoubtError as doubt:
            version, refusal = start, doubt.reason
        for text in version.paged_out:
            vault.keep(text)
        return Slimmed(
            *(version.draft.publish(output), clean.masked, clean.stubbed, version.shortened, version.removed),
            *(start.tokens, version.tokens, refusal, _prefix(_Version(original, image)) != _prefix(start)),
        )


def _counts(page: Page) -> bool:
    return page.thread == MAIN and not page.unseen


def _protected(version: _Version) -> list[history.Value]:
    is_request = version.image.table.agent in ("anthropic", "openai-chat")
    return history.protected(version.draft.lines(version.draft.names[0])) if is_request else []


def _prefix(version: _Version) -> list[bytes]:
    return [value.data for value in _protected(version)]


def _recent(pages: Sequence[Page]) -> set[int]:
    """The last results of the session, and of its main thread if a subagent had the last word."""
    results = [page for page in pages if page.kind == "result"]
    own = [page for page in results if page.thread == MAIN]
    return {page.number for page in (*results[-RECENT_RESULTS:], *own[-RECENT_RESULTS:])}


def _allowances(start: _Version, budget: int | None) -> dict[int, int]:
    """How many bytes to keep of each result that is to be shortened."""
    image = start.image
    links = (value.node.member(b"tool_use_id") or value.node.member(b"tool_call_id") for value in _protected(start))
    cached = {link.text for link in links if link}
    spared = _recent(image.pages) | image.withheld.keys()  # a waived page could not be fetched back
    results = (page for page in image.pages if page.kind == "result")
    old = [page for page in results if page.number not in spared and encode(page.call_id) not in cached]
    allowances = {page.number: stubs.EXCERPT_BYTES for page in old if page.size > HEAVY_BYTES}
    if budget is None:
        return allowances

    def size(page: Page) -> int:
        return allowances[page.number] + MARKER_BYTES if page.number in allowances else page.size

    excess = sum(size(page) + TOKEN_BYTES - 1 for page in image.pages if _counts(page)) - budget * TOKEN_BYTES
    for page in filter(_counts, old):
        if excess > 0 and (saved := size(page) - GLIMPSE_BYTES - MARKER_BYTES) > 0:
            allowances[page.number] = GLIMPSE_BYTES
            excess -= saved
    return allowances


def _shortened(start: _Version, budget: int | None) -> _Version:
    image, allowances = start.image, _allowances(start, budget)
    if not allowances:
        return start
    bodies = {number: image.read(image.pages[number]) for number in allowances}
    copies = Copies(image.pages, bodies)
    pre_images = {hash(encode(fact.text)) for number in bodies for fact in image.unscreened_facts(image.pages[number])}
    cut: set[int] = set()

    def shorten(leaf: Node) -> bytes:
        is_text = len(leaf.text) > 2 * MARKER_BYTES and leaf.form == "string" and is_content(leaf)
        page = copies.page_of(leaf) if is_text else None
        if page is None or is_opaque(leaf) or hash(leaf.text) in pre_images:
            return leaf.text
        share = allowances[page.number] * min(len(leaf.text), page.size) // page.size  # it may be one of many blocks
        if len(leaf.text) <= share + MARKER_BYTES:
            return leaf.text
        cut.add(page.number)
        return stubs.excerpt(leaf.text, share, page.digest.hex(), image.gate)

    version = _read_again(start, start.draft.changed(shorten))
    if _outline(version.image.pages, cut) != _outline(image.pages, cut):
        raise DoubtError("structure")
    shortened = sum(image.pages[number].digest != version.image.pages[number].digest for number in cut)
    return version._replace(shortened=shortened, paged_out=[bodies[number] for number in cut])


def _without_middle(start: _Version, budget: int) -> _Version:
    draft, image = start.draft, start.image
    if image.table.agent not in middle.FORMATS:
        return start
    main, own = draft.names[0], [page for page in image.pages if page.thread == MAIN]
    in_force = {page.kind: page.number for page in own if page.kind in ("prompt", "summary")}
    pinned = {*_recent(own), *in_force.values(), *image.withheld}
    fixed = (value.offset + value.node.start for value in _protected(start))
    excess = (start.tokens - budget) * TOKEN_BYTES + MARKER_BYTES
    if (cut := middle.choose(middle.messages(draft.lines(main), own), pinned, fixed, excess)) is None:
        return start
    data = b"".join(draft.lines(main))
    removed, amount = data[cut.start : cut.end], counted(cut.messages, "record")
    if objections(removed, image.gate):  # the agent's own words may be refused when they come back as a result
        stub, paged_out = stubs.left_out(amount, None), []
    else:
        stub, paged_out = stubs.left_out(amount, vault.address_of(removed)), [removed]
    edit = Edit(cut.start, cut.end, middle.stand_in(image.table.agent, removed, stub.decode()))
    version = _read_again(
        start, draft.copied(lambda name: [spliced(data, [edit])] if name == main else draft.lines(name))
    )
    _check_gap(own, [page for page in version.image.pages if page.thread == MAIN], pinned)
    if version.tokens >= start.tokens:
        return start
    return version._replace(removed=cut.messages, paged_out=[*start.paged_out, *paged_out])


def _read_again(start: _Version, draft: Draft) -> _Version:
    try:
        version = start._replace(draft=draft, image=draft.ingested(start.image.gate))
    except NotASessionError:
        raise DoubtError("unreadable") from None
    if _damage(version.image) > _damage(start.image):
        raise DoubtError("unreadable")
    if _prefix(version) != _prefix(start):
        raise DoubtError("prefix")
    if len(version.image.withheld) > len(start.image.withheld):
        raise DoubtError("sealed")
    return version


def _damage(image: Image) -> int:
    return sum(len(original.damaged_lines) for original in image.table.originals)


def _outline(pages: Iterable[Page], shortened: Iterable[int] = ()) -> list[object]:
    ignored = set(shortened)
    return [
        (page.kind, page.call_id, page.partner is None, page.pictures, page.number in ignored or page.digest)
        for page in pages
    ]


def _check_gap(before: Sequence[Page], after: Sequence[Page], pinned: set[int]) -> None:
    """Exactly one run of pages, none of them pinned, must have become one page."""
    old, new = _outline(before), _outline(after)
    stub = next((index for index, (was, now) in enumerate(zip(old, new, strict=False)) if was != now), len(new))
    resumed = len(old) - len(new[stub + 1 :])
    if (
        stub == len(new)
        or old[resumed:] != new[stub + 1 :]
        or any(page.number in pinned for page in before[stub:resumed])
    ):
        raise DoubtError("structure")
