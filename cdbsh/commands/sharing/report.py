"""`report`: a post-mortem to send to a colleague."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, NamedTuple

from cdbsh.analysis.activity import Activities
from cdbsh.analysis.cost.spending import Spending
from cdbsh.analysis.files.history import FileHistory
from cdbsh.analysis.findings.ranked import findings, notable
from cdbsh.analysis.findings.runs import runs
from cdbsh.analysis.subagents import thread_summaries
from cdbsh.commands.common.leftovers import KeepNames, show_leftovers
from cdbsh.commands.gate.audit import AuditFinding, audit
from cdbsh.commands.pages.info import info
from cdbsh.commands.pages.outline import outline
from cdbsh.commands.sharing.reporting import overview
from cdbsh.commands.sharing.reporting.changes import file_changes
from cdbsh.commands.sharing.reporting.conversation import Narrator
from cdbsh.core.errors import CdbshError
from cdbsh.core.pages import MAIN, Page
from cdbsh.framework.debugger import Debugger
from cdbsh.framework.declare import Param, command
from cdbsh.framework.params import Force, file_name, page_range
from cdbsh.gates.leftovers import Leftover, leftovers
from cdbsh.gates.people import People
from cdbsh.image.safe import Image
from cdbsh.render.blocks import Block
from cdbsh.render.report.document import Document, FileChanges, SideConversation, Withholding, pages_in
from cdbsh.render.report.markdown import as_markdown
from cdbsh.system.files import make_folder, write_new
from cdbsh.system.progress import progress
from cdbsh.text.encoding import decode, encode
from cdbsh.text.wording import size_text

STAGES = 3  # screening, gathering and writing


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
    """Write a post-mortem to send to a colleague, as one HTML page with no scripts, or as Markdown.

    It has the verdict, the findings, a timeline, the diffs, and the conversation with its calls folded. All of it
    comes through the gate. A long page keeps its first and last 10,000 characters, and images are left out.
    As in `cdbsh scrub`, people are unnamed, and the random-looking strings that are left are listed.
    """
    from cdbsh.render.report.html import as_html  # the Markdown parser is slow to import

    write = {".md": as_markdown, ".markdown": as_markdown, ".html": as_html, ".htm": as_html}.get(file.suffix.lower())
    if write is None:
        raise CdbshError(f"cannot tell which format '{file.name[:60]}' should have; end its name in .md or .html")
    with progress("Writing the report") as advance:
        advance(0, STAGES)
        sighted = audit(debugger).findings  # first, since it may find more to mask
        advance(1, STAGES)
        document = _document(debugger, pages, sighted)
        advance(1, STAGES)
        people = People() if keep_names else _people_in(debugger.image, document)
        parts = write(document, str if keep_names else lambda text: decode(people.replaced(encode(text))))
        make_folder(file.parent)
        write_new(file, (part.encode() for part in parts), force=force)
    return Reported(
        message=f"Wrote {file} ({size_text(file.stat().st_size)}).",
        people=people.count,
        left=leftovers(_quoted(document)),
    )


def _document(debugger: Debugger, part: slice | None, sighted: Sequence[AuditFinding]) -> Document:
    """With a part, the figures and the timeline are still the whole session's, but nothing else is quoted."""
    image = debugger.image
    chosen = image.pages[part or slice(None)]
    numbers = {page.number for page in chosen}
    found = notable(debugger.image.analysis(findings))
    callouts = [overview.callout(one) for one in found if one.page in numbers]
    all_runs = debugger.image.analysis(runs)
    narrator = Narrator(
        image,
        chosen,
        activities=debugger.image.analysis(Activities),
        runs=all_runs,
        cited={page for one in callouts for page in one.pages},
    )
    threads = {name: list(narrator.episodes(pages)) for name, pages in _by_thread(chosen).items()}
    shown = {page for episodes in threads.values() for page in pages_in(episodes)}
    tasks = {thread.id: thread.task for thread in thread_summaries(image)}
    about = info(debugger).result
    changes = FileChanges() if part else file_changes(debugger.image.analysis(FileHistory))
    return Document(
        title=overview.title(image),
        facts=overview.facts(about),
        verdict=list(overview.tiles(about, found, all_runs, debugger.image.analysis(Spending).total, changes)),
        caveats=[*overview.caveats(about), *_partiality(chosen, about.pages)],
        findings=callouts,
        course=overview.course(image, all_runs, found, shown),
        chapters=[overview.chapter(image, one) for one in outline(debugger).prompts if one.page in numbers],
        changes=changes,
        conversation=threads.pop(MAIN, []),
        subagents=[SideConversation(tasks[name] or name, episodes) for name, episodes in threads.items() if episodes],
        withholdings=[_withholding(one) for one in sighted if one.page in numbers],
        shown=shown,
        footer="Written by cdbsh. The credentials and planted instructions that it found are left out.",
    )


def _people_in(image: Image, document: Document) -> People:
    people = People(image.cwd, image.project)
    for _, text in _quoted(document):
        people.learn(text)
    return people


def _by_thread(pages: Sequence[Page]) -> dict[str, list[Page]]:
    threads: dict[str, list[Page]] = {}
    for page in pages:
        threads.setdefault(page.thread, []).append(page)
    return threads


def _partiality(chosen: Sequence[Page], pages: int) -> list[str]:
    if len(chosen) == pages:
        return []
    part = f"pages {chosen[0].number} to {chosen[-1].number}" if chosen else "no page"
    return [f"This report has {part} of {pages:,}. Its figures and its timeline are those of the whole session."]


def _withholding(found: AuditFinding) -> Withholding:
    place = found.outside or found.source
    return Withholding(page=found.page, what=found.reason, source=f"{found.rule}, in {place}", advice=found.advice)


def _quoted(document: Document) -> Iterator[tuple[int, bytes]]:
    """The texts that it takes from the session, each with its page."""
    for episodes in (document.conversation, *(side.episodes for side in document.subagents)):
        yield from ((one.page, encode(one.text)) for episode in episodes for one in episode.quotations)
    yield from ((file.page, encode(file.diff)) for file in document.changes.files)
