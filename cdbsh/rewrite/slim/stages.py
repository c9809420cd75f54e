"""A draft on its way to being slim, and the checks that each step must pass."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from cdbsh.core.errors import NotASessionError
from cdbsh.core.pages import MAIN, Page
from cdbsh.core.protocols import HoldsRequests
from cdbsh.image.raw import RawImage
from cdbsh.rewrite.drafts import Draft
from cdbsh.rewrite.slim import cached_prefix
from cdbsh.rewrite.slim.messages import Value

Refusal = Literal["unreadable", "structure", "prefix", "sealed"]

RECENT_RESULTS = 4


class RefusalError(Exception):
    def __init__(self, reason: Refusal) -> None:
        self.reason = reason


@dataclass(frozen=True)
class Stage:
    draft: Draft
    image: RawImage
    shortened: int = 0
    removed: int = 0
    paged_out: Sequence[bytes] = ()

    @property
    def tokens(self) -> int:
        return sum(page.tokens for page in self.image.pages if is_counted(page))

    @property
    def main_thread(self) -> list[Page]:
        return [page for page in self.image.pages if page.thread == MAIN]

    def protected(self) -> list[Value]:
        return cached_prefix.protected(self._requests())

    def prefix(self) -> list[bytes]:
        return [value.data for value in self.protected()]

    def cached(self) -> list[bytes]:
        return [value.data for value in cached_prefix.cached(self._requests())]

    def _requests(self) -> Iterable[bytes]:
        return self.draft.lines(self.draft.names[0]) if isinstance(self.draft.reader, HoldsRequests) else ()

    def followed_by(self, draft: Draft) -> "Stage":
        """The next stage, if it parses as well as this one, keeps the prefix, and has no new seal."""
        try:
            later = replace(self, draft=draft, image=draft.ingested(self.image.gate))
        except NotASessionError:
            raise RefusalError("unreadable") from None
        if later.image.table.damaged_lines > self.image.table.damaged_lines:
            raise RefusalError("unreadable")
        if later.prefix() != self.prefix():
            raise RefusalError("prefix")
        if len(later.image.sealed) > len(self.image.sealed):
            raise RefusalError("sealed")
        return later


def is_counted(page: Page) -> bool:
    """Whether a page counts against a budget."""
    return page.thread == MAIN and not page.unseen


def recent_results(pages: Sequence[Page]) -> list[int]:
    """Those that always stay whole."""
    return [page.number for page in pages if page.kind == "result"][-RECENT_RESULTS:]


def differing(before: Sequence[Page], after: Sequence[Page], allowed: Collection[int]) -> list[Page]:
    """The pages whose text has changed. Nothing else may have, and no page but those allowed."""
    if _outline(before, allowed) != _outline(after, allowed):
        raise RefusalError("structure")
    return [was for was, now in zip(before, after, strict=True) if was.digest != now.digest]


def gap(before: Sequence[Page], after: Sequence[Page], pinned: Collection[int]) -> Sequence[Page]:
    """The one run of pages that has become one page. None of them may be pinned."""
    old, new = _outline(before), _outline(after)
    stub = next((index for index, (was, now) in enumerate(zip(old, new, strict=False)) if was != now), len(new))
    resumed = len(old) - len(new[stub + 1 :])
    gone = before[stub:resumed]
    if stub == len(new) or old[resumed:] != new[stub + 1 :] or any(page.number in pinned for page in gone):
        raise RefusalError("structure")
    return gone


def _outline(pages: Iterable[Page], any_text: Collection[int] = ()) -> list[object]:
    return [
        (page.kind, page.call_id, page.partner is None, page.pictures, page.number in any_text or page.digest)
        for page in pages
    ]
