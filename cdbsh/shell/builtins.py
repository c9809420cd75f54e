"""Run the shell: settings, scripts and pipes."""

import os
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from cdbsh.commands._declare import Param, command, suggestion
from cdbsh.commands._params import file_name
from cdbsh.commands._settings import SETTINGS
from cdbsh.core.errors import CdbshError, UsageError
from cdbsh.core.view import Block, Code, Grid, Result, Said, dim
from cdbsh.shell.dispatch import COMMANDS, Quit, Several, Shell
from cdbsh.shell.output import json_line, plain
from cdbsh.shell.scripts import lines_of


class Settings(NamedTuple):
    settings: dict[str, Any]

    def show(self) -> Iterator[Block]:
        rows = [(name, spell_setting(value), dim(SETTINGS[name].help)) for name, value in self.settings.items()]
        yield Grid(("", "", "+"), rows)


def spell_setting(value: object) -> str:
    return "on" if value is True else "off" if value is False else str(value)


def _setting(word: str) -> str:
    matching = [name for name in SETTINGS if name.startswith(word)]
    if len(matching) != 1:
        raise CdbshError(f"there is no setting '{word[:40]}'{suggestion(word, list(SETTINGS))} `show` lists them")
    return matching[0]


@command("set budget 4000")
def set_(
    shell: Shell,
    name: Annotated[str, Param("SETTING", "a setting", completes="setting")],
    value: Annotated[str, Param("VALUE", "its new value")],
) -> Said:
    """Change a setting, until the shell ends. Put it in ~/.cdbrc to keep it."""
    name = _setting(name)
    try:
        shell.settings[name] = SETTINGS[name].parse(value)
    except ValueError as error:
        raise UsageError(f"{name} must be {error}, not '{value[:40]}'") from None
    return Said()


@command("show budget")
def show(shell: Shell, name: Annotated[str, Param("SETTING", "a setting", completes="setting")] = "") -> Settings:
    """Show one setting, or all of them."""
    return Settings({name: shell.settings[name] for name in ([_setting(name)] if name else SETTINGS)})


@command("source triage.cdb")
def source(shell: Shell, file: Annotated[Path, Param("FILE", "a script", file_name, completes="file")]) -> Several:
    """Run the commands in a file, up to the first that fails."""
    return shell.evaluate_all(lines_of(file.read_bytes(), file))


@command("define failures bt --errors --tool $arg0")
def define(
    shell: Shell,
    name: Annotated[str, Param("NAME", "the new command's name")],
    body: Annotated[str, Param("COMMAND", "what it runs; leave it out to give several lines", rest=True)] = "",
) -> Said:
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
    return Said()


class Piped(NamedTuple):
    output: str
    failure: CdbshError | None

    def show(self) -> list[Block]:
        return [Code(self.output)] if self.output else []


@command("pipe bt | grep -c Bash", aliases=("|",))
def pipe(
    shell: Shell,
    line: Annotated[
        str, Param("COMMAND | PROGRAM", "a command, and a line for your shell", completes="command", rest=True)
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
    failure, as_json = getattr(result, "failure", None), shell.output.json
    data = json_line(result, failure) if as_json else b"".join(plain(result))
    done = subprocess.run(program, shell=True, input=data, stdout=subprocess.PIPE if as_json else None, check=False)
    if done.returncode:
        failure = failure or CdbshError(f"`{program.strip()}` exited with {done.returncode}")
    return Piped((done.stdout or b"").decode(errors="replace"), failure)


@command("attach last")
def attach(
    shell: Shell,
    target: Annotated[
        str | None, Param("TARGET", "a transcript, an image, a session's id, or `last`", completes="session", rest=True)
    ] = None,
) -> Result:
    """Switch to another session. With no target, pick one from the library."""
    from cdbsh.shell.banner import banner

    if target is None:
        from cdbsh.shell.picker import pick

        if not shell.at_terminal:
            raise UsageError("name a TARGET, such as a transcript or `last`; the picker needs a terminal")
        if (target := pick(shell)) is None:
            return Said()
    shell.attach(os.path.expanduser(target.strip("\"'")))  # noqa: PTH111
    return banner(shell)


@command("quit", aliases=("q", "exit"))
def quit(shell: Shell) -> Said:
    """Leave the shell. So does Ctrl-D."""
    raise Quit
