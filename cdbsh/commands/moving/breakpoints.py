"""`break`, `tbreak`, `watch`, `delete` and `info breakpoints`."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Annotated, NamedTuple

from cdbsh.analysis.files.touched import file_named, paths_of, touched_files
from cdbsh.analysis.findings.failures import failed_pages
from cdbsh.analysis.selection import tool_names
from cdbsh.analysis.steps import succeeded
from cdbsh.core.errors import CdbshError
from cdbsh.core.pages import Page
from cdbsh.framework.debugger import Debugger
from cdbsh.framework.declare import Param, command
from cdbsh.framework.params import Fixed, IgnoreCase, pages_named, positive
from cdbsh.image.line_pattern import LinePattern
from cdbsh.image.safe import Image
from cdbsh.render.answers import Notice
from cdbsh.render.blocks import Block, Grid, clipped, right
from cdbsh.text.wording import counted


class Condition(NamedTuple):
    """It is given the image each time, since the session may have grown since it was set."""

    what: str
    test: Callable[[Image, Page], bool]


class Breakpoint(NamedTuple):
    number: int
    what: str
    temporary: bool  # it is deleted when it is hit

    def __str__(self) -> str:
        return f"{'Temporary breakpoint' if self.temporary else 'Breakpoint'} {self.number}: {self.what}."


class Breakpoints:
    def __init__(self) -> None:
        self.conditions: dict[Breakpoint, Condition] = {}
        self._made = 0

    def add(self, condition: Condition, *, temporary: bool = False) -> Notice:
        self._made += 1
        made = Breakpoint(self._made, condition.what, temporary)
        self.conditions[made] = condition
        return Notice(f"{made} `continue` and `reverse-continue` go to it.")

    def hit(self, image: Image, page: Page) -> Breakpoint | None:
        hit = next((one for one, condition in self.conditions.items() if condition.test(image, page)), None)
        if hit and hit.temporary:
            del self.conditions[hit]
        return hit


StopAt = Annotated[
    str, Param("WHAT", "error, compaction, prompt, sealed, a tool, pages or a pattern", completes="tool", rest=True)
]
AsPattern = Annotated[bool, Param("", "take WHAT as a pattern, even if it names something else", short="p")]

_EVENTS = {
    "error": Condition("an error", lambda image, page: page.number in image.analysis(failed_pages)),
    "compaction": Condition(
        "a compaction", lambda image, page: any(one.page == page.number for one in image.compactions)
    ),
    "prompt": Condition("a prompt", lambda _, page: page.kind == "prompt"),
    "sealed": Condition("a sealed page", lambda image, page: page.number in image.sealed),
}


@command("break error", aliases=("b",))
def break_(
    debugger: Debugger,
    what: StopAt,
    *,
    pattern: AsPattern = False,
    ignore_case: IgnoreCase = False,
    fixed: Fixed = False,
) -> Notice:
    """Set a breakpoint, for `continue` to stop at.

    Anything that is not one of the four words, a tool of this session, a page or a range is an RE2 pattern, which is
    looked for in page bodies. A withheld page never matches a pattern. An error is what `errors` lists.
    """
    found = condition(debugger, what, pattern=pattern, ignore_case=ignore_case, fixed=fixed)
    return debugger.state(Breakpoints).add(found)


@command("tbreak error")
def tbreak(
    debugger: Debugger,
    what: StopAt,
    *,
    pattern: AsPattern = False,
    ignore_case: IgnoreCase = False,
    fixed: Fixed = False,
) -> Notice:
    """Set a breakpoint that is deleted when it is first hit."""
    found = condition(debugger, what, pattern=pattern, ignore_case=ignore_case, fixed=fixed)
    return debugger.state(Breakpoints).add(found, temporary=True)


def condition(debugger: Debugger, what: str, *, pattern: bool, ignore_case: bool, fixed: bool) -> Condition:
    if not (pattern or ignore_case or fixed) and (named := _named(debugger, what)):
        return named
    compiled = LinePattern(what, ignore_case=ignore_case, fixed=fixed)
    return Condition(f"text that matches {what}", lambda image, page: any(image.matching([page], compiled)))


def _named(debugger: Debugger, word: str) -> Condition | None:
    if event := _EVENTS.get(word.removesuffix("s")):
        return event
    if tools := tool_names(debugger.image, word):
        return Condition(f"a call of {min(tools)}", lambda _, page: page.kind == "call" and page.tool in tools)
    if word.isascii() and word.isdigit() and len(word) < 16:
        number = debugger.page(int(word)).number
        return Condition(f"page {number}", lambda _, page: page.number == number)
    with suppress(ValueError):
        if pages := pages_named(word, len(debugger.image.pages)):
            return Condition(f"pages {word}", lambda _, page: page.number in pages)
    return None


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
    file = file_named(debugger.image.analysis(touched_files), path, debugger.image.cwd)
    if not (file.edits or reads):
        raise CdbshError(f"{file.name} was read, but never edited; `watch -r {path}` stops at its reads")

    def touches(image: Image, page: Page) -> bool:
        is_wanted = bool(page.paths) and (reads or page.action == "edit")
        return is_wanted and file.path in paths_of(image, page) and succeeded(image, page)

    what = f"a read or an edit of {file.name}" if reads else f"an edit of {file.name}"
    return debugger.state(Breakpoints).add(Condition(what, touches))


class BreakpointList(NamedTuple):
    breakpoints: list[Breakpoint]

    def show(self) -> Iterator[Block]:
        if self.breakpoints:
            yield Grid(
                (right("number"), clipped("stops at")),
                [(str(one.number), f"{one.what}, once" if one.temporary else one.what) for one in self.breakpoints],
            )
        else:
            yield "There are no breakpoints. `break` and `watch` set them."


@command("info breakpoints", name="info breakpoints")
def info_breakpoints(debugger: Debugger) -> BreakpointList:
    """List the breakpoints."""
    return BreakpointList(list(debugger.state(Breakpoints).conditions))


@command("delete 1", aliases=("d",))
def delete(
    debugger: Debugger, number: Annotated[int | None, Param("N", "a breakpoint; by default all", parse=positive)] = None
) -> Notice:
    """Delete a breakpoint, or all of them."""
    conditions = debugger.state(Breakpoints).conditions
    chosen = [breakpoint for breakpoint in conditions if number in (None, breakpoint.number)]
    if number and not chosen:
        raise CdbshError(f"there is no breakpoint {number}; `info breakpoints` lists them")
    for breakpoint in chosen:
        del conditions[breakpoint]
    return Notice(f"Deleted {counted(len(chosen), 'breakpoint')}.")
