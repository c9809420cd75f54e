"""`cdbsh --help`, and the help of each program."""

from collections.abc import Iterator
from typing import NamedTuple

from cdbsh.commands._declare import Command
from cdbsh.core.view import Block, Span, dim
from cdbsh.programs._registry import COMMON_OPTIONS, PROGRAMS
from cdbsh.shell.help import Topic, argument, argument_grid, summaries, topic


class Overview(NamedTuple):
    programs: list[Topic]

    def show(self) -> Iterator[Block]:
        yield [Span("cdbsh", "heading"), ": gdb for finished AI-agent sessions"]
        yield from (summaries(self.programs), "Each of them takes:")
        yield argument_grid(map(argument, COMMON_OPTIONS))
        yield dim("New here? Run `cdbsh demo`. `cdbsh PROGRAM --help` says more.")


def help_for(program: Command | None) -> Topic | Overview:
    if program is None:
        return Overview([topic(declared, "cdbsh ") for declared in PROGRAMS])
    own = topic(program, "cdbsh ")
    return own._replace(arguments=[*own.arguments, *map(argument, COMMON_OPTIONS)])
