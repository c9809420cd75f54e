"""The part of a command line that a person would name it by."""

from cdbsh.analysis.shell.parsing import parse
from cdbsh.analysis.shell.values import Invocation, names
from cdbsh.text.display import one_line

SCAFFOLDING = names(
    ": . [ cd chdir echo exit false popd printf pushd pwd read set set-location sleep source test true wait"
    " write-host write-output"
)
LOOKERS = names(
    "ag awk basename bat cat column cut date df dirname du egrep fd fgrep file find findstr get-childitem get-content"
    " grep head jq less ls nl readlink realpath rg sed select-object select-string sort stat tail tee tr tree type"
    " uniq wc where which"
)
_PREPARERS = names("chmod mkdir mktemp seq")
_FETCHERS = names("curl wget")


def main_invocation(command: str) -> Invocation | None:
    """The first that does real work: not a `cd`, an `echo`, or a filter at the end of a pipe."""
    return max(parse(command).invocations, key=_weight, default=None)


def last_invocation(command: str) -> Invocation | None:
    """The last that does real work, which is what a chain of commands is for."""
    return max(filter(stands_alone, reversed(parse(command).invocations)), key=_weight, default=None)


def stands_alone(invocation: Invocation) -> bool:
    """Whether its own words say what it works on. Those of a filter, or of what `xargs` runs, do not."""
    return invocation.joint != "|" and "xargs" not in invocation.wrappers


def label(command: str) -> str:
    """`cd app && uv run pytest -q 2>&1 | tail -5` is `pytest -q`. Parts that matter alike are all named."""
    main = main_invocation(command)
    if main is None or not _weight(main):
        return one_line(command)
    peers = (one for one in parse(command).invocations if _weight(one) == _weight(main))
    return one_line("; ".join(_named(one) for one in peers if one is main or one.joint != "|"))


def _named(invocation: Invocation) -> str:
    privilege = ["sudo"] if "sudo" in invocation.wrappers else []
    machine = [f"{invocation.machine}:"] if invocation.machine else []
    outputs = [f"> {path}" for path in invocation.written]
    return " ".join((*machine, *privilege, _address_first(invocation).text, *outputs))


def _address_first(invocation: Invocation) -> Invocation:
    """A request's headers would fill the room, and are the same from one to the next."""
    if invocation.program not in _FETCHERS or not invocation.has("-H", "--header"):
        return invocation
    addresses = [word for word in invocation.arguments if word.startswith(("http://", "https://"))]
    methods = [word for method in invocation.values_of("-X", "--request") for word in ("-X", method)]
    return invocation._replace(arguments=(*methods, *addresses, "…")) if addresses else invocation


def _weight(invocation: Invocation) -> int:
    if not invocation.program or (invocation.program in SCAFFOLDING and not invocation.written):
        return 0
    if invocation.feeds is not None or invocation.program in _PREPARERS:
        return 1
    if invocation.program in LOOKERS | SCAFFOLDING:
        # A file that is written first, as with `cat > body.md <<EOF`, is mostly for the command that follows.
        return 3 if invocation.written or (invocation.program == "sed" and invocation.has("-i")) else 2
    return 2 if invocation.text.startswith(("git add", "git status")) else 4
