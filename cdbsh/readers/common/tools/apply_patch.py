"""The patch language of `apply_patch`, which comes as a tool's input or in a shell command."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cdbsh.core.pages import Action, FileFact
from cdbsh.readers.common.paths import absolute


class Effect(NamedTuple):
    """What a call does. These are fields of its entry."""

    label: str
    action: Action
    paths: tuple[str, ...] = ()
    facts: tuple[FileFact, ...] = ()
    command: str = ""
    folder: str = ""


OPENING, CLOSING = "*** Begin Patch", "*** End Patch"
_MOVE = "*** Move to: "
_FILE = r"(?m)^\*\*\* (Add|Update|Delete) File: (.+)\n"
_INVOCATION = (
    r"""\s*(?:cd +(?P<folder>[^\s$`'"]+|'[^']*'|"[^"$`]*") *&& *)?apply_?patch\s+(?:<<-? *['"]?\w+['"]?\s+)?"""
)


def effect(patch: str, cwd: str) -> Effect | None:
    """None if the text names no file. A patch that cannot be replayed in full gives paths and no facts."""
    _, *sections = re.split(_FILE, patch.rstrip().removesuffix(CLOSING).removesuffix("\n") + "\n")
    facts = [
        fact
        for verb, name, body in zip(sections[::3], sections[1::3], sections[2::3], strict=True)
        for fact in _section(verb, absolute(name.strip(), cwd), body.split("\n")[:-1], cwd)
    ]
    paths = [path for fact in facts for path in fact.paths]
    placed = all(fact.old for fact in facts if fact.verb == "edit")  # a hunk with no old lines could go anywhere
    distinct = tuple(dict.fromkeys(paths))
    return Effect(" ".join(distinct), "edit", paths=distinct, facts=tuple(facts) if placed else ()) if paths else None


def _section(verb: str, path: str, lines: list[str], cwd: str) -> Iterator[FileFact]:
    if verb == "Add":
        yield FileFact(path, "write", text=_side(lines, "+"))
    elif verb == "Delete":
        yield FileFact(path, "delete")
    else:
        for hunk in _hunks(lines):
            hunk = [line or " " for line in hunk]  # models leave the space off an empty context line
            yield FileFact(path, "edit", text=_side(hunk, " +"), old=_side(hunk, " -"))
        if lines and lines[0].startswith(_MOVE):
            yield FileFact(path, "move", text=absolute(lines[0].removeprefix(_MOVE).strip(), cwd))


def _hunks(lines: list[str]) -> list[list[str]]:
    hunks: list[list[str]] = [[]]
    for line in lines:
        if line.startswith(("@@", "***")):
            hunks.append([])
        else:
            hunks[-1].append(line)
    return [hunk for hunk in hunks if any(line.startswith(("+", "-")) for line in hunk)]


def _side(lines: list[str], marks: str) -> str:
    return "".join([f"{line[1:]}\n" for line in lines if line.startswith(tuple(marks))])


def in_command(command: str, cwd: str) -> Effect | None:
    """The effect of a shell command that applies a patch and does nothing else."""
    before, _, rest = command.partition(OPENING)
    patch, closed, after = rest.rpartition(CLOSING)
    invocation = re.fullmatch(_INVOCATION, before)
    if not (invocation and closed and re.fullmatch(r"\w*", after.strip())) or f"\n{OPENING}" in patch:
        return None
    return effect(patch, absolute(invocation["folder"].strip("'\""), cwd) if invocation["folder"] else cwd)
