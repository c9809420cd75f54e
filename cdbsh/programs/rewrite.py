"""Pass on only what is safe."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, NamedTuple

from cdbsh.commands._declare import Param, command
from cdbsh.commands._params import Force, file_name, positive
from cdbsh.core.errors import LimitError, UsageError
from cdbsh.core.text import counted
from cdbsh.core.view import Block, Raw, Span
from cdbsh.shell.dispatch import Shell

Target = Annotated[str, Param("TARGET", "a transcript, an image's folder, a session's id, or last", completes="file")]
OutputFile = Annotated[Path, Param("FILE", "the copy to write; side files go beside it", file_name, "o", "file")]

_DOUBTS = {
    "unreadable": "the shortened copy could not be read again",
    "structure": "more would have changed than the old results",
    "prefix": "the cached prefix would have changed",
    "sealed": "the gate would have sealed a shortened page",
}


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

    A result is allowed unchanged, sealed, or paged out if it is over 4,096 bytes. The exit code is 0 for all three,
    and 3 if the gate is broken: nothing is passed on then.
    """
    from cdbsh.rewrite import admission

    screen = shell.gate
    if fetch is None:
        verdict, reason, data, address = admission.admit(_piped(), screen)
    else:
        verdict, reason, data, address = "allow", "", admission.fetch(fetch, screen), fetch
    return Admitted(verdict, reason, data.decode(errors="surrogateescape"), address)


def _piped() -> bytes:
    from cdbsh.core.jsonl import MAX_RECORD_BYTES

    if sys.stdin is None or sys.stdin.isatty():
        raise UsageError("pipe a result in, as in `make test | cdbsh gate`")
    data = sys.stdin.buffer.read(MAX_RECORD_BYTES + 1)
    if len(data) > MAX_RECORD_BYTES:
        raise LimitError(f"the result is over the limit of {MAX_RECORD_BYTES >> 20} MiB; pass it on in parts")
    return data


class ScrubbedCopy(NamedTuple):
    files: list[Path]
    masked: int
    stubbed: int

    def show(self) -> Iterator[Block]:
        beside = f" and {counted(len(self.files) - 1, 'side file')}" if self.files[1:] else ""
        changes = f"{counted(self.masked, 'place')} masked, {counted(self.stubbed, 'page')} stubbed"
        yield f"Wrote {self.files[0]}{beside}: {changes}."


@command("cdbsh scrub last -o share/session.jsonl")
def scrub(shell: Shell, target: Target, *, output: OutputFile, force: Force = False) -> ScrubbedCopy:
    """Write a copy of a transcript that is safe to share.

    Credentials are masked, and injected results are stubbed.
    All else is copied byte for byte, uncompressed. The copy is read again and checked; if it fails, nothing is written.
    """
    from cdbsh.rewrite import scrubbing

    shell.attach(target)
    return ScrubbedCopy(*scrubbing.scrub(shell.image, output, force=force))


class SlimmedCopy(NamedTuple):
    files: list[Path]
    masked: int
    stubbed: int
    shortened: int
    removed: int
    tokens_before: int
    tokens_after: int
    refusal: str | None
    prefix_changed: bool
    over_budget: bool

    def show(self) -> Iterator[Block]:
        yield from ScrubbedCopy(self.files, self.masked, self.stubbed).show()
        if self.refusal:
            yield Span(f"Nothing was shortened ({self.refusal}): {_DOUBTS[self.refusal]}.", "warning")
        else:
            removed = f" and replaced {counted(self.removed, 'record')} with a stub" if self.removed else ""
            tokens = f"{self.tokens_before:,} to {counted(self.tokens_after, 'token')}"
            yield f"Shortened {counted(self.shortened, 'result')}{removed}: {tokens}."
        if self.over_budget:
            yield Span("That is still over the budget: the rest cannot be cut safely.", "warning")
        if self.prefix_changed:
            yield Span(
                "Sealed text was taken out of the cached prefix, so the next request misses the cache.", "warning"
            )


@command("cdbsh slim last -o share/session.jsonl -b 30000")
def slim(
    shell: Shell,
    target: Target,
    *,
    output: OutputFile,
    budget: Annotated[int | None, Param("TOKENS", "shorten until the main thread fits this", positive, "b")] = None,
    force: Force = False,
) -> SlimmedCopy:
    """Write a scrubbed copy with old, oversize results shortened.

    It takes a transcript or an Anthropic Messages request.
    The last four results and a request's cached prefix stay whole. Each marker names the command that gives the rest
    back. With a budget it shortens more, oldest first, and then replaces the middle turns with one stub.
    """
    from cdbsh.rewrite import slimming

    shell.attach(target)
    slimmed = slimming.slim(shell.image, output, budget, force=force)
    return SlimmedCopy(*slimmed, over_budget=budget is not None and slimmed.tokens_after > budget)
