"""What a compaction dropped and its summary does not mention."""

import re
from collections.abc import Hashable, Iterator
from typing import Literal, NamedTuple

from cdbsh.analysis.failures import complaint
from cdbsh.analysis.steps import aim, open_text, succeeded
from cdbsh.analysis.touched import paths_of
from cdbsh.analysis.window import Shrink
from cdbsh.core.pages import Page
from cdbsh.image.pager import Image

LossKind = Literal["prompt", "file", "error", "command"]
LOSS_KINDS: tuple[LossKind, ...] = ("prompt", "file", "error", "command")

MENTIONED_SHARE = 0.7  # of a text's words, for the summary to count as mentioning it
SUMMARY_WITHIN = 8  # pages of the compaction


class Loss(NamedTuple):
    kind: LossKind
    page: int  # the last that held it
    text: str
    fetched_again: int | None  # the call that read the file or ran the command again, before the next compaction


class _Item(NamedTuple):
    kind: LossKind
    identity: Hashable
    text: str


def summary_of(image: Image, shrink: Shrink) -> Page | None:
    compaction = shrink.compaction
    following = image.pages[compaction.page : compaction.page + SUMMARY_WITHIN] if compaction.trimmed is None else []
    return next((page for page in following if page.kind == "summary" and page.thread == compaction.thread), None)


def losses(image: Image, shrink: Shrink) -> list[Loss]:
    """Those that were fetched again come first. Raises SealedError if the summary is sealed."""
    summary = summary_of(image, shrink)
    told = _words(image.text(summary)) if summary else set()
    pages = (image.call_of(page) if shrink.compaction.trimmed else page for page in _pages(image, shrink.dropped))
    dropped = {item[:2]: (item, page) for page in pages for item in _items(image, page)}
    again = _fetched_after(image, shrink)
    found = [
        Loss(item.kind, page.number, item.text, again.get(item[:2]))
        for item, page in dropped.values()
        if not _is_mentioned(image, item, page, told)
    ]
    return sorted(found, key=lambda loss: (loss.fetched_again is None, LOSS_KINDS.index(loss.kind), -loss.page))


def _pages(image: Image, numbers: list[int]) -> list[Page]:
    return [image.pages[number] for number in numbers if number not in image.withheld]


def _items(image: Image, page: Page) -> Iterator[_Item]:
    if page.kind == "prompt":
        yield _Item("prompt", page.digest, page.label)
    elif page.kind == "result" and page.error:
        message = complaint(image, page)
        yield _Item("error", message, message)
    elif page.kind == "call" and page.action == "run":
        yield _Item("command", aim(page), page.label)
    elif page.paths and succeeded(image, page):
        yield from (_Item("file", path, path) for path in paths_of(image, page))


def _fetched_after(image: Image, shrink: Shrink) -> dict[Hashable, int]:
    start, thread = shrink.compaction[:2]
    later = (row.page for row in image.table.compactions if row.thread == thread and row.trimmed is None)
    end = min((page for page in later if page > start), default=len(image.pages))
    calls = (page for page in reversed(image.pages[start:end]) if page.kind == "call" and page.thread == thread)
    return {item[:2]: call.number for call in calls if call.action != "edit" for item in _items(image, call)}


def _is_mentioned(image: Image, item: _Item, page: Page, told: set[str]) -> bool:
    if item.kind == "file":
        return _words(item.text.rpartition("/")[2]) <= told and bool(told)
    words = _words(open_text(image, page) or "" if item.kind == "prompt" else item.text)
    return bool(told) and len(words & told) >= MENTIONED_SHARE * len(words)


def _words(text: str) -> set[str]:
    """In lower case. A file's name is one word."""
    return set(re.findall(r"\w+(?:[.-]\w+)*", text.lower()))
