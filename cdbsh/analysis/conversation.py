"""A thread as a conversation: what was said, and between that the runs of tool calls."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from cdbsh.analysis.steps import is_blank
from cdbsh.core.pages import Page
from cdbsh.image.safe import Image


class Stretch(NamedTuple):
    """One page that was said, or else a run of the pages between two such."""

    pages: list[Page]
    is_said: bool


def conversation(pages: Iterable[Page]) -> Iterator[Stretch]:
    """The pages must be of one thread. A run with no call in it, such as thinking alone, is left out."""
    for is_said, group in groupby(pages, _is_said):
        run = list(group)
        if is_said:
            yield from (Stretch([page], is_said=True) for page in run)
        elif any(page.kind == "call" for page in run):
            steps = [index for index, page in enumerate(run) if page.kind in ("call", "result")]
            yield Stretch(run[steps[0] : steps[-1] + 1], is_said=False)


def _is_said(page: Page) -> bool:
    if page.kind == "note":
        return page.flag == "interrupted" or page.error or page.label.startswith("/")  # the last is a slash command
    return page.kind in ("prompt", "reply", "summary") and not is_blank(page)


def exchanges(image: Image) -> list[range]:
    """The pages from each of the person's prompts up to the next. The first may be an opening with no prompt."""
    starts = [page.number for page in image.pages if page.is_request]
    if not starts or any(page.kind in ("call", "reply") for page in image.pages[: starts[0]]):
        starts.insert(0, 0)
    return [range(start, end) for start, end in zip(starts, [*starts[1:], len(image.pages)], strict=True)]
