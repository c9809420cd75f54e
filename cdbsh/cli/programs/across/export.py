"""`cdbsh export`: page tables as JSON Lines."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from cdbsh.cli.programs.across.targets import Targets, images_of, listing
from cdbsh.commands.common.rows import row
from cdbsh.commands.library.filters import OnlyAgent, OnlyProject, Since, Until
from cdbsh.framework.declare import command
from cdbsh.image.safe import Image
from cdbsh.library.catalog import Catalog
from cdbsh.render.blocks import Block, Raw
from cdbsh.render.json import json_line
from cdbsh.shell.dispatch import Shell

TOKENS = ("input", "output", "cache_read", "cache_write")


class Export(NamedTuple):
    pages: Iterator[dict[str, Any]]

    def show(self) -> Iterator[Block]:
        return (Raw(json_line(page)) for page in self.pages)


@command("cdbsh export > pages.jsonl")
def export(
    shell: Shell,
    targets: Targets = (),
    *,
    project: OnlyProject = (),
    agent: OnlyAgent = (),
    since: Since = None,
    until: Until = None,
) -> Export:
    """Print page tables as JSON Lines, for DuckDB or Spark.

    Each line is a row of `bt`, with its session, agent and project. The first page of each turn also has its
    `model`, and its `input`, `output`, `cache_read` and `cache_write` tokens. No page body is read.
    """
    with Catalog(shell.gate) as catalog:
        listed = listing(targets, catalog, project, agent, since, until)
    current = (
        (name, image)
        for name, image in images_of(shell, targets, catalog, listed)
        if targets or catalog.images[name].role in ("listed", "thread")
    )
    return Export(line for name, image in current for line in _lines(name, image))


def _lines(name: str, image: Image) -> Iterator[dict[str, Any]]:
    usage: dict[int, dict[str, Any]] = {}
    for turn in sorted(image.turns, key=lambda turn: turn.aside):  # so that a page's own model names it
        used = usage.setdefault(turn.page, {"model": turn.model} | dict.fromkeys(TOKENS, 0))
        used |= {name: used[name] + getattr(turn, name) for name in TOKENS}
    session = {"session": name, "agent": image.agent, "project": image.project}
    for page in image.pages:
        yield session | row(image, page)._asdict() | usage.get(page.number, dict.fromkeys(("model", *TOKENS)))
