"""The findings and actions of the sessions that a program goes through."""

from collections.abc import Sequence
from typing import NamedTuple

from cdbsh.cli.targets import images_of
from cdbsh.commands.common.remembered import Survey, recall, remember, survey_file
from cdbsh.commands.library.filters import chosen
from cdbsh.core.errors import DamageError
from cdbsh.gates import known
from cdbsh.library.catalog import Catalog
from cdbsh.library.listing import Listed
from cdbsh.library.sync import keep_up
from cdbsh.shell.dispatch import Shell
from cdbsh.system.progress import progress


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
        listed = chosen(catalog, project, agent, since, until)
    known_before = known.state()
    found = _surveys(shell, targets, catalog, listed)
    # A later session may have taught a credential that an earlier one's findings quote.
    return found if known.state() == known_before else _surveys(shell, targets, catalog, listed)


def _surveys(
    shell: Shell, targets: Sequence[str], catalog: Catalog, listed: list[Listed]
) -> tuple[list[Surveyed], DamageError | None]:
    if targets:
        images = images_of(shell, targets, catalog, listed)
        return [Surveyed(name, image.title, Survey.of(image)) for name, image in images], None
    # Named before the images are read, so that a decision made meanwhile leaves no stale survey in force.
    files = {one.id: survey_file(one, shell.gate) for one in listed}
    found = {id: survey for id, file in files.items() if (survey := recall(file))}
    missing, failure = [one for one in listed if one.id not in found], None
    with progress("Analysing") as advance:
        try:
            for id, image in images_of(shell, (), catalog, missing):
                if id in files:  # and not an earlier version of a session
                    found[id] = Survey.of(image)
                    remember(files[id], found[id])
                    advance(1, len(missing))
        except DamageError as error:
            failure = error
    return [Surveyed(one.name, one.title, found[one.id]) for one in listed if one.id in found], failure
