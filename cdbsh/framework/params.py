"""Parameters that several commands share, so that the same option means the same thing everywhere."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from cdbsh.core.pages import KINDS
from cdbsh.framework.declare import Param

_STEP = re.compile(r"#?([0-9]{1,15})(?:→|->)([0-9]{1,15})")  # a call and its result, as `bt` prints them
_RANGE = re.compile(r"#?([0-9]{1,15})-([0-9]{1,15}|last|\$|)")


def natural(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 16):
        raise ValueError("a whole number")
    return int(text)


def positive(text: str) -> int:
    if not (text.isascii() and text.isdigit()) or not natural(text):
        raise ValueError("a number above 0")
    return int(text)


def page_number(text: str) -> int:
    """Counted back from the end if it is negative."""
    if text in ("last", "$"):
        return -1
    if step := _STEP.fullmatch(text):
        return int(step[2])
    try:
        return -positive(text[1:]) if text.startswith("-") else natural(text.removeprefix("#"))
    except ValueError:
        raise ValueError("a page number, as `bt` shows them") from None


def pages_named(text: str, count: int) -> Sequence[int] | None:
    """The pages, of `count` in all, that a range or a step stands for. None if the text is neither."""
    if step := _STEP.fullmatch(text):
        return [int(step[1]), int(step[2])]
    return range(count)[page_range(text)] if _RANGE.fullmatch(text) else None


def names_a_step(text: str) -> bool:
    return _STEP.fullmatch(text) is not None


def page_range(text: str) -> slice:
    """FROM-TO with both ends, FROM- to the last page, one page, or a step."""
    if ends := _RANGE.fullmatch(text) or _STEP.fullmatch(text):
        first, last = int(ends[1]), int(ends[2]) if ends[2].isdecimal() else None
        if last is None or first <= last:
            return slice(first, None if last is None else last + 1)
    with suppress(ValueError):
        page = page_number(text)
        return slice(page, page + 1 or None)
    raise ValueError("a range such as 20-45, or 20-")


def page_or_range(text: str) -> int | slice:
    try:
        return page_number(text)
    except ValueError:
        return page_range(text)


def file_name(text: str) -> Path:
    if "\0" in text or not text:
        raise ValueError("a file's name")
    return Path(text).expanduser() if text == "~" or text.startswith("~/") else Path(text)


CurrentPage = Annotated[
    int | None,
    Param("PAGE", "a page; by default the current one", parse=page_number, completes="page", whole_step=True),
]
PageRange = Annotated[
    slice | None, Param("FROM-TO", "only these pages; FROM- runs to the end", parse=page_range, completes="page")
]
GivenPage = Annotated[int, Param("PAGE", "a page number", parse=page_number, completes="page")]
Budget = Annotated[int | None, Param("TOKENS", "the most tokens to give, at 4 bytes each", parse=positive, short="b")]
Limit = Annotated[int | None, Param("N", "show at most this many", parse=positive, short="n")]
Force = Annotated[bool, Param("", "replace the output file if it exists", local=True)]
IgnoreCase = Annotated[bool, Param("", "ignore case", short="i")]
Fixed = Annotated[bool, Param("", "take the text literally, not as a pattern", short="F")]

OnlyTool = Annotated[
    Sequence[str] | None, Param("TOOL", "only this tool's pages", short="t", completes="tool", repeat=True)
]
OnlyKind = Annotated[
    Sequence[str] | None, Param("KIND", "only pages of this kind", short="k", choices=KINDS, repeat=True)
]
OnlyThread = Annotated[
    Sequence[str] | None, Param("THREAD", "only this thread: main, or a subagent's id", completes="thread", repeat=True)
]
OneThread = Annotated[str | None, Param("THREAD", "a subagent's id; by default the main thread", completes="thread")]
OnlyErrors = Annotated[bool, Param("", "only failed calls and their results", short="e")]
OnlySealed = Annotated[bool, Param("", "only sealed pages")]
