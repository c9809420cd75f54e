"""`help` and `apropos`."""

from collections.abc import Iterator
from itertools import groupby
from typing import Annotated, NamedTuple

from cdbsh.framework.declare import Param, command
from cdbsh.framework.topics import Topic, summaries, topic
from cdbsh.render.answers import Answer, answer
from cdbsh.render.blocks import Block, Grid, Line, Styled, dim, left, wrapped
from cdbsh.shell.dispatch import COMMANDS, Shell, resolve

ESSENTIALS = ("bt", "x", "ws", "grep", "why", "errors")


class Help(NamedTuple):
    commands: list[Topic]

    def show(self, overview: bool = False) -> Iterator[Block]:
        if overview:
            yield from self._overview()
        elif len(self.commands) == 1:
            yield from self.commands[0].show()
        elif self.commands:
            yield summaries(self.commands)
        else:
            yield "No command mentions that. `help` lists them all."

    def _overview(self) -> Iterator[Block]:
        named = {topic.name: topic for topic in self.commands}
        yield Styled("Start with these", "heading")
        rows = [(Styled(f"  {name}", "command"), named[name].summary) for name in ESSENTIALS if name in named]
        yield from (Grid((left(), wrapped()), rows), "")
        families: list[tuple[Line, Line]] = [
            (Styled(family, "heading"), ", ".join(topic.name for topic in topics))
            for family, topics in groupby(self.commands, lambda topic: topic.family)
        ]
        yield from (Grid((left(), wrapped()), families), "")
        yield dim("`help COMMAND` gives an example. Tab completes, and Enter continues.")


@command("help ws", aliases=("h", "?"))
def help(
    shell: Shell, name: Annotated[str, Param("COMMAND", "a command's name", completes="command", rest=True)] = ""
) -> Answer[Help]:
    """List the commands, or explain one."""
    if name:
        return answer(Help([topic(resolve(name)[0])]))
    return answer(Help([topic(declared) for declared in COMMANDS]), overview=True)


@command("apropos compaction")
def apropos(shell: Shell, text: Annotated[str, Param("TEXT", "a word or a phrase", rest=True)]) -> Help:
    """List the commands whose help mentions something."""
    return Help([topic(declared) for declared in COMMANDS if text.lower() in f"{declared.name} {declared.doc}".lower()])
