"""The programs, and the options that they all take."""

from collections.abc import Sequence
from typing import Annotated

from cdbsh.commands._declare import Param, Registry, parameters_of
from cdbsh.shell.dispatch import Shell

PROGRAMS = Registry("cdbsh.programs", ("attach", "library", "sync"))


def configure(
    shell: Shell,
    *,
    json: Annotated[bool, Param("", "print one JSON object for each result")] = False,
    gate: Annotated[Sequence[str], Param("NAME", "add a gate to the built-in one", repeat=True)] = (),
    store: Annotated[str | None, Param("NAME", "the store for new images")] = None,
    ranker: Annotated[str | None, Param("NAME", "the ranker: bm25, semantic or a plugin")] = None,
) -> None:
    shell.output.json |= json
    shell.use_plugins(gate, store, ranker)


COMMON_OPTIONS = parameters_of(configure)
