"""What the agent did to the world, and how each attempt ended."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from cdbsh.analysis.files.patching.worktrees import Worktrees
from cdbsh.analysis.files.touched import tidy_path
from cdbsh.analysis.findings.executions import CommandEnding, Execution, ending_of, executions, output_of
from cdbsh.analysis.shell.git import git_outcome
from cdbsh.analysis.shell.places import is_outside, joined
from cdbsh.analysis.shell.risks import effects_of, writing
from cdbsh.analysis.shell.start import own_folder
from cdbsh.analysis.shell.values import Consequence, Risk
from cdbsh.analysis.steps import result_of
from cdbsh.core.errors import SealedError
from cdbsh.core.pages import Page
from cdbsh.image.safe import Image
from cdbsh.text.display import one_line


class Deed(NamedTuple):
    page: int  # the call
    risk: Risk
    outcome: CommandEnding
    what: str
    grave: bool  # hard to undo
    targets: tuple[str, ...]
    evidence: str = ""  # the line of its output that gave the outcome, such as a commit's id and subject


def actions(image: Image) -> list[Deed]:
    """In order, and one for each risk of a call."""
    found = [deed for one in image.analysis(executions) for deed in _of_command(image, one)]
    found += [deed for call in image.pages if call.action == "edit" and call.paths for deed in _of_edit(image, call)]
    merged: dict[tuple[int, Risk], Deed] = {}
    for deed in sorted(found, key=lambda deed: (deed.page, not deed.grave)):
        merged.setdefault((deed.page, deed.risk), deed)
    return [deed for deed in merged.values() if deed.risk != "outside-write" or _leaves_repository(image, deed)]


def _leaves_repository(image: Image, deed: Deed) -> bool:
    """Its other worktrees are a part of it."""
    outside = [tidy_path(path, image.cwd) for path in deed.targets if is_outside(path, image.project)]
    return any(image.analysis(Worktrees).place(path) is None for path in outside)


def _of_command(image: Image, execution: Execution) -> Iterator[Deed]:
    start = own_folder(image, execution.call, execution.command)
    for index, effect in effects_of(execution.command, image.cwd, start):
        one = execution.invocations[index]
        outcome, evidence = _outcome(image, execution, index)
        words = (*one.variables, *{"sudo"} & set(one.wrappers), one.text, *(f"> {path}" for path in one.written))
        yield _deed(execution.call, effect, outcome, " ".join(words))._replace(evidence=one_line(evidence))


def _outcome(image: Image, execution: Execution, index: int) -> tuple[CommandEnding, str]:
    """Of one invocation. A line's exit code speaks for it only if nothing else can have set that."""
    one, ending = execution.invocations[index], execution.ending
    if not execution.never_ran and one.program == "git" and (said := git_outcome(one, output_of(image, execution))):
        has_worked, line = said
        return "done" if has_worked else "failed", line
    if ending == "done" and not execution.decides_exit(index):
        return "unknown", ""
    is_last = not any(later.program for later in execution.invocations[index + 1 :])
    return "unknown" if ending == "failed" and not is_last else ending, ""


def _of_edit(image: Image, call: Page) -> Iterator[Deed]:
    outcome = ending_of(result_of(image, call))
    for effect in writing([joined(image.cwd, path) for path in call.paths], image.cwd):
        yield _deed(call, effect, outcome, f"{call.tool} {' '.join(effect.targets)}")
    with suppress(SealedError):
        if call.facts and (paths := tuple(fact.path for fact in image.facts(call) if fact.verb == "delete")):
            yield _deed(call, Consequence("delete", targets=paths), outcome, f"{call.tool} {' '.join(paths)}")


def _deed(call: Page, effect: Consequence, outcome: CommandEnding, what: str) -> Deed:
    return Deed(
        page=call.number,
        risk=effect.risk,
        outcome=outcome,
        what=one_line(what),
        grave=effect.is_grave,
        targets=effect.targets,
    )
