"""`follow`: a running session's steps, as they arrive."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from time import sleep
from typing import NamedTuple

from cdbsh.commands.common.labels import Labeller, plain_label, step_label
from cdbsh.commands.common.rows import TOOL_WIDTH, Row, rows_of
from cdbsh.commands.moving.breakpoints import Breakpoints
from cdbsh.commands.moving.position import Stop, stop_at
from cdbsh.commands.pages.bt import STEP_COLUMNS, step_rows
from cdbsh.core.pages import Page
from cdbsh.framework.declare import command
from cdbsh.render.answers import Notice, answer
from cdbsh.render.blocks import Block, Grid, Styled, dim
from cdbsh.shell.dispatch import Shell
from cdbsh.system.waiting import stop_working
from cdbsh.text.wording import counted

POLL_SECONDS = 0.25
WIDTHS = {"page": 9, "what": TOOL_WIDTH, "size": 6}  # so that rows which come at different times line up
COLUMNS = [column._replace(title="", least_width=WIDTHS.get(column.title, 0)) for column in STEP_COLUMNS]


class Followed(NamedTuple):
    pages: list[Row]  # those that arrived
    stop: Stop | None  # at a breakpoint

    def show(self) -> Iterator[Block]:
        yield from (
            self.stop.show() if self.stop else [dim(f"Stopped following, after {counted(len(self.pages), 'page')}.")]
        )


class Arrivals(NamedTuple):
    pages: list[Row]

    def show(self, label: Labeller = plain_label) -> Iterator[Block]:
        def labelled(page: Row) -> Styled:
            is_late = page.kind == "result" and page.partner is not None  # its call was shown when that came
            return dim(f"the result of {page.partner}") if is_late else label(page)

        yield Grid(COLUMNS, step_rows(self.pages, labelled))


@command("follow")
def follow(shell: Shell) -> Followed:
    """Print a running session's steps as they arrive, until a breakpoint or Ctrl-C."""
    stop_working()
    arrived: list[Row] = []
    seen = Counter(page.thread for page in shell.image.pages)
    if shell.output.is_for_a_person:
        shell.output.report(Notice("Waiting for the agent. Ctrl-C stops."))
    try:
        while True:
            new = _wait_for_more(shell, seen)
            stop = _stop_among(shell, new)
            rows = rows_of(shell.image, (page.number for page in new))
            arrived += rows
            if not shell.output.json:
                shell.output.report(answer(Arrivals(rows), label=partial(step_label, shell.image)), scroll=False)
            if stop:
                return Followed(arrived, stop)
            shell.position = new[-1].number
    except KeyboardInterrupt:
        return Followed(arrived, None)


def _wait_for_more(shell: Shell, seen: Counter[str]) -> list[Page]:
    """The pages past those `seen` of each thread, which is brought up to date."""
    while True:
        image = shell.image
        sleep(POLL_SECONDS)
        shell.refresh()
        if shell.image is image:
            continue
        counts: Counter[str] = Counter()
        new = []
        for page in shell.image.pages:
            counts[page.thread] += 1
            if counts[page.thread] > seen[page.thread]:
                new.append(page)
        seen |= counts
        if new:
            return new


def _stop_among(shell: Shell, pages: list[Page]) -> Stop | None:
    for page in pages:
        if hit := shell.state(Breakpoints).hit(shell.image, page):
            return stop_at(shell, page, str(hit))
    return None
