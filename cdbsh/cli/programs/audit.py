"""`cdbsh audit`: where a credential or an injection landed."""

from collections.abc import Iterator
from typing import Annotated, NamedTuple

from cdbsh.cli.targets import Targets, images_of
from cdbsh.commands.library.filters import OnlyAgent, OnlyProject, Since, Until, chosen
from cdbsh.core.errors import CdbshError, DamageError, SealedError
from cdbsh.framework.declare import Param, command
from cdbsh.library.catalog import Catalog
from cdbsh.render.answers import Answer, answer
from cdbsh.render.blocks import Block, Grid, Styled, cite, clipped, dim, left, right
from cdbsh.shell.dispatch import Shell
from cdbsh.text.wording import counted


class Landing(NamedTuple):
    session: str
    page: int
    reason: str
    rule: str
    preview: str
    advice: str


class LibraryAudit(NamedTuple):
    findings: list[Landing]
    audited: int

    def show(self) -> Iterator[Block]:
        rows = [
            (Styled(one.session, "heading"), cite(one.page), Styled(one.rule, "sealed"), one.preview)
            for one in self.findings
        ]
        if rows:
            yield Grid((left("session"), right("page"), left("rule"), clipped("found")), rows)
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
) -> Answer[LibraryAudit]:
    """List the sessions in which a credential or an injection landed."""

    findings: list[Landing] = []
    failure: CdbshError | None = None
    with Catalog(shell.gate) as catalog:
        listed = chosen(catalog, project, agent, since, until)
    try:
        for name, image in images_of(shell, targets, catalog, [one for one in listed if one.sealed or not one.pages]):
            findings += [Landing(name, *found) for found in image.sightings() if found.reason != "pollution"]
    except DamageError as error:
        failure = error
    if check and findings:
        failure = SealedError("the audit found sealed content; rotate what leaked, or waive it with `clear --waive`")
    return answer(LibraryAudit(findings, len(targets or listed)), failure=failure)
