"""The one place where a command line is read."""

import re
from functools import lru_cache

from cdbsh.analysis.shell.bash import read_bash
from cdbsh.analysis.shell.places import joined
from cdbsh.analysis.shell.powershell import is_cmdlet, read_powershell
from cdbsh.analysis.shell.values import CommandLine, Invocation
from cdbsh.analysis.shell.wrappers import POWERSHELLS, script_of, unwrapped

DEEPEST_SHELL = 4  # shells within shells
MOST_WRAPPERS = 8
LONGEST_COMMAND = 500_000  # characters
MOST_OPENERS = 200  # of here-documents in one line, which the grammar takes quadratic time over
MOST_INVOCATIONS = 2_000


@lru_cache(maxsize=16_384)
def parse(command: str) -> CommandLine:
    """What a line of bash or PowerShell runs, with wrappers and inner shells looked through. It never fails."""
    if len(command) > LONGEST_COMMAND or any(line.count("<<") > MOST_OPENERS for line in command.split("\n")):
        return CommandLine((), is_whole=False)
    line = _looked_through(_read(command), depth=0)
    if len(line.invocations) <= MOST_INVOCATIONS:
        return line
    kept = (
        one._replace(feeds=None) if (one.feeds or 0) >= MOST_INVOCATIONS else one
        for one in line.invocations[:MOST_INVOCATIONS]
    )
    return CommandLine(tuple(kept), is_whole=False)


def _read(command: str) -> CommandLine:
    line = read_bash(command)
    words = [word for one in line.invocations for word in (one.path, *one.arguments[:2])]
    uses_cmdlet = any(is_cmdlet(one.path) for one in line.invocations) or ("=" in words and any(map(is_cmdlet, words)))
    if uses_cmdlet or re.match(r"\s*(?:\$env:|\$\w+ ?= ?|@['\"]\r?\n|& ['\".])", command):
        return read_powershell(command)
    return line


def _looked_through(line: CommandLine, depth: int) -> CommandLine:
    groups: list[list[Invocation]] = []
    starts, is_whole = [0], line.is_whole
    piped = {index - 1 for index, one in enumerate(line.invocations) if one.joint == "|"}
    for index, invocation in enumerate(map(_innermost, line.invocations)):
        script = script_of(invocation)
        # What comes from a substitution, as in `sh -c "$(curl ...)"`, is not known, so the shell itself stays.
        if script is None or script.startswith(("$", "`")) or depth == DEEPEST_SHELL:
            groups.append([invocation])
            is_whole &= script is None
        else:
            read = read_powershell if invocation.program in POWERSHELLS else _read
            inner = _looked_through(read(script), depth + 1)
            hides_exit = invocation.hides_exit or (index in piped and len(inner.invocations) > 1)
            groups.append(_within(invocation._replace(hides_exit=hides_exit), inner, starts[-1]))
            is_whole &= inner.is_whole
        starts.append(starts[-1] + len(groups[-1]))
    for outer, group in zip(line.invocations, groups, strict=True):
        if outer.feeds is not None:
            group[-1] = group[-1]._replace(feeds=starts[outer.feeds])
    return CommandLine(tuple(invocation for group in groups for invocation in group), is_whole)


def _innermost(invocation: Invocation) -> Invocation:
    while len(invocation.wrappers) < MOST_WRAPPERS and (inner := unwrapped(invocation)):
        invocation = inner
    return invocation


def _within(shell: Invocation, script: CommandLine, start: int) -> list[Invocation]:
    """A script's invocations, as they stand in the line that started its shell."""
    found = [
        one._replace(
            folder=joined(shell.folder, one.folder),
            wrappers=(*shell.wrappers, shell.program, *one.wrappers),
            variables=(*shell.variables, *one.variables),
            joint=one.joint if index else shell.joint,
            conditional=one.conditional or shell.conditional,
            hides_exit=one.hides_exit or shell.hides_exit,
            feeds=None if one.feeds is None else start + one.feeds,
            machine=one.machine or shell.machine,
        )
        for index, one in enumerate(script.invocations)
    ]
    if shell.written or not found:
        found.append(Invocation("", redirects=shell.redirects, folder=shell.folder, conditional=shell.conditional))
    return found
