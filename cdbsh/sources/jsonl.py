"""Cutting a file into JSON records, and saving what can be saved of a damaged line."""

import json
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any

from cdbsh.core.errors import LimitError

MAX_RECORD_BYTES = 256 << 20
MAX_UNREADABLE_LINES = 100_000
MAX_SALVAGE_TRIES = 32  # each try may scan the rest of the line

_OPENERS = frozenset(bracket + end for bracket in (b"{", b"[") for end in (b"\n", b"\r\n"))
_RECORD_START = re.compile(r'\{\s*"')
_NOT_SPACE = re.compile(r"\S")
_DECODER = json.JSONDecoder(strict=False)


def frames(lines: Iterable[bytes], first: int = 1) -> Iterator[tuple[int, bytes]]:
    """Each line with its number. A pretty-printed value, which spans lines, comes as one."""
    numbered = enumerate(lines, first)
    blank = 0
    for number, line in numbered:
        if number == 1:
            line = line.removeprefix(BOM_UTF8)
        if line.isspace():
            blank += 1
            if blank > MAX_UNREADABLE_LINES:
                raise LimitError(f"line {number}: over {MAX_UNREADABLE_LINES:,} blank lines in a row")
            continue
        blank = 0
        if (len(line) < 4 and line in _OPENERS) or (number == 1 and _opens_document(line)):
            yield from _spanning(number, line, numbered)
        else:
            yield number, line


def _opens_document(line: bytes) -> bool:
    return line.startswith((b"{", b"[")) and line[-8:].rstrip().endswith((b"{", b"[", b","))


def _spanning(number: int, first: bytes, rest: Iterator[tuple[int, bytes]]) -> Iterator[tuple[int, bytes]]:
    """Gather a value up to the bracket that closes it, in the first column."""
    value = bytearray(first)
    for later, line in rest:
        if line.startswith(b'{"') and first.startswith(b"{") and len(value) == len(first):
            yield from ((number, first), (later, line))  # not the start of a document, but a torn record
            return
        value += line
        if len(value) > MAX_RECORD_BYTES:
            raise too_long(number)
        if line.startswith((b"}", b"]")) and not line.rstrip().endswith(b","):
            break
    yield number, bytes(value)


def too_long(number: int) -> LimitError:
    return LimitError(f"line {number}: a record is over the limit of {MAX_RECORD_BYTES >> 20} MiB")


def records(
    lines: Iterable[bytes], shape: Any, damaged: Callable[[int], None], first: int = 1
) -> Iterator[tuple[int, Any]]:
    """Each record as `shape`, with its line number. An array at the top stands for its items."""
    import msgspec

    decode = msgspec.json.Decoder(shape).decode
    for number, frame in frames(lines, first):
        try:
            yield number, decode(frame)
        except ValueError:
            values, whole = salvage(frame)
            for value in chain.from_iterable(item if isinstance(item, list) else [item] for item in values):
                try:
                    yield number, msgspec.convert(value, shape)
                except ValueError:
                    whole = False
            if not whole:
                damaged(number)


def salvage(frame: bytes) -> tuple[list[Any], bool]:
    """The values in a line that the strict parser refused, and whether that was all of it."""
    text = frame.decode("utf-8", "replace")
    whole = text.count("\ufffd") == frame.count("\ufffd".encode())
    values: list[Any] = []
    position, tries, adrift = 0, 0, False
    while tries < MAX_SALVAGE_TRIES and (start := (_RECORD_START if adrift else _NOT_SPACE).search(text, position)):
        try:
            value, position = _DECODER.raw_decode(text, start.start())
        except ValueError:
            position, tries, whole, adrift = start.start() + 1, tries + 1, False, True
            continue
        # After damage, an object that is followed by more of its container is a part of the torn record.
        if not adrift or not text.startswith((",", "}", "]"), position):
            values.append(value)
            adrift = False
    return values, whole
