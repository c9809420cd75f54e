"""What a shell command surely did to files, such as a here-document that it wrote, and what else it may have done."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cdbsh.analysis.files.effects.suspects import ANY_FILE, edited_in_place, names_changed
from cdbsh.analysis.shell.parsing import parse
from cdbsh.analysis.shell.places import joined, moved_to
from cdbsh.analysis.shell.start import StartFolders
from cdbsh.analysis.shell.values import CommandLine, Invocation
from cdbsh.analysis.steps import NEVER_RAN, command_of, open_text, result_of
from cdbsh.core.pages import FileFact, Page
from cdbsh.image.safe import Image

COMPLAINT_WITHIN = 4000  # characters of a command's output

_FILE_COMPLAINT = (
    r"(?im)no such file|permission denied|not permitted|read-only file|is a directory|^(?:cat|cd|mkdir|mv|rm|sed|tee): "
)
_EXPANDS = r"[*?$[{`~%]"
_NEVER_FAIL = ("cd", "mkdir", "cat", "rm", "mv", "echo")  # without a complaint


class CommandEffect(NamedTuple):
    call: Page
    facts: list[FileFact]  # a "read" has the last line that was asked for as its `total_lines`, or 0 for all
    suspected: set[str]  # names, as `names_changed` gives them
    git: list[Invocation]  # its git commands that ran, each with its whole folder
    rewritten: list[str]  # the files that it edited in place, in a way that cannot be replayed


def command_effects(image: Image) -> list[CommandEffect]:
    """One for each call that ran a command, in order."""
    return list(_each_effect(image))


def _each_effect(image: Image) -> Iterator[CommandEffect]:
    folders = StartFolders(image)
    for call in image.pages:
        if call.kind != "call" or call.flag == "poll" or (call.action != "run" and call.command is None):
            continue
        result, command = result_of(image, call), command_of(image, call)
        if result and result.flag in NEVER_RAN:
            continue
        if command is None:
            yield CommandEffect(call=call, facts=[], suspected={ANY_FILE}, git=[], rewritten=[])
        else:
            yield _effect(image, call, parse(command), folders.start_of(call, command))


def _effect(image: Image, call: Page, line: CommandLine, start: str) -> CommandEffect:
    effect = CommandEffect(call=call, facts=[], suspected=set(), git=[], rewritten=[])
    invocations = [one._replace(folder=joined(start, one.folder)) for one in line.invocations]
    # A script that also edits has results of its own, so they do not tell how these commands went.
    result = result_of(image, call) if call.action == "run" else None
    if not invocations and not line.is_whole:
        effect.suspected.add(ANY_FILE)
    if line.is_whole and result and result.exit_code == 0 and (read := _read(invocations)):
        effect.facts.append(read)
        return effect
    for invocation, ran in zip(invocations, _surely_ran(invocations, result), strict=True):
        facts = _changes(invocation) if ran and line.is_whole else []
        if facts and result and _is_literal(facts) and not _complains(image, result):
            effect.facts.extend(facts)
        else:
            effect.suspected.update(names_changed(invocation))
        rewritten = _rewritten(invocation) if ran and line.is_whole else []
        if rewritten and result and not result.error and not _complains(image, result):
            effect.rewritten.extend(rewritten)
        if ran and invocation.program == "git":
            effect.git.append(invocation)
    return effect


def _surely_ran(invocations: Sequence[Invocation], result: Page | None) -> Iterator[bool]:
    """What follows `&&` ran if nothing before it could fail unseen, or if the line ended well with that list.

    After a `cd` that may not have worked, nothing surely ran where it seems to have.
    """
    if result is None or (result.error and result.exit_code is None):
        yield from (False for _ in invocations)
        return
    last_list = max((index for index, one in enumerate(invocations) if one.joint in ("", "||")), default=0)
    reached, may_have_left, may_be_elsewhere = True, False, False
    for index, one in enumerate(invocations):
        reached = not may_have_left if one.joint == "" else reached and one.joint != "||"
        in_good_end = index >= last_list and invocations[last_list].joint != "||" and not result.error
        may_fail_unseen = one.program in ("cd", "mv") and _hides_complaints(one)
        is_sure = (in_good_end or (reached and not may_fail_unseen)) and not one.conditional
        yield is_sure and not (one.machine or may_be_elsewhere) and one.feeds is None
        reached &= one.program in _NEVER_FAIL and not _hides_complaints(one)
        may_be_elsewhere |= moved_to(one, one.folder) != one.folder and not is_sure
        may_have_left |= one.program == "exit" or (one.program == "set" and result.error)


def _hides_complaints(invocation: Invocation) -> bool:
    return any(
        redirect.operator.startswith(("2>", "&>")) and redirect.target != "1" for redirect in invocation.redirects
    )


def _complains(image: Image, result: Page) -> bool:
    output = open_text(image, result)
    return output is None or re.search(_FILE_COMPLAINT, output[:COMPLAINT_WITHIN]) is not None


def _is_literal(facts: list[FileFact]) -> bool:
    return not any(re.search(_EXPANDS, path) for fact in facts for path in fact.paths)


def _rewritten(invocation: Invocation) -> list[str]:
    paths = (joined(invocation.folder, name) for name in edited_in_place(invocation) or ())
    return [path for path in paths if not re.search(_EXPANDS, path)]


def _changes(invocation: Invocation) -> list[FileFact]:
    """An "edit" with no old text appends."""
    paths = [joined(invocation.folder, operand) for operand in invocation.operands]
    outputs = [redirect for redirect in invocation.redirects if redirect.writes_file]
    text = None if invocation.stdin_expands else invocation.stdin
    if "xargs" in invocation.wrappers:
        return []
    match invocation.program, paths, outputs:
        case "cat", [], [output] if text is not None and output.operator in (">", ">>") and not invocation.arguments:
            path = joined(invocation.folder, output.target)
            return [FileFact(path, "write" if output.operator == ">" else "edit", text=text)]
        case "tee", [path], [] if text is not None:
            return [FileFact(path, "edit" if invocation.has("-a", "--append") else "write", text=text)]
        case "rm", _, [] if not invocation.has("-i", "-I"):
            return [FileFact(path, "delete") for path in paths]
        case "mv", [source, target], [] if len(invocation.arguments) == 2 and _suffix(source) == _suffix(target) != "":
            return [FileFact(source, "move", text=target)]  # with another suffix, the target may be a folder
    return []


def _suffix(path: str) -> str:
    return path.rpartition("/")[2].partition(".")[2]


def _read(invocations: Sequence[Invocation]) -> FileFact | None:
    """If all that the line prints is one file, or one range of its lines."""
    printing = [one for one in invocations if one.program != "cd"]
    if any(one.redirects or one.conditional or one.machine or one.joint == "||" for one in invocations):
        return None
    match [(one.program, *one.arguments) for one in printing]:
        case [("cat", name)] if not name.startswith("-"):
            lines = "1,0p"
        case [("sed", "-n", lines, name)] | [("nl", "-ba", name), ("sed", "-n", lines)]:
            pass
        case _:
            return None
    asked = re.fullmatch(r"(\d{1,9}),(\d{1,9})p", lines)
    if not asked:
        return None
    read = FileFact(joined(printing[0].folder, name), "read", first_line=int(asked[1]), total_lines=int(asked[2]))
    return read if _is_literal([read]) else None
