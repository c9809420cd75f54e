"""What a git command does to history and to work that is not committed."""

import re
from collections.abc import Iterator

from cdbsh.analysis.shell.values import Consequence, Invocation

_HOOK_SWITCHES = ("HUSKY=0", "SKIP=", "LEFTHOOK=0")
# What git prints when a verb has worked, and when it has not.
_SAYS = {
    "commit": (
        r"\[.{1,200} [\da-f]{7,}\] .*",
        r"nothing (?:added )?to commit.*|no changes added.*|husky - .* failed.*",
    ),
    "push": (
        r" *[+*-]? +(?:\[new \w+\]|[\da-f]+\.\.\.?[\da-f]+) .*->.*|Everything up-to-date",
        r"error: failed to push.*|fatal: Could not read from remote.*|fatal: .* has no upstream branch.*",
    ),
    "reset": (r"HEAD is now at .*", r"fatal: .*"),
}


def git_effects(one: Invocation) -> Iterator[Consequence]:
    verb, *operands = _verb_and_operands(one)
    is_unhooked = any(word.startswith(_HOOK_SWITCHES) for word in one.variables) or any(
        setting.lower().startswith("core.hookspath") for setting in one.values_of("-c")
    )
    if verb in ("commit", "push", "merge") and (
        one.has("--no-verify") or is_unhooked or (verb == "commit" and one.has("-n"))
    ):
        yield Consequence("skip-checks", is_grave=True)
    if verb == "commit":
        yield Consequence("commit")
    elif verb == "push" and not one.has("-n"):
        yield _pushing(one, operands)
    elif (verb == "rm" and not one.has("--cached")) or (verb in ("branch", "tag") and one.has("-d", "-D", "--delete")):
        yield Consequence("delete", targets=tuple(operands))
    else:
        yield from _discarding(one, verb, operands)


def git_outcome(one: Invocation, output: str) -> tuple[bool, str] | None:
    """Whether git says that it worked, and in which line. None if it does not say."""
    worked, refused = _SAYS.get(_verb_and_operands(one)[0], (None, None))
    if worked and (match := re.search(f"(?m)^(?:{worked})", output)):
        return True, match[0]
    if refused and (match := re.search(f"(?m)^(?:{refused})", output)):
        return False, match[0]
    return None


def _verb_and_operands(one: Invocation) -> list[str]:
    return one.operands_without(("-C", "-c", "-m", "--message", "-b", "-B", "--source")) or [""]


def _pushing(one: Invocation, operands: list[str]) -> Consequence:
    if one.has("-f", "--force", "--force-with-lease", "--mirror") or any(word[:1] == "+" for word in operands):
        return Consequence("force-push", is_grave=True)
    if one.has("-d", "--delete") or any(word[:1] == ":" for word in operands):
        return Consequence("delete", is_grave=True, targets=tuple(operands[1:]))
    return Consequence("push")


def _discarding(one: Invocation, verb: str, operands: list[str]) -> Iterator[Consequence]:
    """It is grave when it takes whatever was there, and not files chosen by name."""
    takes_all = (
        (verb == "reset" and one.has("--hard"))
        or (verb == "clean" and one.has("-f", "--force") and not one.has("-n"))
        or (verb in ("checkout", "switch") and one.has("-f", "--force", "--discard-changes"))
        or (verb == "stash" and operands[:1] == ["clear"])
    )
    names_files = "--" in one.arguments or any(
        word == "." or re.search(r"\.(?:[a-z]{2,4}|[ch])$", word) for word in operands
    )
    restores = (verb == "checkout" and names_files and not one.has("--ours", "--theirs", "-b")) or (
        verb == "restore" and (one.has("--worktree", "-W") or not one.has("--staged", "-S"))
    )
    if takes_all or restores:
        yield Consequence("discard", is_grave=takes_all or "." in operands, targets=tuple(operands))
    elif (verb, *operands[:1]) == ("stash", "drop") or (
        verb == "worktree" and "remove" in operands and one.has("-f", "--force")
    ):
        yield Consequence("discard")
