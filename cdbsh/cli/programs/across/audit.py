"""`cdbsh audit`: where a credential or an injection landed."""

from collections.abc import Iterable, Iterator
from typing import Annotated, NamedTuple

from cdbsh.cli.programs.across.targets import Targets, images_of, listing
from cdbsh.commands.library.filters import OnlyAgent, OnlyProject, Since, Until
from cdbsh.core.errors import CdbshError, DamageError, SealedError
from cdbsh.framework.declare import Param, command
from cdbsh.gates import known
from cdbsh.image.safe import Image
from cdbsh.library.catalog import Catalog
from cdbsh.library.sync import keep_up
from cdbsh.render.answers import Answer, answer
from cdbsh.render.blocks import Block, Grid, Styled, cite, clipped, dim, left, right
from cdbsh.shell.dispatch import Shell
from cdbsh.system.progress import progress
from cdbsh.text.wording import counted


class Landing(NamedTuple):
    session: str
    page: int
    reason: str
    rule: str
    preview: str
    advice: str
    outside: str


class LibraryAudit(NamedTuple):
    findings: list[Landing]
    audited: int

    def show(self) -> Iterator[Block]:
        if not self.findings:
            yield f"The gate found nothing in {counted(self.audited, 'session')}."
            return
        rows = [
            (Styled(one.session, "heading"), cite(one.page), Styled(one.rule, "sealed"), _found(one))
            for one in self.findings
        ]
        yield Grid((left("session"), right("page"), left("rule"), clipped("found")), rows)
        hit = len({one.session for one in self.findings})
        yield f"{counted(len(rows), 'finding')} in {hit:,} of {counted(self.audited, 'session')}."
        yield dim(f"`cdbsh attach {self.findings[0].session} -c audit` says where one went, and what to do.")


def _found(one: Landing) -> str:
    return f"{one.preview} (in no page: {one.outside})".strip() if one.outside else one.preview


@command("cdbsh audit --since 1w --check")
def audit(
    shell: Shell,
    targets: Targets = (),
    *,
    check: Annotated[bool, Param("", "exit with 3 if anything is found, to fail a CI job")] = False,
    project: OnlyProject = (),
    agent: OnlyAgent = (),
    since: Since = None,
    until: Until = None,
) -> Answer[LibraryAudit]:
    """List the sessions in which a credential or an injection landed, in a page or anywhere else in their files.

    With no target it first syncs what was synced before. With --check, having nothing to audit is a failure.
    """
    if not targets:
        keep_up(shell.gate, shell.store)
    with Catalog(shell.gate) as catalog:
        listed = listing(targets, catalog, project, agent, since, until)
    total, known_before = len(targets or listed), known.state()
    findings, failure = _landings(images_of(shell, targets, catalog, listed), total)
    if known.state() != known_before:  # a later session has taught what an earlier one may hold
        findings, failure = _landings(images_of(shell, targets, catalog, listed), total)
    if check and findings:
        failure = SealedError("the audit found sealed content; rotate what leaked, or waive it with `clear --waive`")
    elif check and not total:
        failure = CdbshError("there is no session to audit; name a transcript, or run `cdbsh sync`")
    return answer(LibraryAudit(findings, total), failure=failure)


def _landings(images: Iterable[tuple[str, Image]], total: int) -> tuple[list[Landing], CdbshError | None]:
    findings: list[Landing] = []
    with progress("Auditing") as advance:
        try:
            for name, image in images:
                strays = image.strays()
                findings += [Landing(name, *one) for one in (*image.sightings(), *strays) if one.reason != "pollution"]
                advance(1, total)
        except DamageError as error:
            return findings, error
    return findings, None
