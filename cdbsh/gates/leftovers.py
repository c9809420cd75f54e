"""The strings that no rule took for a credential but that look random, for a person to judge before sharing."""

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from cdbsh.gates.credentials.values import looks_issued
from cdbsh.gates.patterns import FloodError, Pattern

LONGEST = 200  # a longer run is encoded data

_RUN = Pattern(r"[A-Za-z0-9][A-Za-z0-9+/_-]{19,}=*")
_UNBROKEN = Pattern(r"[A-Za-z0-9]{16}")
_MIXED = Pattern(r"\d[A-Za-z]+\d+[A-Za-z]|[A-Za-z]\d+[A-Za-z]+\d")
# Commits, checksums, and the ids that models' providers give to calls and messages.
_ID = Pattern(r"(?:^|[^0-9a-f])(?:[0-9a-f]{40}|[0-9a-f]{64})(?:$|[^0-9a-f])|^(?:sha\d+-|(?:toolu|call|msg|req|resp)_)")
_GENERATED_PATH = Pattern(r"objects/[0-9a-f]{2}/[0-9a-f]{38}|(?:^|/)var/folders/")  # git's, and a Mac's temporary ones


class Leftover(NamedTuple):
    page: int  # the first that holds it
    text: str


def leftovers(texts: Iterable[tuple[int, bytes]]) -> list[Leftover]:
    """Takes texts with their pages. Those with both cases of letters come first, since ids seldom have them."""
    first: dict[bytes, int] = {}
    for page, text in texts:
        with suppress(FloodError):
            for run in _RUN.matches(text):
                first.setdefault(run[0], page)
    found = [Leftover(page, run.decode()) for run, page in first.items() if _looks_random(run)]
    return sorted(found, key=lambda one: one.text.islower() or one.text.isupper())


def _looks_random(run: bytes) -> bool:
    has_shape = len(run) <= LONGEST and _UNBROKEN.search(run) and _MIXED.search(run)
    return bool(has_shape) and not _ID.search(run) and not _GENERATED_PATH.search(run) and looks_issued(run)
