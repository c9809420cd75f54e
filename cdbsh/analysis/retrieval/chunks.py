"""Cutting a page into parts small enough to choose between."""

import re
from collections.abc import Iterable, Iterator

from cdbsh.core.pages import Slice
from cdbsh.text.encoding import decode
from cdbsh.text.spans import Span, merged


def line_chunks(body: bytes, size: int = 200) -> list[bytes]:
    """Consecutive parts of about `size` bytes. Each ends with a line, or within a long one at the best place near."""
    endings = (
        rb"(?<=\n)",
        rb"[^\n]{0,%d}+(?:\n|\Z)" % (size + 120),
        rb"[^\n]{0,%d}?(?:[.!?] |\\n|\xe3\x80\x82)" % size,  # a sentence, or a line of escaped text
        rb"[^\n]{0,80}?[ ,]",
        rb"[\x80-\xbf]*",
    )
    return re.findall(rb"(?s).{1,%d}+(?:%s)" % (size, b"|".join(endings)), body)


def slices_of(page: int, body: bytes, chosen: Iterable[Span]) -> Iterator[Slice]:
    """The chosen chunks of a page in reading order, with adjacent ones made one."""
    line, counted_to = 1, 0
    for start, end in merged(chosen):
        line, counted_to = line + body.count(b"\n", counted_to, start), start
        yield Slice(
            page=page, first_line=line, last_line=line + body.count(b"\n", start, end - 1), text=decode(body[start:end])
        )
