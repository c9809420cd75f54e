"""`break`, `watch`, `continue` and their kin."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Annotated, NamedTuple

from cdbsh.analysis.files.touched import file_named, touched_files
from cdbsh.analysis.selection import tool_names
from cdbsh.commands.moving.position import Stop, stop_at, walk
from cdbsh.core.errors import CdbshError
from cdbsh.core.pages import Page
from cdbsh.framework.debugger import Debugger
from cdbsh.framework.declare import Param, command
from cdbsh.framework.params import Fixed, IgnoreCase, positive
from cdbsh.image.line_pattern import LinePattern
from cdbsh.image.safe import Image
from cdbsh.render.answers import Notice
from cdbsh.render.blocks import Block, Grid, clipped, right
from cdbsh.text.wording import counted

Test = Callable[[Page], bool]


class Breakpoint(NamedTuple):
    number: int
    what: str


class Breakpoints:
    def __init__(self) -> None:
        self.tests: dict[Breakpoint, Test] = {}
        self._made = 0

    def add(self, what: str, test: Test) -> Notice:
        self._made += 1
        self.tests[Breakpoint(self._made, what)] = test
        return Notice(f"Breakpoint {self._made}: {what}. `continue` and `reverse-continue` go to it.")


@command("break error", aliases=("b",))
def break_(
    debugger: Debugger,
    what: Annotated[
        str,
        Param("WHAT", "error, compaction, prompt, sealed, a tool, a page or a pattern", completes="tool", rest=True),
    ],
    *,
    pattern: Annotated[bool, Param("", "take WHAT as a pattern, even if it names something else", short="p")] = False,
    ignore_case: IgnoreCase = False,
    fixed: Fixed = False,
) -> Notice:
    """Set a breakpoint, for `continue` to stop at.

    Anything that is not one of the four words, a tool of this session or a page number is an RE2 pattern, which is
    looked for in page bodies. A sealed page never matches a pattern.
    """
    image, breakpoints = debugger.image, debugger.state(Breakpoints)
    if not (pattern or ignore_case or fixed) and (named := _named(debugger, what)):
        return breakpoints.add(*named)
    compiled = LinePattern(what, ignore_case=ignore_case, fixed=fixed)
    return breakpoints.add(f"text that matches {what}", lambda page: any(image.matching([page], compiled)))


def _named(debugger: Debugger, word: str) -> tuple[str, Test] | None:
    image = debugger.image
    if event := _events(image).get(word.removesuffix("s")):
        return event
    if tools := tool_names(image, word):
        return f"a call of {min(tools)}", lambda page: page.kind == "call" and page.tool in tools
    if word.isascii() and word.isdigit() and len(word) < 16:
        number = debugger.page(int(word)).number
        return f"page {number}", lambda page: page.number == number
    return None


def _events(image: Image) -> dict[str, tuple[str, Test]]:
    compactions = {compaction.page for compaction in image.compactions}
    return {
        "error": ("an error", lambda page: page.error),
        "compaction": ("a compaction", lambda page: page.number in compactions),
        "prompt": ("a prompt", lambda page: page.kind == "prompt"),
        "sealed": ("a sealed page", lambda page: page.number in image.sealed),
    }


@command("watch shop/fees.py")
def watch(
    debugger: Debugger,
    path: Annotated[str, Param("PATH", "a file, or the end of its path", completes="path", rest=True)],
    *,
    reads: Annotated[bool, Param("", "stop where it is read too", short="r")] = False,
) -> Notice:
    """Set a breakpoint on each edit of a file.

    It sees what the agent's file tools did, and not what a shell command did.
    """
    file = file_named(debugger.analysis(touched_files), path, debugger.image.cwd)
    calls = {*file.edits, *(file.reads if reads else ())}
    if not calls:
        raise CdbshError(f"{file.name} was read, but never edited; `watch -r {path}` stops at its reads")
    what = f"{'a read or ' * reads}an edit of {file.name}"
    return debugger.state(Breakpoints).add(what, lambda page: page.number in calls)


@command("continue", aliases=("c",))
def continue_(debugger: Debugger) -> Stop | Notice:
    """Go forward to the next breakpoint, in any thread."""
    return _run(debugger, forward=True)


@command("reverse-continue", aliases=("rc",))
def reverse_continue(debugger: Debugger) -> Stop | Notice:
    """Go back to the previous breakpoint, in any thread."""
    return _run(debugger, forward=False)


def _run(debugger: Debugger, forward: bool) -> Stop | Notice:
    tests = debugger.state(Breakpoints).tests
    if not tests:
        raise CdbshError("there is no breakpoint to go to; set one with `break error` or `watch PATH`")
    for page in walk(debugger.image, debugger.page(), forward):
        for (number, what), test in tests.items():
            if test(page):
                debugger.again = partial(_run, debugger, forward)
                return stop_at(debugger, page, f"Breakpoint {number}: {what}.")
    if forward:
        return Notice(
            f"No breakpoint after page {debugger.position}. Go back with `reverse-continue`, or `start` again."
        )
    return Notice(f"No breakpoint before page {debugger.position}. `continue` goes forward.")


class BreakpointList(NamedTuple):
    breakpoints: list[Breakpoint]

    def show(self) -> Iterator[Block]:
        if self.breakpoints:
            yield Grid(
                (right("number"), clipped("stops at")), [(str(number), what) for number, what in self.breakpoints]
            )
        else:
            yield "There are no breakpoints. `break` and `watch` set them."


@command("info breakpoints", name="info breakpoints")
def info_breakpoints(debugger: Debugger) -> BreakpointList:
    """List the breakpoints."""
    return BreakpointList(list(debugger.state(Breakpoints).tests))


@command("delete 1", aliases=("d",))
def delete(
    debugger: Debugger, number: Annotated[int | None, Param("N", "a breakpoint; by default all", parse=positive)] = None
) -> Notice:
    """Delete a breakpoint, or all of them."""
    tests = debugger.state(Breakpoints).tests
    chosen = [breakpoint for breakpoint in tests if number in (None, breakpoint.number)]
    if number and not chosen:
        raise CdbshError(f"there is no breakpoint {number}; `info breakpoints` lists them")
    for breakpoint in chosen:
        del tests[breakpoint]
    return Notice(f"Deleted {counted(len(chosen), 'breakpoint')}.")
