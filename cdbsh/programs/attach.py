"""Debug a session."""

import sys
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import count, groupby
from pathlib import Path
from typing import Annotated, NamedTuple

from cdbsh.commands._declare import Param, command
from cdbsh.commands._params import file_name
from cdbsh.core.errors import CdbshError, UsageError
from cdbsh.core.text import counted
from cdbsh.shell.dispatch import Shell
from cdbsh.shell.output import warn
from cdbsh.shell.scripts import lines_of, rc_files


class Step(NamedTuple):
    """A command or a script from the command line, with its place among the others."""

    order: int
    what: str | Path


_ORDER = count()


def _step(parse: Callable[[str], str | Path]) -> Callable[[str], Step]:
    return lambda text: Step(next(_ORDER), parse(text))


Commands = Annotated[Sequence[Step], Param("CMD", "run a command, then leave", _step(str), "c", repeat=True)]
Evals = Annotated[Sequence[Step], Param("CMD", "run a command first", _step(str), "ex", repeat=True)]
Scripts = Annotated[Sequence[Step], Param("FILE", "run a script first", _step(file_name), "x", "file", repeat=True)]
Batch = Annotated[bool, Param("", "leave after the commands and scripts, stopping at the first failure")]
KeepGoing = Annotated[bool, Param("", "in a batch, go on after a failure")]
Quiet = Annotated[bool, Param("", "show no banner", short="q")]
NoRc = Annotated[bool, Param("", "run no .cdbrc")]


@command("cdbsh attach last -c errors")
def attach(
    shell: Shell,
    target: Annotated[
        str | None, Param("TARGET", "a transcript, an image, the start of a session's id, or `last`", completes="file")
    ] = None,
    *,
    c: Commands = (),
    ex: Evals = (),
    x: Scripts = (),
    batch: Batch = False,
    keep_going: KeepGoing = False,
    quiet: Quiet = False,
    nx: NoRc = False,
) -> None:
    """Open the shell on a session.

    With no target, it offers a picker.
    -c, -ex and -x can be repeated, and run in the order given. Commands piped to stdin run as a batch.
    """
    steps = sorted([*c, *ex, *x])
    batch = batch or bool(c)
    interactive = not batch and sys.stdin.isatty()
    if target is None:
        if not interactive:
            raise UsageError("name a TARGET, such as a transcript or `last`; the picker needs a terminal")
        from cdbsh.shell.picker import pick

        if (target := pick(shell)) is None:
            return
    shell.attach(target)
    _warn_of_gaps(shell)
    if interactive and not quiet and not shell.output.json:
        from cdbsh.shell.banner import banner

        shell.report(partial(banner, shell))
    piped = not sys.stdin.isatty() and not (batch and steps)
    _run_scripts(shell, steps, keep_going or interactive, not nx, piped, must_run=not interactive)
    if interactive:
        from cdbsh.shell.repl import interact

        shell.exit_code = 0
        interact(shell)


@command("cdbsh demo")
def demo(
    shell: Shell,
    *,
    c: Commands = (),
    ex: Evals = (),
    x: Scripts = (),
    batch: Batch = False,
    keep_going: KeepGoing = False,
    quiet: Quiet = False,
    nx: NoRc = False,
) -> None:
    """Open the shell on a made-up session that is worth exploring."""
    package = Path(__file__).parent.parent
    folder = package / "demo" if (package / "demo").is_dir() else package.parent / "fixtures/demo"
    attach(shell, str(folder / "demo.jsonl"), c=c, ex=ex, x=x, batch=batch, keep_going=keep_going, quiet=quiet, nx=nx)


def _warn_of_gaps(shell: Shell) -> None:
    table = shell.image.table
    if damaged := table.damaged_lines:
        warn(f"{counted(damaged, 'damaged line')} in the transcript; what could be read was kept (see `info`)")
    if table.caveat:
        warn(table.caveat)


def _run_scripts(shell: Shell, steps: list[Step], keep_going: bool, rc: bool, piped: bool, must_run: bool) -> None:
    found = list(rc_files()) if rc else []
    skipped = any(content is None for _, content in found)
    if skipped:
        warn("./.cdbrc is not approved, so it was skipped; read it, then run `cdbsh allow`")
    scripts: list[Iterable[str]] = [lines_of(content, file) for file, content in found if content is not None]
    for is_file, group in groupby((step.what for step in steps), lambda what: isinstance(what, Path)):
        if is_file:
            scripts += [lines_of(Path(file).read_bytes(), file) for file in group]
        else:
            scripts.append("\n".join(map(str, group)).split("\n"))  # together, so that a `define` can span them
    if piped:
        scripts.append(line for content in sys.stdin.buffer for line in lines_of(content, "the input"))
    for script in scripts:
        if not shell.run(script, keep_going=keep_going):
            return
    if must_run and skipped and not shell.commands_run:
        raise CdbshError("nothing was run; approve ./.cdbrc, or give commands with -c or -x")
