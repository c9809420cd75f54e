"""`cdbsh --help`, and the help of each program."""

from collections.abc import Iterator
from typing import NamedTuple

from cdbsh.cli.registry import COMMON_OPTIONS, PROGRAMS
from cdbsh.framework.declare import Command
from cdbsh.framework.topics import Topic, argument, argument_grid, summaries, topic
from cdbsh.render.blocks import Block, Grid, Styled, dim, left, wrapped

ESSENTIALS = ("demo", "sync", "sessions", "attach", "analyze", "search", "cost", "install")


class Overview(NamedTuple):
    programs: list[Topic]

    def show(self) -> Iterator[Block]:
        named = {program.name: program for program in self.programs}
        others = ", ".join(sorted(named.keys() - ESSENTIALS))
        yield [Styled("cdbsh", "heading"), ": gdb for AI-agent sessions"]
        yield summaries(named[name] for name in ESSENTIALS)
        yield from (Grid((left(), wrapped()), [(Styled("Also", "heading"), others)]), "Each of them takes:")
        yield argument_grid(map(argument, COMMON_OPTIONS))
        yield dim("New here? Run `cdbsh demo`. `cdbsh PROGRAM --help` says more.")


def help_for(program: Command | None) -> Topic | Overview:
    if program is None:
        return Overview([program_topic(declared) for declared in PROGRAMS])
    own = program_topic(program)
    return own._replace(arguments=[*own.arguments, *map(argument, COMMON_OPTIONS)])


def program_topic(program: Command) -> Topic:
    return topic(program)._replace(usage=f"cdbsh {program.usage}")
