"""`cdbsh attach` and `cdbsh demo`: opening the shell."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, count, groupby
from pathlib import Path
from typing import Annotated, NamedTuple

from cdbsh.core.errors import CdbshError, UsageError
from cdbsh.framework.declare import Param, command
from cdbsh.framework.params import file_name
from cdbsh.image.safe import Image
from cdbsh.render.output import is_terminal, warn
from cdbsh.shell.dispatch import Shell
from cdbsh.shell.scripts import lines_of, rc_files
from cdbsh.text.wording import counted


class StartupStep(NamedTuple):
    """A command or a script from the command line, with its place among the others."""

    order: int
    what: str | Path


_ORDER = count()


def _step(parse: Callable[[str], str | Path]) -> Callable[[str], StartupStep]:
    return lambda text: StartupStep(next(_ORDER), parse(text))


Commands = Annotated[
    Sequence[StartupStep], Param("CMD", "run a command, then leave", parse=_step(str), short="c", repeat=True)
]
Evals = Annotated[Sequence[StartupStep], Param("CMD", "run a command first", parse=_step(str), short="ex", repeat=True)]
Scripts = Annotated[
    Sequence[StartupStep],
    Param("FILE", "run a script first", parse=_step(file_name), short="x", completes="file", repeat=True),
]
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
    interactive = not batch and is_terminal(sys.stdin)
    if target is None:
        if not interactive:
            raise UsageError("name a TARGET, such as a transcript or `last`; the picker needs a terminal")
        from cdbsh.shell.picker import pick

        if (target := pick(shell)) is None:
            return
    shell.attach(target)
    _warn_of_gaps(shell.image)
    if interactive and not quiet and not shell.output.json:
        from cdbsh.shell.banner import banner  # a batch has no use for its analyses

        shell.report(partial(banner, shell))
    rc_scripts, rc_was_skipped = ([], False) if nx else _rc_scripts()
    scripts = list(_given_scripts(steps))
    if not is_terminal(sys.stdin) and not (batch and steps):
        scripts += _piped_scripts()
    all_ran = _run_scripts(shell, rc_scripts, scripts, keep_going=keep_going or interactive)
    if all_ran and rc_was_skipped and not interactive and not shell.commands_run:
        raise CdbshError("nothing was run; approve ./.cdbrc, or give commands with -c or -x")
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
    package = Path(__file__).parents[2]
    folder = package / "demo" if (package / "demo").is_dir() else package.parent / "fixtures/demo"
    attach(shell, str(folder / "demo.jsonl"), c=c, ex=ex, x=x, batch=batch, keep_going=keep_going, quiet=quiet, nx=nx)


def _warn_of_gaps(image: Image) -> None:
    if damaged := image.storage.damaged_lines:
        warn(f"{counted(damaged, 'damaged line')} in the transcript; what could be read was kept (see `info`)")
    if image.caveat:
        warn(image.caveat)


def _run_scripts(
    shell: Shell, rc_scripts: list[Iterable[str]], given: list[Iterable[str]], *, keep_going: bool
) -> bool:
    """Whether all of them ran to their ends."""
    # Whoever reads the JSON counts on one line for each command that they gave.
    is_rc_quiet = shell.output.json and bool(given)
    if not all(shell.run(script, keep_going=keep_going, quiet=is_rc_quiet) for script in rc_scripts):
        return False
    return all(shell.run(script, keep_going=keep_going) for script in given)


def _rc_scripts() -> tuple[list[Iterable[str]], bool]:
    """The rc files that may run, and whether one was skipped."""
    found = list(rc_files())
    was_skipped = any(content is None for _, content in found)
    if was_skipped:
        warn("./.cdbrc is not approved, so it was skipped; read it, then run `cdbsh allow`")
    return [lines_of(content, file) for file, content in found if content is not None], was_skipped


def _given_scripts(steps: list[StartupStep]) -> Iterator[Iterable[str]]:
    for is_file, group in groupby((step.what for step in steps), lambda what: isinstance(what, Path)):
        if is_file:
            yield from (lines_of(Path(file).read_bytes(), file) for file in group)
        else:
            yield "\n".join(map(str, group)).split("\n")  # together, so that a `define` can span them


def _piped_scripts() -> list[Iterable[str]]:
    """What comes on stdin, line by line as it comes. No script if nothing does."""
    if sys.stdin is None:
        raise CdbshError("stdin is closed, so no command can be read; give them with -c or -x")
    lines = (line for content in sys.stdin.buffer for line in lines_of(content, "the input"))
    first = next(lines, None)
    return [] if first is None else [chain([first], lines)]
