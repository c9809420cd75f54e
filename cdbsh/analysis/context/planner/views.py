"""The planned context before any page of an image."""

from collections.abc import Collection, Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from cdbsh.analysis.context.planner.choice import Choice
from cdbsh.analysis.context.planner.history import History, HistoryChunk
from cdbsh.analysis.context.planner.reading import bodies, seen_by
from cdbsh.analysis.retrieval.chunks import slices_of
from cdbsh.core.pages import Page, Slice
from cdbsh.image.safe import Image


class View(NamedTuple):
    slices: list[Slice]
    size: int
    required: list[int]  # the prompt in force and the pinned pages
    overflow: int  # bytes by which those alone exceed the budget
    left_out: list[int]  # earlier pages of which nothing is held
    sealed: list[int]


class Planner:
    """Keeps each thread's history, so that views in ascending order read every page once."""

    def __init__(self, image: Image) -> None:
        self._image = image
        self._threads: dict[tuple[str, bool], tuple[int, History]] = {}

    def view(self, page: Page, budget: int, pins: Collection[int] = ()) -> View:
        history = self._history_before(page)
        choice = Choice(history, budget, pins)
        slices = list(self._slices(history.chunks[index] for index in sorted(choice.chunks)))
        held = {part.page for part in slices}
        left_out = [number for number, span in history.spans.items() if span and number not in held]
        return View(
            slices=slices,
            size=choice.size,
            required=choice.required,
            overflow=choice.overflow,
            left_out=left_out,
            sealed=list(history.sealed),
        )

    def _history_before(self, page: Page) -> History:
        # Taken out while it grows, so that an interrupt cannot leave half a history behind.
        reached, history = self._threads.pop((page.thread, page.rewound), (0, History()))
        if reached > page.number:
            reached, history = 0, History()
        seen = seen_by(page.thread, self._image.pages[reached : page.number])
        # An abandoned branch is in view only from that branch.
        for earlier, body in bodies(self._image, [one for one in seen if page.rewound or not one.rewound], "Reading"):
            history.add(earlier, body)
        self._threads[page.thread, page.rewound] = page.number, history
        return history

    def _slices(self, chunks: Iterable[HistoryChunk]) -> Iterator[Slice]:
        for number, held in groupby(chunks, lambda chunk: chunk.page):
            body = self._image.read(self._image.pages[number])
            yield from slices_of(number, body, [(chunk.start, chunk.start + chunk.size) for chunk in held])
