"""Look across many sessions."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any, NamedTuple

from cdbsh.commands._declare import Param, command
from cdbsh.commands._rows import row
from cdbsh.commands.library import OnlyAgent, OnlyProject, Since, Until, chosen
from cdbsh.core.errors import CdbshError, DamageError, SealedError
from cdbsh.core.text import counted
from cdbsh.core.view import Block, Grid, Raw, Span, cite, dim
from cdbsh.image.pager import Image
from cdbsh.library.catalog import Catalog
from cdbsh.library.listing import Listed
from cdbsh.library.search import Search
from cdbsh.library.targets import open_target
from cdbsh.shell.dispatch import Shell
from cdbsh.shell.output import json_line

Targets = Annotated[
    Sequence[str],
    Param("TARGET", "transcripts, images or sessions; by default the library", completes="file", repeat=True),
]


def _images(
    shell: Shell, targets: Sequence[str], catalog: Catalog, listed: list[Listed]
) -> Iterator[tuple[str, Image]]:
    if targets:
        yield from ((target, open_target(target, shell.gate, shell.store)) for target in targets)
        return
    within = Search(catalog, listed)
    yield from ((one.id, image) for one, image in within.each_image())
    if within.damaged:
        raise DamageError(f"these sessions cannot be opened: {', '.join(within.damaged)}; run `cdbsh check` on them")


class Landing(NamedTuple):
    session: str
    page: int
    reason: str
    rule: str
    preview: str
    advice: str


class Audit(NamedTuple):
    findings: list[Landing]
    audited: int
    failure: CdbshError | None

    def show(self) -> Iterator[Block]:
        rows = [
            (Span(one.session, "heading"), cite(one.page), Span(one.rule, "sealed"), one.preview)
            for one in self.findings
        ]
        if rows:
            yield Grid(("session", ">page", "rule", "*found"), rows)
        hit = len({one.session for one in self.findings})
        yield f"{counted(len(rows), 'finding')} in {hit:,} of {counted(self.audited, 'session')}."
        if rows:
            yield dim(f"`cdbsh attach {self.findings[0].session} -c audit` says where one went, and what to do.")


@command("cdbsh audit --since 1w --check")
def audit(
    shell: Shell,
    targets: Targets = (),
    *,
    check: Annotated[bool, Param("", "exit with 3 if anything is found, to fail a CI job")] = False,
    project: OnlyProject = "",
    agent: OnlyAgent = "",
    since: Since = None,
    until: Until = None,
) -> Audit:
    """List the sessions in which a credential or an injection landed."""
    from cdbsh.image.forensics import sightings

    findings: list[Landing] = []
    failure: CdbshError | None = None
    with Catalog(shell.gate) as catalog:
        listed = chosen(catalog, project, agent, since, until)
    try:
        for name, image in _images(shell, targets, catalog, [one for one in listed if one.sealed or not one.pages]):
            findings += [Landing(name, *found) for found in sightings(image) if found.reason != "pollution"]
    except DamageError as error:
        failure = error
    if check and findings:
        failure = SealedError("the audit found sealed content; rotate what leaked, or waive it with `clear --waive`")
    return Audit(findings, len(targets or listed), failure)


class Export(NamedTuple):
    pages: Iterator[dict[str, Any]]

    def show(self) -> Iterator[Block]:
        return (Raw(json_line(page)) for page in self.pages)


@command("cdbsh export > pages.jsonl")
def export(
    shell: Shell,
    targets: Targets = (),
    *,
    project: OnlyProject = "",
    agent: OnlyAgent = "",
    since: Since = None,
    until: Until = None,
) -> Export:
    """Print page tables as JSON Lines, for DuckDB or Spark.

    Each line is a row of `bt`, with its session, agent and project. No page body is read.
    """
    with Catalog(shell.gate) as catalog:
        listed = chosen(catalog, project, agent, since, until)
    return Export(
        {"session": name, "agent": image.table.agent, "project": image.table.cwd, **row(image, page)._asdict()}
        for name, image in _images(shell, targets, catalog, listed)
        for page in image.pages
    )
