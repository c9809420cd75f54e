"""`pipe`: a command's output, sent to a program."""

import subprocess
from typing import Annotated, NamedTuple

from cdbsh.core.errors import CdbshError, UsageError
from cdbsh.framework.declare import Param, command
from cdbsh.render.answers import Result, answer
from cdbsh.render.blocks import Block, Code
from cdbsh.render.json import json_line
from cdbsh.render.layout import plain
from cdbsh.shell.dispatch import Shell


class Piped(NamedTuple):
    output: str

    def show(self) -> list[Block]:
        return [Code(self.output)] if self.output else []


@command("pipe bt | grep -c Bash", aliases=("|",))
def pipe(
    shell: Shell,
    line: Annotated[
        str,
        Param(
            "COMMAND | PROGRAM",
            "a command, and a line for your shell",
            completes="command",
            rest=True,
            late_options="text",
        ),
    ],
    *,
    delimiter: Annotated[str, Param("TEXT", "what parts the two, if the command has a | of its own", short="d")] = "|",
) -> Result:
    """Send a command's output to a program."""
    ours, _, program = line.partition(f" {delimiter} " if f" {delimiter} " in line else delimiter or "|")
    if not ours.strip() or not program.strip():
        raise UsageError("give a command and a program, as in `pipe bt | wc -l`")
    with shell.nested():
        result = shell.evaluate(ours.strip())
    failure, as_json = result.failure, shell.output.json
    data = json_line(result, failure) if as_json else b"".join(plain(result))
    done = subprocess.run(program, shell=True, input=data, stdout=subprocess.PIPE if as_json else None, check=False)
    if done.returncode:
        failure = failure or CdbshError(f"`{program.strip()}` exited with {done.returncode}")
    return answer(Piped((done.stdout or b"").decode(errors="replace")), failure=failure)
