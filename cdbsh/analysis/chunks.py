"""Cutting a page into parts small enough to choose between."""

import re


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
