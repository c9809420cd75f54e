"""Move through time: the current page."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import Annotated, NamedTuple

from cdbsh.analysis.steps import gist, is_step, result_of
from cdbsh.analysis.subagents import spawning_call
from cdbsh.commands._declare import Param, command
from cdbsh.commands._params import CurrentPage, Limit, positive
from cdbsh.commands._position import Stop, stop_at, walk
from cdbsh.commands._rows import Row, row
from cdbsh.commands._session import Session
from cdbsh.core.errors import CdbshError
from cdbsh.core.pages import MAIN, Page
from cdbsh.core.view import Block, Grid, Line, Said, Span, cite, dim

STEPS_LISTED = 10

Count = Annotated[int, Param("N", "how many; by default one", positive)]


@command("frame 31", aliases=("f",))
def frame(session: Session, page: CurrentPage = None) -> Stop:
    """Show the current page, or make another one current.

    Commands that take a PAGE default to the current one. It starts on the last page, as in a core dump. Moving
    executes nothing.
    """
    return stop_at(session, session.page(page))


@command("start")
def start(session: Session) -> Stop:
    """Go to the session's first prompt."""
    pages = session.image.pages
    session.again = partial(next_, session)
    return stop_at(session, next((page for page in pages if page.kind == "prompt"), pages[0]))


@command("next 5", aliases=("n",))
def next_(session: Session, count: Count = 1) -> Stop:
    """Go to the next step of this thread, passing over subagents.

    A call and its result are one step. Hook output is passed over too; `x` shows any page.
    """
    return _move(session, is_step, "step", count, forward=True)


@command("prev")
def prev(session: Session, count: Count = 1) -> Stop:
    """Go to the previous step of this thread."""
    return _move(session, is_step, "step", count, forward=False)


@command("up")
def up(session: Session, count: Count = 1) -> Stop:
    """Go back to the prompt in force, or from there to the one before."""
    return _move(session, _is_prompt, "prompt", count, forward=False)


@command("down")
def down(session: Session, count: Count = 1) -> Stop:
    """Go on to the next prompt."""
    return _move(session, _is_prompt, "prompt", count, forward=True)


@command("step", aliases=("s",))
def step(session: Session) -> Stop:
    """Enter the subagent that this call started, or else go to the next step."""
    image = session.image
    call = image.call_of(session.page())
    threads = {thread.id for thread in image.table.threads if thread.call == call.number}
    first = next((page for page in image.pages if page.thread in threads), None) if threads else None
    stop = stop_at(session, first, "Entered a subagent; `finish` leaves it.") if first else next_(session)
    session.again = partial(step, session)
    return stop


@command("finish")
def finish(session: Session) -> Stop:
    """Leave this subagent, for the result that its parent got."""
    image, here = session.image, session.page()
    if here.thread == MAIN:
        raise CdbshError("this is the main thread, so there is nothing to leave; `info threads` lists the subagents")
    if call := spawning_call(image, here.thread):
        return stop_at(session, result_of(image, call) or call)
    around = [*image.pages[here.number :], *reversed(image.pages[: here.number])]
    nearest = next((page for page in around if page.thread == MAIN), here)
    return stop_at(session, nearest, "The call that started the subagent was not recorded.")


def _is_prompt(page: Page) -> bool:
    return page.kind == "prompt"


def _move(session: Session, wanted: Callable[[Page], bool], noun: str, count: int, forward: bool) -> Stop:
    here = session.image.call_of(session.page())
    found = list(islice(filter(wanted, _along_thread(session, here, forward)), count))
    if not found:
        way_on = "`start` goes to the beginning" if forward else "`frame last` goes to the end"
        raise CdbshError(
            f"there is no {'later' if forward else 'earlier'} {noun} in this thread; "
            + (way_on if here.thread == MAIN else "`finish` leaves it")
        )
    session.again = partial(_move, session, wanted, noun, count, forward)
    return stop_at(session, found[-1])


def _along_thread(session: Session, here: Page, forward: bool) -> Iterator[Page]:
    return (page for page in walk(session.image, here, forward) if page.thread == here.thread)


class Listed(NamedTuple):
    about: Row
    result: Row | None
    outcome: str  # the start of a call's result


class Conversation(NamedTuple):
    steps: list[Listed]
    position: int

    def show(self) -> Iterator[Block]:
        yield Grid(("", ">", "", "*"), self._rows())

    def _rows(self) -> Iterator[list[Line]]:
        for about, result, outcome in self.steps:
            mark = Span("=>", "match") if self.position in (about.page, about.partner) else ""
            yield [mark, cite(about.page), about.what, [*_flagged(about), about.description]]
            if result:
                yield ["", dim(str(result.page)), "", [*_flagged(result), dim(outcome)]]


def _flagged(about: Row) -> list[str | Span]:
    return [Span(f"[{flag.text}] ", flag.style) for flag in about.flags if flag.text in ("error", "rewound")]


@command("list 31", aliases=("l",), mcp=True)
def list_(session: Session, page: CurrentPage = None, *, limit: Limit = None) -> Conversation | Said:
    """Read the conversation around a page, a line or two to a step.

    It keeps to that page's thread, and does not move. Enter reads on.
    """
    here, count = session.image.call_of(session.page(page)), limit or STEPS_LISTED
    before, after = (list(islice(filter(is_step, _along_thread(session, here, way)), count)) for way in (False, True))
    before = before[: max(count // 2, count - 1 - len(after))]
    return _conversation(session, [*reversed(before), here, *after][:count])


def _conversation(session: Session, pages: list[Page]) -> Conversation | Said:
    if not pages:
        return Said("That is the end of the thread.")
    image, steps = session.image, []
    for page in pages:
        if result := result_of(image, page):
            steps.append(Listed(row(image, page), row(image, result), gist(image, result) or "(empty)"))
        else:
            steps.append(Listed(row(image, page), None, ""))
    following = filter(is_step, _along_thread(session, pages[-1], forward=True))
    session.again = lambda: _conversation(session, list(islice(following, len(pages))))
    return Conversation(steps, session.position)
