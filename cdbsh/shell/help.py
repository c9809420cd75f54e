"""Run the shell: help."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Annotated, NamedTuple

from cdbsh.commands._declare import Command, Param, Parameter, command
from cdbsh.core.view import Block, Grid, Line, Span, dim
from cdbsh.shell.dispatch import COMMANDS, Shell, resolve
from cdbsh.shell.parsing import spelled, usage

ESSENTIALS = ("bt", "x", "ws", "grep", "why", "errors")


class Argument(NamedTuple):
    spelling: str
    help: str


class Topic(NamedTuple):
    name: str
    family: str
    summary: str
    details: str
    usage: str
    example: str
    aliases: tuple[str, ...]
    arguments: list[Argument]

    def show(self) -> Iterator[Block]:
        yield Span(self.usage, "heading")
        yield self.summary
        for paragraph in filter(None, self.details.split("\n\n")):
            yield from ("", " ".join(paragraph.split()))
        if self.arguments:
            yield from ("", argument_grid(self.arguments))
        yield ""
        yield [dim("Example: "), Span(self.example, "command")]
        if self.aliases:
            yield dim(f"Also: {', '.join(self.aliases)}")


def argument_grid(arguments: Iterable[Argument]) -> Grid:
    return Grid(("", "+"), [(Span(f"  {spelling}", "command"), text) for spelling, text in arguments])


def argument(parameter: Parameter) -> Argument:
    spec = parameter.spec
    both = parameter.is_option and spec.short and spec.short != parameter.spelling[2:]
    spelling = f"-{spec.short}, {parameter.spelling} {spec.metavar}".rstrip() if both else spelled(parameter)
    choices = f": {', '.join(spec.completes)}" if isinstance(spec.completes, tuple) and not spec.slash else ""
    return Argument(spelling, spec.help + choices)


def topic(declared: Command, prefix: str = "") -> Topic:
    return Topic(
        *(declared.name, declared.family, declared.summary, declared.doc.partition("\n")[2].strip()),
        *(usage(prefix + declared.name, declared.parameters), declared.example, declared.aliases),
        [argument(parameter) for parameter in declared.parameters],
    )


class Help(NamedTuple):
    commands: list[Topic]
    overview: bool = False

    def show(self) -> Iterator[Block]:
        if self.overview:
            yield from self._overview()
        elif len(self.commands) == 1:
            yield from self.commands[0].show()
        elif self.commands:
            yield summaries(self.commands)
        else:
            yield "No command mentions that. `help` lists them all."

    def _overview(self) -> Iterator[Block]:
        named = {topic.name: topic for topic in self.commands}
        yield Span("Start with these", "heading")
        rows = [(Span(f"  {name}", "command"), named[name].summary) for name in ESSENTIALS if name in named]
        yield from (Grid(("", "+"), rows), "")
        families: list[tuple[Line, Line]] = [
            (Span(family, "heading"), ", ".join(topic.name for topic in topics))
            for family, topics in groupby(self.commands, lambda topic: topic.family)
        ]
        yield from (Grid(("", "+"), families), "")
        yield dim("`help COMMAND` gives an example. Tab completes, and Enter continues.")


def summaries(topics: Iterable[Topic]) -> Grid:
    return Grid(("", "+"), [(Span(f"  {topic.name}", "command"), topic.summary) for topic in topics])


@command("help ws", aliases=("h", "?"))
def help(
    shell: Shell, name: Annotated[str, Param("COMMAND", "a command's name", completes="command", rest=True)] = ""
) -> Help:
    """List the commands, or explain one."""
    return (
        Help([topic(resolve(name)[0])])
        if name
        else Help([topic(declared) for declared in COMMANDS.by_family()], overview=True)
    )


@command("apropos compaction")
def apropos(shell: Shell, text: Annotated[str, Param("TEXT", "a word or a phrase", rest=True)]) -> Help:
    """List the commands whose help mentions something."""
    return Help([topic(declared) for declared in COMMANDS if text.lower() in f"{declared.name} {declared.doc}".lower()])
