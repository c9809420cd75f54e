"""What the model's context window held, and for how long."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from dataclasses import dataclass

from cdbsh.analysis.steps import MODEL_KINDS
from cdbsh.core.pages import MAIN, Compaction, Page, Turn
from cdbsh.image.safe import Image


@dataclass(frozen=True)
class CompactionEffect:
    """A compaction, with the window on either side of it."""

    compaction: Compaction
    tokens_before: int | None  # as recorded with it, or else the window of the last turn before it
    tokens_after: int | None  # the window of the next turn
    dropped: list[int]  # pages


def recorded_turns(image: Image) -> dict[str, list[Turn]]:
    """The turns whose usage was recorded, by thread. Their `window`s are the context's size over time."""
    turns: defaultdict[str, list[Turn]] = defaultdict(list)
    for turn in sorted(image.turns, key=lambda turn: turn.page):
        if turn.window > 0 and not turn.aside:
            turns[turn.thread].append(turn)
    return dict(turns)


class Window:
    def __init__(self, image: Image) -> None:
        self._image = image
        self.turns = recorded_turns(image)
        self.compactions: list[CompactionEffect] = []
        # The first page that was written without each page in view; one past the last page if there is none.
        self.left_at = [len(image.pages)] * len(image.pages)
        self._turn_pages = {thread: [turn.page for turn in turns] for thread, turns in self.turns.items()}
        self._follow_pages()

    def holds(self, page: Page, moment: Page) -> bool:
        """Whether the model had `page` in view when it got to `moment`."""
        return page.thread == moment.thread and page.number < moment.number < self.left_at[page.number]

    def turns_carried(self, page: Page) -> int:
        """How many requests to the model included the page."""
        starts = self._turn_pages.get(page.thread, [])
        return max(0, bisect_left(starts, self.left_at[page.number]) - bisect_right(starts, page.number))

    def turn_at(self, page: Page) -> Turn | None:
        """The recorded turn that wrote a page, or else the next, which was the first to see it."""
        turns = self.turns.get(page.thread, [])
        index = bisect_right(turns, page.number, key=lambda turn: turn.page) - (page.kind in MODEL_KINDS)
        return turns[index] if 0 <= index < len(turns) else None

    def _follow_pages(self) -> None:
        compactions: defaultdict[int, list[Compaction]] = defaultdict(list)
        for compaction in self._image.compactions:
            compactions[compaction.page].append(compaction)
        in_view: defaultdict[str, dict[int, Page]] = defaultdict(dict)
        last_kind: dict[str, str] = {}
        for page in self._image.pages:
            for compaction in compactions.get(page.number, ()):
                self._compact(compaction, in_view[compaction.thread])
            held = in_view[page.thread]
            while not page.rewound and held and next(reversed(held.values())).rewound:
                self.left_at[held.popitem()[0]] = page.number
            if page.unseen:
                self.left_at[page.number] = page.number
                continue
            held[page.number] = page
            starts_turn = page.kind in MODEL_KINDS and last_kind.get(page.thread) not in MODEL_KINDS
            if starts_turn and page.thread not in self.turns:
                self._turn_pages.setdefault(page.thread, []).append(page.number)
            last_kind[page.thread] = page.kind

    def _compact(self, compaction: Compaction, held: dict[int, Page]) -> None:
        leaving = compaction.drops(held.keys())
        for number in leaving:
            self.left_at[held.pop(number).number] = compaction.page
        turns = self.turns.get(compaction.thread, [])
        index = bisect_left(turns, compaction.page, key=lambda turn: turn.page)
        before = compaction.tokens_before
        if before is None and index:
            before = turns[index - 1].window
        after = turns[index].window if index < len(turns) else None
        self.compactions.append(
            CompactionEffect(compaction=compaction, tokens_before=before, tokens_after=after, dropped=sorted(leaving))
        )


def is_full(compaction: Compaction) -> bool:
    """Whether it replaced the main conversation, as opposed to a subagent's or a few results."""
    return compaction.thread == MAIN and compaction.trimmed is None
