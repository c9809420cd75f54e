"""What filled the window: each page's size, and that size times the turns that carried it."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from cdbsh.analysis.context.window import Window
from cdbsh.analysis.files.touched import paths_of
from cdbsh.core.pages import Page
from cdbsh.image.safe import Image

Grouping = Literal["page", "tool", "file"]


class Share(NamedTuple):
    name: str  # a tool, a kind of page or a path; empty for a single page
    page: int  # its costliest
    pages: int
    tokens: int
    carried_tokens: int


def shares(image: Image, window: Window, pages: Iterable[Page], by: Grouping) -> list[Share]:
    """The costliest first. Pages that the model never saw are left out."""
    groups: dict[str | int, list[tuple[int, Page]]] = {}
    for page in pages:
        if not page.unseen and (key := _key(image, page, by)) != "":
            groups.setdefault(key, []).append((page.tokens * window.turns_carried(page), page))
    found = (
        Share(
            name="" if by == "page" else str(key),
            page=max(costs)[1].number,
            pages=len(costs),
            tokens=sum(page.tokens for _, page in costs),
            carried_tokens=sum(cost for cost, _ in costs),
        )
        for key, costs in groups.items()
    )
    return sorted(found, key=lambda share: (-share.carried_tokens, -share.tokens))


def _key(image: Image, page: Page, by: Grouping) -> str | int:
    if by == "page":
        return page.number
    if by == "tool":
        return page.tool if page.tool and page.kind != "note" else page.kind
    return next(iter(paths_of(image, image.call_of(page))), "")
