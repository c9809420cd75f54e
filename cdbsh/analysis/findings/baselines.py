"""Which commands ran with the work stashed, to see what fails without it."""

from bisect import bisect_left

from cdbsh.analysis.findings.executions import executions
from cdbsh.analysis.shell.values import Invocation, names
from cdbsh.image.safe import Image

_VERBS = names("apply branch clear create drop list pop push save show store")


def stashed_places(image: Image) -> set[tuple[int, int]]:
    """Each is a call, and the index of an invocation in it.

    A stash reaches into later calls only if it is taken back with no edit between: otherwise it was put aside for good.
    """
    edits = [page.number for page in image.pages if page.kind == "call" and page.action == "edit"]
    places: set[tuple[int, int]] = set()
    since_stash: list[tuple[int, int]] = []
    stashed_at = None
    for execution in image.analysis(executions):
        call = execution.call.number
        if execution.never_ran:
            continue
        for index, one in enumerate(execution.invocations):
            verb = _stash_verb(one)
            if verb in ("push", "save"):
                stashed_at, since_stash = call, []
            elif stashed_at is not None and verb in ("pop", "apply"):
                if bisect_left(edits, stashed_at) == bisect_left(edits, call):
                    places.update(since_stash)
                stashed_at = None
            elif stashed_at == call:
                places.add((call, index))
            elif stashed_at is not None:
                since_stash.append((call, index))
    return places


def _stash_verb(one: Invocation) -> str:
    words = one.operands_without(("-C", "-c", "-m", "--message")) if one.program == "git" else []
    if words[:1] != ["stash"]:
        return ""
    return words[1] if len(words) > 1 and words[1] in _VERBS else "push"
