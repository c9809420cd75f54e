"""Look at pages: the table, and one page."""

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Annotated, NamedTuple

from cdbsh.analysis.selection import select
from cdbsh.commands._declare import Param, command
from cdbsh.commands._params import Force, OnlyErrors, OnlyKind, OnlySealed, OnlyThread, OnlyTool, file_name, page_number
from cdbsh.commands._rows import Row, row
from cdbsh.commands._session import Session
from cdbsh.core import files
from cdbsh.core.errors import CdbshError, SealedError, UsageError
from cdbsh.core.pages import MAIN, Page
from cdbsh.core.text import counted, encode, size_text
from cdbsh.core.view import Block, Code, Grid, Line, Raw, Said, Span, cite, clock, dim
from cdbsh.image.pager import Image

FORMATS = {"r": "raw bytes", "x": "hex", "n": "numbered lines", "t": "plain text, an edit too"}


class Backtrace(NamedTuple):
    pages: list[Row]

    def show(self) -> Iterator[Block]:
        if not self.pages:
            yield "No page matches. `bt` alone lists them all."
            return
        first = {page.digest: page for page in reversed(self.pages) if page.kind == "note"}
        shown = [page for page in self.pages if page.kind != "note" or page.error or first[page.digest] is page]
        yield Grid((">page", "time", "what", ">size", "*about"), _steps(shown))
        if len(shown) < len(self.pages):
            yield dim(f"Not shown: {counted(len(self.pages) - len(shown), 'note')} that only repeated an earlier one.")


def _steps(pages: list[Row]) -> Iterator[list[Line]]:
    results = {page.page: page for page in pages if page.kind == "result"}
    shared = {page.partner for page in pages if page.kind == "call"}
    for page in pages:
        if page.page in shared:
            continue
        outcome = results.get(page.partner, page) if page.kind == "call" and page.partner is not None else page
        number = cite(page.page) if outcome is page else Span(f"{page.page}→{outcome.page}", "page")
        flags = [part for flag in dict.fromkeys(outcome.flags + page.flags) for part in (flag, " ")]
        thread = [] if page.thread == MAIN else [dim(f"[{page.thread[:8]}] ")]
        about: Line = [*thread, *flags, page.description]
        yield [number, dim(clock(page.time)), page.what, dim(size_text(outcome.bytes)), about]


def _steps_wanted(text: str) -> int:
    if not text.removeprefix("-").isdecimal() or len(text) > 15:
        raise ValueError("a number of steps")
    return int(text)


@command("bt --tool Bash --errors", aliases=("where", "backtrace"), mcp=True)
def bt(
    session: Session,
    count: Annotated[int | None, Param("N", "only the last N steps, or with -N the first", _steps_wanted)] = None,
    *,
    tool: OnlyTool = None,
    kind: OnlyKind = None,
    thread: OnlyThread = None,
    errors: OnlyErrors = False,
    sealed: OnlySealed = False,
) -> Backtrace:
    """List the session's steps, from the page table alone.

    A call and its result share a row: 4→5 is call 4 and result 5. After `bt N`, Enter shows N more.
    """
    return _backtrace(session, select(session.image, tool, kind, thread, errors, sealed), count)


def _backtrace(session: Session, pages: list[Page], count: int | None) -> Backtrace:
    if count is not None:
        joined = {page.partner for page in pages if page.kind == "call"}
        steps = [page for page in pages if page.number not in joined]
        chosen = steps[:-count] if count < 0 else steps[max(0, len(steps) - count) :]
        numbers = {page.number for page in chosen} | {page.partner for page in chosen if page.kind == "call"}
        if rest := [page for page in pages if page.number not in numbers]:
            session.again = partial(_backtrace, session, rest, count)
        pages = [page for page in pages if page.number in numbers]
    return Backtrace([row(session.image, session.image.pages[page.number]) for page in pages])


class Place(NamedTuple):
    page: int
    first_line: int | None = None
    last_line: int | None = None


def _place(text: str) -> Place:
    page, _, lines = text.partition(":")
    if not lines:
        return Place(page_number(page))
    first, dash, last = lines.partition("-")
    if not (first + last).isdecimal() or len(lines) > 30 or not 0 < int(first or 1) <= int(last or first):
        raise ValueError("lines as in 12:40, 12:40-60 or 12:40-")
    return Place(page_number(page), int(first or 1), int(last) if last else None if dash else int(first))


class Examined(NamedTuple):
    page: int
    text: str
    about: Row
    first_line: int | None
    format: str
    language: str
    diff: str

    def show(self) -> Iterator[Block]:
        if self.format == "r":
            yield Raw(encode(self.text))
            return
        yield self.about.header
        if self.about.label and (self.about.kind == "result" or self.diff):
            yield Grid(["*"], [[Span(self.about.label, "command")]])
        if self.format == "x":
            yield Code("\n".join(_hex_dump(encode(self.text))))
        elif self.diff:
            yield Code(self.diff, "diff")
        elif self.text:
            yield Code(self.text, self.language, self.first_line, wrap=self.language == "markdown")
        elif not self.about.pictures:
            yield dim("(empty)")
        if self.about.pictures:
            yield dim(f"{counted(self.about.pictures, 'image')}: save with `x --save FILE {self.page}`")


@command("x 5:40-60", mcp=True)
def x(
    session: Session,
    page: Annotated[
        Place | str | int | None,
        Param("PAGE[:LINES]", "a page, by default the current one, and its lines FROM-TO", _place, completes="page"),
    ] = None,
    *,
    format: Annotated[
        str,
        Param("FMT", "; ".join(map(": ".join, FORMATS.items())), completes=tuple(FORMATS), slash=True, local=True),
    ] = "",
    save: Annotated[
        Path | None, Param("FILE", "write the page's images to FILE", file_name, completes="file", local=True)
    ] = None,
    force: Force = False,
) -> Examined | Said:
    """Show one page, through the gate.

    An edit is shown as a diff. `x/r PAGE` writes the exact bytes to a pipe or a file. Enter goes on to the next
    lines, or the next page.
    """
    place = page if isinstance(page, Place) else _place(str(session.position if page is None else page))
    image, chosen = session.image, session.page(place.page)
    if save:
        return _save_pictures(image, chosen, save, force)
    if chosen.number + 1 < len(image.pages):
        session.again = partial(x, session, chosen.number + 1, format=format)
    text = image.text(chosen)
    if place.first_line:
        lines = text.removesuffix("\n").split("\n")
        if place.first_line > len(lines):
            raise CdbshError(f"page {chosen.number} has {counted(len(lines), 'line')}; ask for a line within it")
        text = "\n".join(lines[place.first_line - 1 : place.last_line])
        if place.last_line and place.last_line < len(lines):
            following = Place(chosen.number, place.last_line + 1, 2 * place.last_line - place.first_line + 1)
            session.again = partial(x, session, following, format=format)
    diff = "" if format or place.first_line else _edit_as_diff(image, chosen)
    first_line = place.first_line or (1 if format == "n" else None)
    language = "" if format == "t" else language_of(image, chosen, text)
    return Examined(chosen.number, text, row(image, chosen), first_line, format, language, diff)


def language_of(image: Image, page: Page, text: str) -> str:
    paths = image.call_of(page).paths
    if page.kind in ("prompt", "reply", "thinking", "summary"):
        return "markdown"
    if paths and not page.error and (page.kind, page.action) in (("result", "read"), ("call", "edit")):
        return paths[0]
    if page.kind == "call":
        return "bash" if page.action == "run" else ""
    return "diff" if text.startswith("diff --git") else "json" if text.startswith(('{"', "{\n", "[{", "[\n")) else ""


def _edit_as_diff(image: Image, page: Page) -> str:
    if page.kind != "call" or page.facts is None:
        return ""
    from cdbsh.analysis.diffing import hunks

    try:
        facts = image.facts(page)
    except SealedError:
        return ""
    if any(fact.verb != "edit" for fact in facts) or len(page.paths) > 1:
        return ""
    changes = (hunks(fact.old + "\n", fact.text + "\n", context=len(fact.old)) for fact in facts)
    return "@@\n".join("".join(list(change)[1:]) for change in changes)


def _save_pictures(image: Image, page: Page, file: Path, force: bool) -> Said:
    pictures = [image.picture(page, index) for index in range(len(page.pictures))]
    if not pictures:
        raise UsageError(f"page {page.number} holds no image; `x/r {page.number}` gives its text")
    names = [file, *(file.with_stem(f"{file.stem}-{number}") for number in range(2, len(pictures) + 1))]
    for name, picture in zip(names, pictures, strict=True):
        files.write_new(name, picture, force=force)
    return Said(f"Wrote {', '.join(map(str, names))}.")


def _hex_dump(data: bytes) -> Iterable[str]:
    visible = bytes(byte if 32 <= byte < 127 else ord(".") for byte in range(256))
    for offset in range(0, len(data), 16):
        part = data[offset : offset + 16]
        yield f"{offset:08x}  {part.hex(' '):<47}  {part.translate(visible).decode()}"
