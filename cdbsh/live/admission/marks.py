"""What the model is told of a change. An agent takes an unexplained one for tampering, and tries to get round it."""

from collections.abc import Iterable

from cdbsh.core.verdict import MASK
from cdbsh.rewrite import stubs
from cdbsh.text.wording import counted

_WHO = "cdbsh, a gate that the user set up,"


def withheld(size: int, reasons: Iterable[str], waiver: str) -> bytes:
    advice = f"{_WHO} kept this text back. The user can look at its source"
    if waiver:
        advice += f" and, if it is harmless, let it through from their own terminal: cdbsh gate --waive {waiver}"
    return stubs.withheld(size, reasons) + b"\n" + advice.encode()


def masked(count: int) -> str:
    """To be shown beside a text with masks, and not in it: it might be taken for a part of a file."""
    return (
        f"{_WHO} put {MASK} in place of {counted(count, 'credential')} here. The source still has the real value,"
        " so a program can read it from there. Only the user can give it to you."
    )
