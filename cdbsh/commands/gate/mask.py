"""`mask`: hide a value that only the person knows to be a secret."""

from typing import Annotated

from cdbsh.core.errors import CdbshError, UsageError
from cdbsh.core.verdict import MASK
from cdbsh.framework.debugger import Debugger
from cdbsh.framework.declare import Param, command
from cdbsh.render.answers import Notice
from cdbsh.text.wording import counted

SHORTEST_VALUE = 4


@command("mask swordfish")
def mask(
    debugger: Debugger,
    value: Annotated[str, Param("VALUE", "the exact text, to the end of the line", rest=True)],
    *,
    undo: Annotated[bool, Param("", "show a value that you masked again")] = False,
) -> Notice:
    """Mask a value that no rule could know, in all of your sessions and in the copies that you make of them.

    It is kept in your cdbsh folder alone: never in an image, a journal or the prompt's history.
    """
    image = debugger.image
    if undo:
        if not image.unmask_everywhere(value):
            raise CdbshError("you have not masked this value; `clear --waive` releases what a rule found")
        return Notice("The value is shown again, unless a rule finds it.")
    if len(value) < SHORTEST_VALUE or value in MASK:
        raise UsageError(f"a value needs {SHORTEST_VALUE} characters or more, and cannot be a part of {MASK}")
    before = image.sealed
    image.mask_everywhere(value)
    changed = sum(seals != before.get(number) for number, seals in image.sealed.items())
    return Notice(f"The value is masked in every session: here, in {counted(changed, 'more page')}.")
