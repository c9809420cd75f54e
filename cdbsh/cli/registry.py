"""The programs, and the options that they all take."""

from collections.abc import Sequence
from typing import Annotated, Any

from cdbsh.framework.declare import Command, Param, parameters_of
from cdbsh.framework.registry import Registry
from cdbsh.render.answers import Result
from cdbsh.shell.dispatch import Shell

PROGRAMS = Registry(["cdbsh.cli.programs", *(f"cdbsh.cli.programs.{group}" for group in ("across", "images", "live"))])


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


def with_common_options(program: Command) -> Command:
    """A program as it is typed: after `cdbsh`, and with the options that they all take."""

    def run(shell: Shell, **values: Any) -> Result | None:
        configure(shell, **{option.name: values.pop(option.name) for option in COMMON_OPTIONS if option.name in values})
        return program.function(shell, **values)

    return program._replace(
        name=f"cdbsh {program.name}", function=run, parameters=[*program.parameters, *COMMON_OPTIONS]
    )
