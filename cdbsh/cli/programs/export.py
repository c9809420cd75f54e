"""`cdbsh export`: page tables as JSON Lines."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from cdbsh.cli.targets import Targets, images_of
from cdbsh.commands.common.rows import row
from cdbsh.commands.library.filters import OnlyAgent, OnlyProject, Since, Until, chosen
from cdbsh.framework.declare import command
from cdbsh.library.catalog import Catalog
from cdbsh.render.blocks import Block, Raw
from cdbsh.render.json import json_line
from cdbsh.shell.dispatch import Shell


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
        {"session": name, "agent": image.agent, "project": image.cwd, **row(image, page)._asdict()}
        for name, image in images_of(shell, targets, catalog, listed)
        for page in image.pages
    )
