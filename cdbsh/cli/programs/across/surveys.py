"""The findings and actions of the sessions that a program goes through."""

from collections.abc import Sequence
from typing import NamedTuple

from cdbsh.cli.programs.across.targets import images_of, listing, unopened
from cdbsh.commands.library.surveys import Survey, surveys_of
from cdbsh.core.errors import DamageError
from cdbsh.library.catalog import Catalog
from cdbsh.library.sync import keep_up
from cdbsh.shell.dispatch import Shell


class Surveyed(NamedTuple):
    session: str  # what `attach` takes
    title: str
    survey: Survey


def surveys(
    shell: Shell,
    targets: Sequence[str],
    project: Sequence[str],
    agent: Sequence[str],
    since: float | None,
    until: float | None,
) -> tuple[list[Surveyed], DamageError | None]:
    """Those named, or else the library's, newest first. A damaged one does not stop the rest."""
    if not targets:
        keep_up(shell.gate, shell.store)
    with Catalog(shell.gate) as catalog:
        listed = listing(targets, catalog, project, agent, since, until)
    if targets:
        # All are opened first, since a later one may teach a credential that an earlier one's findings would quote.
        images = list(images_of(shell, targets, catalog, listed))
        for _, image in images:
            image.refresh()
        return [Surveyed(name, image.title, Survey.of(image)) for name, image in images], None
    found, damaged = surveys_of(catalog, listed)
    surveyed = [Surveyed(one.name, one.title, found[one.id]) for one in listed if one.id in found]
    return surveyed, unopened(damaged) if damaged else None
