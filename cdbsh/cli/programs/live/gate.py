"""`cdbsh gate`: the gate as a filter."""

import sys
from collections.abc import Iterator
from typing import Annotated, NamedTuple

from cdbsh.core.errors import LimitError, UsageError
from cdbsh.core.pages import HEAVY_BYTES
from cdbsh.framework.declare import Param, command
from cdbsh.live.admission import Admission, waivers
from cdbsh.render.answers import Notice
from cdbsh.render.blocks import Block, Raw
from cdbsh.shell.dispatch import Shell
from cdbsh.sources.jsonl import MAX_RECORD_BYTES


class Filtered(NamedTuple):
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
    session: Annotated[str, Param("NAME", "seal what was sealed in earlier results under this name, too")] = "",
    waive: Annotated[
        str | None, Param("NAME", "let the withheld passage that a stub names through from now on")
    ] = None,
    revoke: Annotated[str | None, Param("NAME", "take a waiver back")] = None,
) -> Filtered | Notice:
    """Screen a tool's result from stdin; write it, or a stub, to stdout.

    A result is allowed unchanged, sealed, or paged out if it is over 4,096 bytes. Sealing masks credentials in place,
    and gives a stub for anything else. The exit code is 0 for all three, and 3 if the gate is broken:
    nothing is passed on then.
    """
    if sum(option is not None for option in (fetch, waive, revoke)) > 1:
        raise UsageError("give only one of --fetch, --waive and --revoke")
    if waive is not None:
        return _waive(waive)
    if revoke is not None:
        waivers.decide(revoke, grant=False)
        return Notice("That passage is withheld again.")
    admission = Admission(shell.gate, session)
    if fetch is not None:
        return Filtered(verdict="allow", reason="", text=_text(admission.fetch(fetch)), address=fetch)
    admitted = admission.admit(_piped(), longest=HEAVY_BYTES)
    return Filtered(
        verdict=admitted.verdict, reason=admitted.reason, text=_text(admitted.data), address=admitted.address
    )


def _waive(name: str) -> Notice:
    # The agent reads the stub too, and its commands have no terminal.
    if sys.stdin is None or not sys.stdin.isatty():
        raise UsageError("a waiver is the person's to give; run this in a terminal of your own")
    waivers.decide(name, grant=True)
    return Notice(f"That passage now passes: have the agent run the tool again. To undo: cdbsh gate --revoke {name}")


def _text(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def _piped() -> bytes:
    if sys.stdin is None or sys.stdin.isatty():
        raise UsageError("pipe a result in, as in `make test | cdbsh gate`")
    data = sys.stdin.buffer.read(MAX_RECORD_BYTES + 1)
    if len(data) > MAX_RECORD_BYTES:
        raise LimitError(f"the result is over the limit of {MAX_RECORD_BYTES >> 20} MiB; pass it on in parts")
    return data
