"""`cdbsh gate`: the gate as a filter."""

import sys
from collections.abc import Iterator
from typing import Annotated, NamedTuple

from cdbsh.core.errors import LimitError, UsageError
from cdbsh.framework.declare import Param, command
from cdbsh.live import admission
from cdbsh.render.blocks import Block, Raw
from cdbsh.shell.dispatch import Shell
from cdbsh.sources.jsonl import MAX_RECORD_BYTES


class Admitted(NamedTuple):
    verdict: str
    reason: str
    text: str  # a byte that is not UTF-8 stands as the surrogate that Python's "surrogateescape" gives it
    address: str = ""

    def show(self) -> Iterator[Block]:
        yield Raw(self.text.encode(errors="surrogateescape"))


@command("make test 2>&1 | cdbsh gate")
def gate(
    shell: Shell,
    *,
    fetch: Annotated[str | None, Param("ADDRESS", "give back a result that was paged out, through the gate")] = None,
) -> Admitted:
    """Screen a tool's result from stdin; write it, or a stub, to stdout.

    A result is allowed unchanged, sealed, or paged out if it is over 4,096 bytes. Sealing masks credentials in place,
    and gives a stub for anything else. The exit code is 0 for all three, and 3 if the gate is broken:
    nothing is passed on then.
    """

    screen = shell.gate
    if fetch is None:
        verdict, reason, data, address = admission.admit(_piped(), screen)
    else:
        verdict, reason, data, address = "allow", "", admission.fetch(fetch, screen), fetch
    return Admitted(verdict=verdict, reason=reason, text=data.decode(errors="surrogateescape"), address=address)


def _piped() -> bytes:

    if sys.stdin is None or sys.stdin.isatty():
        raise UsageError("pipe a result in, as in `make test | cdbsh gate`")
    data = sys.stdin.buffer.read(MAX_RECORD_BYTES + 1)
    if len(data) > MAX_RECORD_BYTES:
        raise LimitError(f"the result is over the limit of {MAX_RECORD_BYTES >> 20} MiB; pass it on in parts")
    return data
