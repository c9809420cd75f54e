"""`frame`, `next`, `step` and their kin: moving the current page."""

from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import Annotated

from cdbsh.analysis.steps import is_step, result_of
from cdbsh.analysis.subagents import spawning_call
from cdbsh.commands.moving.position import Stop, along_thread, stop_at
from cdbsh.core.errors import CdbshError
from cdbsh.core.pages import MAIN, Page
from cdbsh.framework.debugger import Debugger
from cdbsh.framework.declare import Param, command
from cdbsh.framework.params import CurrentPage, positive

Count = Annotated[int, Param("N", "how many; by default one", parse=positive)]


@command("frame 31", aliases=("f",))
def frame(debugger: Debugger, page: CurrentPage = None) -> Stop:
    """Show the current page, or make another one current.

    Commands that take a PAGE default to the current one. It starts on the last page, as in a core dump. Moving
    executes nothing.
    """
    return stop_at(debugger, debugger.page(page))


@command("start")
def start(debugger: Debugger) -> Stop:
    """Go to the session's first prompt."""
    pages = debugger.image.pages
    debugger.again = partial(next_, debugger)
    return stop_at(debugger, next((page for page in pages if page.kind == "prompt"), pages[0]))


@command("next 5", aliases=("n",))
def next_(debugger: Debugger, count: Count = 1) -> Stop:
    """Go to the next step of this thread, passing over subagents.

    A call and its result are one step. Hook output is passed over too; `x` shows any page.
    """
    return _move(debugger, is_step, "step", count, forward=True)


@command("prev")
def prev(debugger: Debugger, count: Count = 1) -> Stop:
    """Go to the previous step of this thread."""
    return _move(debugger, is_step, "step", count, forward=False)


@command("up")
def up(debugger: Debugger, count: Count = 1) -> Stop:
    """Go back to the prompt in force, or from there to the one before."""
    return _move(debugger, _is_prompt, "prompt", count, forward=False)


@command("down")
def down(debugger: Debugger, count: Count = 1) -> Stop:
    """Go on to the next prompt."""
    return _move(debugger, _is_prompt, "prompt", count, forward=True)


@command("step", aliases=("s",))
def step(debugger: Debugger) -> Stop:
    """Enter the subagent that this call started, or else go to the next step."""
    image = debugger.image
    call = image.call_of(debugger.page())
    threads = {thread.id for thread in image.threads if thread.call == call.number}
    first = next((page for page in image.pages if page.thread in threads), None) if threads else None
    stop = stop_at(debugger, first, "Entered a subagent; `finish` leaves it.") if first else next_(debugger)
    debugger.again = partial(step, debugger)
    return stop


@command("finish")
def finish(debugger: Debugger) -> Stop:
    """Leave this subagent, for the result that its parent got."""
    image, here = debugger.image, debugger.page()
    if here.thread == MAIN:
        raise CdbshError("this is the main thread, so there is nothing to leave; `info threads` lists the subagents")
    if call := spawning_call(image, here.thread):
        return stop_at(debugger, result_of(image, call) or call)
    around = [*image.pages[here.number :], *reversed(image.pages[: here.number])]
    nearest = next((page for page in around if page.thread == MAIN), here)
    return stop_at(debugger, nearest, "The call that started the subagent was not recorded.")


def _is_prompt(page: Page) -> bool:
    return page.kind == "prompt"


def _move(debugger: Debugger, wanted: Callable[[Page], bool], noun: str, count: int, forward: bool) -> Stop:
    here = debugger.image.call_of(debugger.page())
    found = list(islice(filter(wanted, along_thread(debugger, here, forward)), count))
    if not found:
        way_on = "`start` goes to the beginning" if forward else "`frame last` goes to the end"
        raise CdbshError(
            f"there is no {'later' if forward else 'earlier'} {noun} in this thread; "
            + (way_on if here.thread == MAIN else "`finish` leaves it")
        )
    debugger.again = partial(_move, debugger, wanted, noun, count, forward)
    return stop_at(debugger, found[-1])
