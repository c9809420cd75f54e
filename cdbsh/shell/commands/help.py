"""`help` and `apropos`."""

from collections.abc import Iterator
from itertools import groupby
from typing import Annotated, NamedTuple

from cdbsh.framework.declare import Param, command
from cdbsh.framework.topics import Topic, summaries, topic
from cdbsh.render.answers import Answer, answer
from cdbsh.render.blocks import Block, Grid, Line, Styled, dim, left, wrapped
from cdbsh.shell.dispatch import COMMANDS, Shell, resolve

ESSENTIALS = ("analyze", "read", "ws", "why", "diff", "cost")
# The planner, and decisions on what the gate withholds: `help all` has them.
SELDOM_NEEDED = frozenset({"view", "pin", "unpin", "plan", "clear", "tombstone", "revoke", "journal"})


class Help(NamedTuple):
    commands: list[Topic]

    def show(self) -> Iterator[Block]:
        if len(self.commands) == 1:
            yield from self.commands[0].show()
        elif self.commands:
            yield summaries(self.commands)
        else:
            yield "No command mentions that. `help` lists them all."

    def overview(self) -> Iterator[Block]:
        named = {topic.name: topic for topic in self.commands}
        yield Styled("Start with these", "heading")
        rows = [(Styled(f"  {name}", "command"), named[name].summary) for name in ESSENTIALS if name in named]
        yield from (Grid((left(), wrapped()), rows), "")
        usual = (topic for topic in self.commands if topic.name not in SELDOM_NEEDED and " " not in topic.name)
        families: list[tuple[Line, Line]] = [
            (Styled(family, "heading"), ", ".join(topic.name for topic in topics))
            for family, topics in groupby(usual, lambda topic: topic.family)
        ]
        yield from (Grid((left(), wrapped()), families), "")
        yield dim("`help COMMAND` explains one, and `help all` lists all. Tab completes.")

    def by_family(self) -> Iterator[Block]:
        for family, topics in groupby(self.commands, lambda topic: topic.family):
            yield from (Styled(family, "heading"), summaries(topics))


@command("help ws", aliases=("h", "?"))
def help(
    shell: Shell,
    name: Annotated[str, Param("COMMAND", "a command's name, or `all`", completes="command", rest=True)] = "",
) -> Answer[Help]:
    """List the commands, or explain one."""
    if name not in ("", "all"):
        return answer(Help([topic(resolve(name)[0])]))
    every = Help([topic(declared) for declared in COMMANDS])
    return Answer(every, every.by_family if name else every.overview, failure=None)


@command("apropos compaction")
def apropos(shell: Shell, text: Annotated[str, Param("TEXT", "a word or a phrase", rest=True)]) -> Help:
    """List the commands whose help mentions something."""
    return Help([topic(declared) for declared in COMMANDS if text.lower() in f"{declared.name} {declared.doc}".lower()])
