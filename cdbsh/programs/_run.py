"""From a program's arguments to its exit code."""

import os
import sys
from functools import partial
from itertools import dropwhile, takewhile
from pathlib import Path

from cdbsh import __version__
from cdbsh.commands._declare import Command, suggestion
from cdbsh.core.errors import UsageError
from cdbsh.core.view import Result, Said
from cdbsh.programs._registry import COMMON_OPTIONS, PROGRAMS, configure
from cdbsh.shell.dispatch import Quit, Shell
from cdbsh.shell.parsing import Word, bind

INTERRUPTED = 130
HELP = frozenset({"-h", "-help", "--help"})


def run(arguments: list[str]) -> int:
    """All output is flushed by the time that this returns."""
    shell = Shell(json="--json" in arguments)
    try:
        shell.report(partial(_dispatch, shell, arguments))
    except Quit:
        pass
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        return INTERRUPTED
    return shell.exit_code


def _dispatch(shell: Shell, arguments: list[str]) -> Result | None:
    name, *rest = list(dropwhile("--json".__eq__, arguments)) or ["--help"]
    if name in ("--version", "-version", "-V"):
        return Said(f"cdbsh {__version__}")
    if name in HELP or name == "help":
        return _help(_program(rest[0]) if rest and rest[0] != "--json" else None)
    program = _program(name)
    if not HELP.isdisjoint(takewhile("--".__ne__, rest)):
        return _help(program)
    values = bind(f"cdbsh {name}", [*program.parameters, *COMMON_OPTIONS], (Word(text, None) for text in rest))
    configure(shell, **{option.name: values.pop(option.name) for option in COMMON_OPTIONS if option.name in values})
    result: Result | None = program.function(shell, **values)
    return result


def _program(name: str) -> Command:
    if found := PROGRAMS.exact(name):
        return found
    if Path(name[:255]).suffix or os.sep in name:
        raise UsageError(f"name a program first, as in `cdbsh attach {name}`")
    hint = suggestion(name, [program.name for program in PROGRAMS])
    raise UsageError(f"there is no program '{name[:40]}'{hint} `cdbsh --help` lists them")


def _help(program: Command | None) -> Result:
    from cdbsh.programs._help import help_for

    return help_for(program)
