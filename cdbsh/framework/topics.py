"""A command's help, made from its declaration."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from cdbsh.framework.declare import Command, Parameter
from cdbsh.render.blocks import Block, Grid, Styled, dim, left, wrapped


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
        yield Styled(self.usage, "heading")
        yield self.summary
        for paragraph in filter(None, self.details.split("\n\n")):
            yield from ("", " ".join(paragraph.split()))
        if self.arguments:
            yield from ("", argument_grid(self.arguments))
        yield ""
        yield [dim("Example: "), Styled(self.example, "command")]
        if self.aliases:
            yield dim(f"Also: {', '.join(self.aliases)}")


def argument_grid(arguments: Iterable[Argument]) -> Grid:
    return Grid((left(), wrapped()), [(Styled(f"  {spelling}", "command"), text) for spelling, text in arguments])


def argument(parameter: Parameter) -> Argument:
    spec = parameter.spec
    has_both = parameter.is_option and spec.short and spec.short != parameter.spelling[2:]
    spelling = f"-{spec.short}, {parameter.spelling} {spec.metavar}".rstrip() if has_both else parameter.synopsis
    if isinstance(spec.choices, Mapping):
        return Argument(spelling, "; ".join(f"{choice}: {meaning}" for choice, meaning in spec.choices.items()))
    return Argument(spelling, f"{spec.help}: {', '.join(spec.choices)}" if spec.choices else spec.help)


def topic(declared: Command) -> Topic:
    return Topic(
        name=declared.name,
        family=declared.family,
        summary=declared.summary,
        details=declared.doc.partition("\n")[2].strip(),
        usage=declared.usage,
        example=declared.example,
        aliases=declared.aliases,
        arguments=[argument(parameter) for parameter in declared.parameters],
    )


def summaries(topics: Iterable[Topic]) -> Grid:
    return Grid((left(), wrapped()), [(Styled(f"  {topic.name}", "command"), topic.summary) for topic in topics])
