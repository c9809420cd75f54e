"""From a program's arguments to its exit code."""

import os
import sys
from functools import partial
from itertools import dropwhile, takewhile
from pathlib import Path

from cdbsh import __version__
from cdbsh.cli.registry import PROGRAMS, with_common_options
from cdbsh.core.errors import CdbshError, UsageError
from cdbsh.framework.declare import Command
from cdbsh.framework.invoke import invoke
from cdbsh.framework.parsing import Word, bind
from cdbsh.framework.registry import suggestion
from cdbsh.render.answers import Notice, Result
from cdbsh.render.output import StdoutError, warn
from cdbsh.shell.dispatch import Quit, Shell

INTERRUPTED = 130
HELP = frozenset({"-h", "-help", "--help"})


def run(arguments: list[str]) -> int:
    """All output is flushed by the time that this returns."""
    shell = Shell(json="--json" in takewhile("--".__ne__, arguments))
    try:
        shell.report(partial(_dispatch, shell, arguments))
    except Quit:
        pass
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except StdoutError as error:
        warn(f"cannot write to stdout: {error}")
        return CdbshError.exit_code
    except KeyboardInterrupt:
        return INTERRUPTED
    return shell.exit_code


def _dispatch(shell: Shell, arguments: list[str]) -> Result | None:
    name, *rest = list(dropwhile("--json".__eq__, arguments)) or ["--help"]
    if name in ("--version", "-version", "-V"):
        return Notice(f"cdbsh {__version__}")
    if name in HELP or name == "help":
        return _help_for(_program(rest[0]) if rest and rest[0] != "--json" else None)
    program = _program(name)
    if not HELP.isdisjoint(takewhile("--".__ne__, rest)):
        return _help_for(program)
    typed = with_common_options(program)
    answer = invoke(typed, shell, bind(typed.parameters, map(Word, rest)))
    return None if answer.result == Notice() else answer  # a shell or a server has said all that it had to


def _help_for(program: Command | None) -> Result:
    from cdbsh.cli.help import help_for

    return help_for(program)


def _program(name: str) -> Command:
    if found := PROGRAMS.exact(name):
        return found
    if Path(name[:255]).suffix or os.sep in name:
        raise UsageError(f"name a program first, as in `cdbsh attach {name}`")
    hint = suggestion(name, [program.name for program in PROGRAMS])
    raise UsageError(f"there is no program '{name[:40]}'{hint} `cdbsh --help` lists them")
