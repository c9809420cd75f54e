"""`report`: a post-mortem for a ticket."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, NamedTuple

from cdbsh.commands.causes.errors import errors
from cdbsh.commands.causes.loops import loops
from cdbsh.commands.common.leftovers import KeepNames, show_leftovers
from cdbsh.commands.common.rows import row
from cdbsh.commands.context.compactions import compactions
from cdbsh.commands.context.context import context
from cdbsh.commands.files.files import files
from cdbsh.commands.gate.audit import audit
from cdbsh.commands.pages.info import info
from cdbsh.core.errors import CdbshError
from cdbsh.core.pages import Page
from cdbsh.framework.debugger import Debugger
from cdbsh.framework.declare import Param, command
from cdbsh.framework.params import Force, file_name, page_range
from cdbsh.gates.leftovers import Leftover, leftovers
from cdbsh.gates.people import People
from cdbsh.render.answers import Result
from cdbsh.render.blocks import Block, Styled, parts_of
from cdbsh.render.documents import Document, Quotation, as_html, as_markdown
from cdbsh.system.files import make_folder, write_new
from cdbsh.text.display import strip_ansi
from cdbsh.text.encoding import decode, shortened
from cdbsh.text.wording import size_text

MOST_ROWS = 200
MOST_PAGE_BYTES = 20_000


class Reported(NamedTuple):
    message: str
    people: int  # names and addresses that were replaced
    left: list[Leftover]

    def show(self) -> Iterator[Block]:
        yield self.message
        yield from show_leftovers(self.left)


@command("report --pages 25-43 refund-fee.html")
def report(
    debugger: Debugger,
    file: Annotated[Path, Param("FILE", "a name that ends in .md or .html", parse=file_name, completes="file")],
    *,
    pages: Annotated[slice | None, Param("FROM-TO", "only this part of the conversation", parse=page_range)] = None,
    keep_names: KeepNames = False,
    force: Force = False,
) -> Reported:
    """Write a post-mortem to attach to a ticket, as Markdown or as one HTML page with no scripts.

    It has the summary, the context chart, errors and loops, files, compactions, seals, and the conversation with
    results folded. All of it comes through the gate. A page is cut at 20,000 bytes, and images are left out.
    As in `cdbsh scrub`, people are unnamed, and the random-looking strings that are left are listed.
    """
    render = {".md": as_markdown, ".markdown": as_markdown, ".html": as_html, ".htm": as_html}.get(file.suffix.lower())
    if render is None:
        raise CdbshError(f"cannot tell which format '{file.name[:60]}' should have; end its name in .md or .html")
    seals = audit(debugger)  # first, since it may find more to mask
    results: dict[str, Result] = {
        "Summary": info(debugger),
        "Context": context(debugger),
        "Errors": errors(debugger, limit=MOST_ROWS),
        "Loops": loops(debugger, limit=MOST_ROWS),
        "Files": files(debugger, limit=MOST_ROWS),
        "Compactions": compactions(debugger, limit=MOST_ROWS),
        "Seals": seals,
    }
    sections = {heading: list(_without_hints(result.show())) for heading, result in results.items()}
    image = debugger.image
    chosen = image.pages[pages or slice(None)]
    document = Document(image.title or "An untitled session", sections, _quotations(debugger, chosen))
    people = People(image.cwd, image.project)
    parts = (part.encode() for part in render(document))
    if not keep_names:
        for _, body in image.admitted(chosen):
            people.learn(body)
        parts = (people.replaced(part) for part in parts)
    make_folder(file.parent)
    write_new(file, parts, force=force)
    return Reported(
        message=f"Wrote {file} ({size_text(file.stat().st_size)}).",
        people=people.count,
        left=leftovers((page.number, body[:MOST_PAGE_BYTES]) for page, body in image.admitted(chosen)),
    )


def _without_hints(blocks: Iterable[Block]) -> Iterator[Block]:
    """A report's reader has no prompt at which to type the next command."""
    for block in blocks:
        if isinstance(block, Styled | list):
            yield [part for part in parts_of(block) if part.style != "hint"]
        else:
            yield block


def _quotations(debugger: Debugger, pages: Iterable[Page]) -> Iterator[Quotation]:
    image = debugger.image
    for page in pages:
        body = image.open_body(page) or b""
        about = row(image, page)
        text = f"[sealed: {about.seal}]" if about.withheld else strip_ansi(decode(shortened(body, MOST_PAGE_BYTES)))
        if len(body) > MOST_PAGE_BYTES:
            text += f"\n[cut: {size_text(len(body) - MOST_PAGE_BYTES)} more]"
        folded = page.kind not in ("prompt", "reply")
        label = about.label[:100] if folded and page.kind != "result" else ""
        yield Quotation(kind=page.kind, header=[*about.header, f"  {label}".rstrip()], text=text, folded=folded)
