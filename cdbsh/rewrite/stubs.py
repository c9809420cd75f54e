"""What stands in for text that was taken out. Nothing ever recognises a stub, so forging one gains nothing."""

from collections.abc import Iterable

from cdbsh.text.encoding import first_lines, last_lines
from cdbsh.text.wording import counted

EXCERPT_BYTES = 1024
MARKER_BYTES = 160  # at most, of what `left_out` gives


def withheld(size: int, reasons: Iterable[str]) -> bytes:
    return f"[cdbsh: {counted(size, 'byte')} withheld ({', '.join(sorted(set(reasons)))})]".encode()


def left_out(amount: str, address: str | None) -> bytes:
    remedy = f"To get it all: cdbsh gate --fetch {address}" if address else "See the original transcript"
    return f"[cdbsh: {amount} left out. {remedy}]".encode()


def ends(text: bytes, size: int, address: str) -> bytes:
    """At most `size` bytes from the two ends of a longer text, around a marker that says how to get the rest."""
    head, tail = first_lines(text, size // 2), last_lines(text, size // 2)
    marker = left_out(counted(len(text) - len(head) - len(tail), "byte"), address)
    before = head.removesuffix(b"\n") + b"\n" if head else b""
    after = b"\n" + tail if tail else b""
    return before + marker + after
