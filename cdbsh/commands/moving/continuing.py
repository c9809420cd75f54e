"""`continue`, `reverse-continue` and `until`: running to a breakpoint."""

from functools import partial

from cdbsh.commands.moving.breakpoints import AsPattern, Breakpoints, StopAt, condition
from cdbsh.commands.moving.position import Stop, stop_at, walk
from cdbsh.core.errors import CdbshError
from cdbsh.core.pages import Page
from cdbsh.framework.debugger import Debugger
from cdbsh.framework.declare import command
from cdbsh.framework.params import Fixed, IgnoreCase
from cdbsh.render.answers import Notice


@command("continue", aliases=("c",))
def continue_(debugger: Debugger) -> Stop | Notice:
    """Go forward to the next breakpoint, in any thread."""
    return _run(debugger, forward=True)


@command("reverse-continue", aliases=("rc",))
def reverse_continue(debugger: Debugger) -> Stop | Notice:
    """Go back to the previous breakpoint, in any thread."""
    return _run(debugger, forward=False)


@command("until compaction", aliases=("u",))
def until(
    debugger: Debugger,
    what: StopAt = "",
    *,
    pattern: AsPattern = False,
    ignore_case: IgnoreCase = False,
    fixed: Fixed = False,
) -> Stop | Notice:
    """Go forward to something, as `break` names it, or to a breakpoint on the way.

    With no WHAT, go past this run of tool calls, to the next reply or prompt.
    """
    here, breakpoints = debugger.page(), debugger.state(Breakpoints)
    goal = condition(debugger, what, pattern=pattern, ignore_case=ignore_case, fixed=fixed) if what else None
    for page in walk(debugger.image, here, forward=True):
        if stop := _stop_if_hit(debugger, breakpoints, page):
            return stop
        if goal.test(debugger.image, page) if goal else page.thread == here.thread and page.kind in ("reply", "prompt"):
            return stop_at(debugger, page)
    return Notice(f"Nothing of the kind comes after page {here.number}. `start` goes to the beginning.")


def _run(debugger: Debugger, forward: bool) -> Stop | Notice:
    breakpoints, here = debugger.state(Breakpoints), debugger.page()
    if not breakpoints.conditions:
        raise CdbshError("there is no breakpoint to go to; set one with `break error` or `watch PATH`")
    for page in walk(debugger.image, here, forward):
        if stop := _stop_if_hit(debugger, breakpoints, page):
            debugger.again = partial(_run, debugger, forward)
            return stop
    if forward:
        return Notice(f"No breakpoint after page {here.number}. Go back with `reverse-continue`, or `start` again.")
    return Notice(f"No breakpoint before page {here.number}. `continue` goes forward.")


def _stop_if_hit(debugger: Debugger, breakpoints: Breakpoints, page: Page) -> Stop | None:
    hit = breakpoints.hit(debugger.image, page)
    return stop_at(debugger, page, str(hit)) if hit else None
