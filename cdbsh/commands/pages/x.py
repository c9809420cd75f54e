"""`x`: one page."""

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Annotated, NamedTuple

from cdbsh.analysis.files.diffing import hunks
from cdbsh.commands.common.rows import Row, row
from cdbsh.core.errors import CdbshError, SealedError, UsageError
from cdbsh.core.pages import Page
from cdbsh.framework.debugger import Debugger
from cdbsh.framework.declare import Param, command
from cdbsh.framework.params import Force, file_name, page_number
from cdbsh.image.safe import Image
from cdbsh.render.answers import Answer, Notice, answer
from cdbsh.render.blocks import Block, Code, Raw, Styled, clipped_line, dim
from cdbsh.system import files
from cdbsh.text.display import without_colors
from cdbsh.text.encoding import decode, encode
from cdbsh.text.wording import counted

FORMATS = {"r": "raw bytes", "x": "hex", "n": "numbered lines", "t": "plain text, an edit and colour codes too"}


class PageLines(NamedTuple):
    page: int
    first_line: int | None = None
    last_line: int | None = None


def _page_lines(text: str) -> PageLines:
    page, _, lines = text.partition(":")
    if not lines:
        return PageLines(page_number(page))
    first, dash, last = lines.partition("-")
    if not (first + last).isdecimal() or len(lines) > 30 or not 0 < int(first or 1) <= int(last or first):
        raise ValueError("lines as in 12:40, 12:40-60 or 12:40-")
    return PageLines(page_number(page), int(first or 1), int(last) if last else None if dash else int(first))


PageAndLines = Annotated[
    PageLines | None,
    Param(
        "PAGE[:LINES]", "a page, by default the current one, and its lines FROM-TO", parse=_page_lines, completes="page"
    ),
]
ShownAs = Annotated[str, Param("FMT", "how to show it", choices=FORMATS, slash=True, local=True)]
SaveTo = Annotated[
    Path | None, Param("FILE", "write the page's images to FILE", parse=file_name, completes="file", local=True)
]


class Examined(NamedTuple):
    page: int
    text: str
    about: Row
    first_line: int | None
    diff: str  # an edit's

    def show(self, format: str = "", language: str = "") -> Iterator[Block]:
        if format == "r":
            yield Raw(encode(self.text))
            return
        yield self.about.header
        if self.about.label and (self.about.kind == "result" or self.diff):
            yield clipped_line(Styled(self.about.label, "command"))
        if format == "x":
            yield Code("\n".join(_hex_dump(encode(self.text))))
        elif self.diff:
            yield Code(self.diff, "diff")
        elif self.text:
            text = without_colors(self.text) if self.about.kind == "result" and format != "t" else self.text
            yield Code(text, language, self.first_line, wrap=language == "markdown")
        elif not self.about.pictures:
            yield dim("(empty)")
        if self.about.pictures:
            yield dim(f"{counted(self.about.pictures, 'image')}: save with `x --save FILE {self.page}`")


@command("x 5:40-60", mcp=True)
def x(
    debugger: Debugger, page: PageAndLines = None, *, format: ShownAs = "", save: SaveTo = None, force: Force = False
) -> Answer[Examined] | Notice:
    """Show one page, through the gate.

    Credentials are masked, an edit is shown as a diff, and a result without its colour codes. `x/r PAGE` writes the
    exact bytes to a pipe or a file, so it refuses a masked page. Enter goes on to the next lines, or the next page.
    """
    place = page or PageLines(debugger.position)
    image, chosen = debugger.image, debugger.page(place.page)
    if save:
        return _save_pictures(image, chosen, save, force)
    if chosen.number + 1 < len(image.pages):  # set first, so that Enter goes on past a page that is refused
        debugger.again = partial(x, debugger, PageLines(chosen.number + 1), format=format)
    text = decode(image.exact(chosen)) if format == "r" else image.text(chosen)
    if place.first_line:
        text, following = _lines_of(text, chosen, place.first_line, place.last_line)
        if following:
            debugger.again = partial(x, debugger, following, format=format)
    diff = "" if format or place.first_line else _edit_as_diff(image, chosen)
    first_line = place.first_line or (1 if format == "n" else None)
    language = "" if format == "t" else language_of(image, chosen, text)
    return answer(
        Examined(page=chosen.number, text=text, about=row(image, chosen), first_line=first_line, diff=diff),
        format=format,
        language=language,
    )


def _lines_of(text: str, page: Page, first: int, last: int | None) -> tuple[str, PageLines | None]:
    """Those lines, and the place of as many again if the page has more."""
    lines = text.removesuffix("\n").split("\n")
    if first > len(lines):
        raise CdbshError(f"page {page.number} has {counted(len(lines), 'line')}; ask for a line within it")
    following = None
    if last and last < len(lines):
        following = PageLines(page=page.number, first_line=last + 1, last_line=last + (last - first + 1))
    return "\n".join(lines[first - 1 : last]), following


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

    try:
        facts = image.facts(page)
    except SealedError:
        return ""
    if any(fact.verb != "edit" for fact in facts) or len(page.paths) > 1:
        return ""
    changes = (hunks(fact.old + "\n", fact.text + "\n", context=len(fact.old)) for fact in facts)
    return "@@\n".join("".join(list(change)[1:]) for change in changes)


def _save_pictures(image: Image, page: Page, file: Path, force: bool) -> Notice:
    pictures = [image.picture(page, index) for index in range(len(page.pictures))]
    if not pictures:
        raise UsageError(f"page {page.number} holds no image; `x/r {page.number}` gives its text")
    names = [file, *(file.with_stem(f"{file.stem}-{number}") for number in range(2, len(pictures) + 1))]
    for name, picture in zip(names, pictures, strict=True):
        files.write_new(name, picture, force=force)
    return Notice(f"Wrote {', '.join(map(str, names))}.")


def _hex_dump(data: bytes) -> Iterable[str]:
    visible = bytes(byte if 32 <= byte < 127 else ord(".") for byte in range(256))
    for offset in range(0, len(data), 16):
        part = data[offset : offset + 16]
        yield f"{offset:08x}  {part.hex(' '):<47}  {part.translate(visible).decode()}"
