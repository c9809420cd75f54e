"""What stands in for text that was taken out. Nothing ever recognises a stub, so forging one gains nothing."""

from collections.abc import Iterable

from cdbsh.gates.masking import continues_character
from cdbsh.text.encoding import shortened
from cdbsh.text.wording import counted

EXCERPT_BYTES = 1024


def withheld(size: int, reasons: Iterable[str]) -> bytes:
    return f"[cdbsh: {counted(size, 'byte')} withheld ({', '.join(sorted(set(reasons)))})]".encode()


def left_out(amount: str, address: str | None) -> bytes:
    remedy = f"To get it all: cdbsh gate --fetch {address}" if address else "See the original transcript"
    return f"[cdbsh: {amount} left out. {remedy}]".encode()


def ends(text: bytes, size: int, address: str) -> bytes:
    """At most `size` bytes from the two ends of a longer text, around a marker that says how to get the rest."""
    head, tail = _head(text, size // 2), _tail(text, size // 2)
    marker = left_out(counted(len(text) - len(head) - len(tail), "byte"), address)
    return b"".join([head, b"\n" * bool(head and not head.endswith(b"\n")), marker, b"\n" * bool(tail), tail])


def _head(text: bytes, size: int) -> bytes:
    """Whole lines if they fill half of the room, and otherwise whole characters."""
    return shortened(text, text.rfind(b"\n", size // 2, size) + 1 or size)


def _tail(text: bytes, size: int) -> bytes:
    earliest = len(text) - size
    start = text.find(b"\n", earliest, earliest + size // 2) + 1 or earliest
    while continues_character(text, start):
        start += 1
    return text[start:]
