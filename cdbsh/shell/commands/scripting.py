"""`source` and `define`."""

from pathlib import Path
from typing import Annotated

from cdbsh.core.errors import CdbshError, UsageError
from cdbsh.framework.declare import Param, command
from cdbsh.framework.params import file_name
from cdbsh.render.answers import Answer, Notice, Several
from cdbsh.shell.dispatch import COMMANDS, Shell
from cdbsh.shell.scripts import lines_of


@command("source triage.cdb")
def source(
    shell: Shell, file: Annotated[Path, Param("FILE", "a script", parse=file_name, completes="file")]
) -> Answer[Several]:
    """Run the commands in a file, up to the first that fails."""
    return shell.evaluate_all(lines_of(file.read_bytes(), file))


@command("define failures bt --errors --tool $arg0")
def define(
    shell: Shell,
    name: Annotated[str, Param("NAME", "the new command's name")],
    body: Annotated[
        str, Param("COMMAND", "what it runs; leave it out to give several lines", rest=True, late_options="text")
    ] = "",
) -> Notice:
    """Define a command of your own.

    With only a name, the lines that follow are its body, up to `end`. In the body, $arg0 to $arg9 are its
    arguments, and $args is all of them.
    """
    if COMMANDS.exact(name) or not name.replace("-", "_").isidentifier():
        raise CdbshError(f"'{name[:40]}' is taken or is not a word; choose another name")
    *lines, last = body.split("\n")
    if not body or (lines and last != "end"):
        raise UsageError(f"the definition of {name} needs its commands, and then a line that says `end`")
    shell.definitions[name] = lines if last == "end" else [last]
    return Notice()
