"""Pass it on: to a ticket."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

from cdbsh.commands import compactions, gate, info, trouble, usage, workspace
from cdbsh.commands._declare import Param, command
from cdbsh.commands._params import Force, file_name, natural
from cdbsh.commands._rows import row
from cdbsh.commands._session import Session
from cdbsh.core import files
from cdbsh.core.errors import CdbshError
from cdbsh.core.pages import Page
from cdbsh.core.text import decode, shortened, size_text, strip_ansi
from cdbsh.core.view import Block, Result, Said, Span
from cdbsh.shell.documents import Document, Quotation, as_html, as_markdown

MOST_ROWS = 200
MOST_PAGE_BYTES = 20_000


def _page_range(text: str) -> slice:
    first, dash, last = text.partition("-")
    try:
        return slice(natural(first or "0"), natural(last or first) + 1 if last or not dash else None)
    except ValueError:
        raise ValueError("a range such as 20-45, or 20-") from None


@command("report --pages 25-43 refund-fee.html")
def report(
    session: Session,
    file: Annotated[Path, Param("FILE", "a name that ends in .md or .html", file_name, completes="file")],
    *,
    pages: Annotated[slice | None, Param("FROM-TO", "only this part of the conversation", _page_range)] = None,
    force: Force = False,
) -> Said:
    """Write a post-mortem to attach to a ticket, as Markdown or as one HTML page with no scripts.

    It has the summary, the context chart, errors and loops, files, compactions, seals, and the conversation with
    results folded. All of it comes through the gate. A page is cut at 20,000 bytes, and images are left out.
    """
    render = {".md": as_markdown, ".markdown": as_markdown, ".html": as_html, ".htm": as_html}.get(file.suffix.lower())
    if render is None:
        raise CdbshError(f"cannot tell which format '{file.name[:60]}' should have; end its name in .md or .html")
    results: dict[str, Result] = {
        "Summary": info.info(session),
        "Context": usage.context(session),
        "Errors": trouble.errors(session, limit=MOST_ROWS),
        "Loops": trouble.loops(session, limit=MOST_ROWS),
        "Files": workspace.files(session, limit=MOST_ROWS),
        "Compactions": compactions.compactions(session, limit=MOST_ROWS),
        "Seals": gate.audit(session),
    }
    sections = {heading: list(_without_hints(result.show())) for heading, result in results.items()}
    conversation = _quotations(session, session.image.pages[pages or slice(None)])
    document = Document(session.image.title or "An untitled session", sections, conversation)
    files.write_new(file, (part.encode() for part in render(document)), force=force)
    return Said(f"Wrote {file} ({size_text(file.stat().st_size)}).")


def _without_hints(blocks: Iterable[Block]) -> Iterator[Block]:
    """A report's reader has no prompt at which to type the next command."""
    for block in blocks:
        yield block._replace(text=block.text.partition(" `")[0]) if isinstance(block, Span) else block


def _quotations(session: Session, pages: Iterable[Page]) -> Iterator[Quotation]:
    image = session.image
    for page in pages:
        body = image.open_body(page) or b""
        about = row(image, page)
        text = f"[sealed: {about.seal}]" if about.sealed else strip_ansi(decode(shortened(body, MOST_PAGE_BYTES)))
        if len(body) > MOST_PAGE_BYTES:
            text += f"\n[cut: {size_text(len(body) - MOST_PAGE_BYTES)} more]"
        folded = page.kind not in ("prompt", "reply")
        label = about.label[:100] if folded and page.kind != "result" else ""
        yield Quotation(page.kind, [*about.header, f"  {label}".rstrip()], text, folded)
