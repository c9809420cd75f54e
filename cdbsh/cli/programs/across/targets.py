"""The sessions that a program goes through: those named, or else the library's."""

from collections.abc import Iterator, Sequence
from typing import Annotated

from cdbsh.commands.library.filters import chosen
from cdbsh.core.errors import DamageError
from cdbsh.framework.declare import Param
from cdbsh.image.pager import Pager
from cdbsh.image.safe import Image
from cdbsh.library.catalog import Catalog
from cdbsh.library.listing import Listed
from cdbsh.library.search import Search
from cdbsh.library.targets import open_target
from cdbsh.render.output import warn
from cdbsh.shell.dispatch import Shell

Targets = Annotated[
    Sequence[str],
    Param("TARGET", "transcripts, images or sessions; by default the library", completes="file", repeat=True),
]


def listing(
    targets: Sequence[str],
    catalog: Catalog,
    project: Sequence[str],
    agent: Sequence[str],
    since: float | None,
    until: float | None,
) -> list[Listed]:
    """The library's sessions that pass the filters, unless targets were named."""
    if not targets:
        return chosen(catalog, project, agent, since, until)
    if project or agent or since or until:
        warn("--project, --agent, --since and --until choose from the library, and do not apply to a TARGET")
    return []


def images_of(
    shell: Shell, targets: Sequence[str], catalog: Catalog, listed: list[Listed]
) -> Iterator[tuple[str, Image]]:
    if targets:
        yield from ((target, Pager(open_target(target, shell.gate, shell.store))) for target in targets)
        return
    within = Search(catalog, listed)
    yield from ((one.id, image) for one, image in within.each_image())
    if within.damaged:
        raise unopened(within.damaged)


def unopened(ids: Sequence[str]) -> DamageError:
    return DamageError(f"these sessions cannot be opened: {', '.join(ids)}; run `cdbsh check` on them")
