"""Users' patterns, in RE2, so that none can be slow."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, final

import re2

from cdbsh.core.errors import CdbshError
from cdbsh.text.encoding import decode, encode


class Hit(NamedTuple):
    line: int
    line_start: int
    line_end: int
    start: int
    end: int


@final
class LinePattern:
    """Matches within one line, as grep does."""

    def __init__(self, text: str, *, ignore_case: bool = False, fixed: bool = False) -> None:
        options = re2.Options()
        options.log_errors, options.never_nl, options.case_sensitive = False, True, not ignore_case
        try:
            self._search = re2.compile(b"(?m)" + (re2.escape(encode(text)) if fixed else encode(text)), options).search
        except re2.error as error:
            cause = error.args[0].decode(errors="replace").replace("(?m)", "")
            raise CdbshError(f"bad pattern: {cause[:80]}. The syntax is RE2's; -F takes it literally") from None

    @classmethod
    def any_of(cls, texts: Iterable[str]) -> "LinePattern":
        return cls("|".join(decode(re2.escape(encode(text))) for text in texts))

    def is_in(self, body: bytes) -> bool:
        return self._search(body) is not None

    def hits(self, body: bytes) -> Iterator[Hit]:
        """The first match of each line."""
        position, line = 0, 1
        while position < len(body) and (match := self._search(body, position)):
            start, end = match.span()
            line_start = body.rfind(b"\n", 0, start) + 1
            if line_start == len(body):
                return
            line_end = body.find(b"\n", end)
            line_end = len(body) if line_end < 0 else line_end
            line += body.count(b"\n", position, line_start)
            yield Hit(line, line_start, line_end, start, end)
            position, line = line_end + 1, line + 1
