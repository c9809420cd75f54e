"""Move through time: breakpoints."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Annotated, NamedTuple

from cdbsh.analysis.matching import Pattern
from cdbsh.analysis.selection import tool_names
from cdbsh.analysis.touched import file_named, touched_files
from cdbsh.commands._declare import Param, command
from cdbsh.commands._params import Fixed, IgnoreCase, positive
from cdbsh.commands._position import Stop, stop_at, walk
from cdbsh.commands._session import Session
from cdbsh.core.errors import CdbshError
from cdbsh.core.pages import Page
from cdbsh.core.text import counted
from cdbsh.core.view import Block, Grid, Said
from cdbsh.image.pager import Image

Test = Callable[[Page], bool]


class Breakpoint(NamedTuple):
    number: int
    what: str


class Breakpoints:
    def __init__(self) -> None:
        self.tests: dict[Breakpoint, Test] = {}
        self._made = 0

    def add(self, what: str, test: Test) -> Said:
        self._made += 1
        self.tests[Breakpoint(self._made, what)] = test
        return Said(f"Breakpoint {self._made}: {what}. `continue` and `reverse-continue` go to it.")


@command("break error", aliases=("b",))
def break_(
    session: Session,
    what: Annotated[
        str,
        Param("WHAT", "error, compaction, prompt, sealed, a tool, a page or a pattern", completes="tool", rest=True),
    ],
    *,
    pattern: Annotated[bool, Param("", "take WHAT as a pattern, even if it names something else", short="p")] = False,
    ignore_case: IgnoreCase = False,
    fixed: Fixed = False,
) -> Said:
    """Set a breakpoint, for `continue` to stop at.

    Anything that is not one of the four words, a tool of this session or a page number is an RE2 pattern, which is
    looked for in page bodies. A sealed page never matches a pattern.
    """
    image, breakpoints = session.image, session.state(Breakpoints)
    if not (pattern or ignore_case or fixed) and (named := _named(session, what)):
        return breakpoints.add(*named)
    search = Pattern(what, ignore_case=ignore_case, fixed=fixed).search
    return breakpoints.add(f"text that matches {what}", lambda page: any(image.admitted([page], search)))


def _named(session: Session, word: str) -> tuple[str, Test] | None:
    image = session.image
    if event := _events(image).get(word.removesuffix("s")):
        return event
    if tools := tool_names(image, word):
        return f"a call of {min(tools)}", lambda page: page.kind == "call" and page.tool in tools
    if word.isascii() and word.isdigit() and len(word) < 16:
        number = session.page(int(word)).number
        return f"page {number}", lambda page: page.number == number
    return None


def _events(image: Image) -> dict[str, tuple[str, Test]]:
    compactions = {compaction.page for compaction in image.table.compactions}
    return {
        "error": ("an error", lambda page: page.error),
        "compaction": ("a compaction", lambda page: page.number in compactions),
        "prompt": ("a prompt", lambda page: page.kind == "prompt"),
        "sealed": ("a sealed page", lambda page: page.number in image.withheld),
    }


@command("watch shop/fees.py")
def watch(
    session: Session,
    path: Annotated[str, Param("PATH", "a file, or the end of its path", completes="path", rest=True)],
    *,
    reads: Annotated[bool, Param("", "stop where it is read too", short="r")] = False,
) -> Said:
    """Set a breakpoint on each edit of a file.

    It sees what the agent's file tools did, and not what a shell command did.
    """
    file = file_named(session.learned(touched_files), path, session.image.table.cwd)
    calls = {*file.edits, *(file.reads if reads else ())}
    if not calls:
        raise CdbshError(f"{file.name} was read, but never edited; `watch -r {path}` stops at its reads")
    what = f"{'a read or ' * reads}an edit of {file.name}"
    return session.state(Breakpoints).add(what, lambda page: page.number in calls)


@command("continue", aliases=("c",))
def continue_(session: Session) -> Stop | Said:
    """Go forward to the next breakpoint, in any thread."""
    return _run(session, forward=True)


@command("reverse-continue", aliases=("rc",))
def reverse_continue(session: Session) -> Stop | Said:
    """Go back to the previous breakpoint, in any thread."""
    return _run(session, forward=False)


def _run(session: Session, forward: bool) -> Stop | Said:
    tests = session.state(Breakpoints).tests
    if not tests:
        raise CdbshError("there is no breakpoint to go to; set one with `break error` or `watch PATH`")
    for page in walk(session.image, session.page(), forward):
        for (number, what), test in tests.items():
            if test(page):
                session.again = partial(_run, session, forward)
                return stop_at(session, page, f"Breakpoint {number}: {what}.")
    if forward:
        return Said(f"No breakpoint after page {session.position}. Go back with `reverse-continue`, or `start` again.")
    return Said(f"No breakpoint before page {session.position}. `continue` goes forward.")


class BreakpointList(NamedTuple):
    breakpoints: list[Breakpoint]

    def show(self) -> Iterator[Block]:
        if self.breakpoints:
            yield Grid((">number", "*stops at"), [(str(number), what) for number, what in self.breakpoints])
        else:
            yield "There are no breakpoints. `break` and `watch` set them."


@command("info breakpoints", name="info breakpoints")
def info_breakpoints(session: Session) -> BreakpointList:
    """List the breakpoints."""
    return BreakpointList(list(session.state(Breakpoints).tests))


@command("delete 1", aliases=("d",))
def delete(
    session: Session, number: Annotated[int | None, Param("N", "a breakpoint; by default all", positive)] = None
) -> Said:
    """Delete a breakpoint, or all of them."""
    tests = session.state(Breakpoints).tests
    chosen = [breakpoint for breakpoint in tests if number in (None, breakpoint.number)]
    if number and not chosen:
        raise CdbshError(f"there is no breakpoint {number}; `info breakpoints` lists them")
    for breakpoint in chosen:
        del tests[breakpoint]
    return Said(f"Deleted {counted(len(chosen), 'breakpoint')}.")
