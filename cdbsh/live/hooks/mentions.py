"""Who named which address in a running session: all that is needed to tell a steered call without its transcript."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cdbsh.live.admission import records
from cdbsh.text.display import one_line
from cdbsh.text.encoding import encode

PERSON = "(person)"
MODEL = "(model)"
LONGEST_ADDRESS = 400

_WORD = r"""[^\s"'`<>(){},;|\\]+"""
_HOST = r"://|(?<![\w./-])(?:[a-z\d-]++\.)+(?:[a-z]{2,}+|\d++)(?![\w-])"
_LOGIN = r"(?<=//)[^/]*@|^[^/]*:[^/]*@"


class Mention(NamedTuple):
    namer: str  # PERSON, MODEL or the name of a tool
    addresses: str  # in lower case


class Mentions:
    def __init__(self, session: str) -> None:
        self._file = records.folder_of(session) / "mentions"

    def add(self, namer: str, text: str, *, is_screened: bool = True) -> None:
        """Of a text that may hold credentials, no more is kept than names a place."""
        found = addresses_in(text)
        if not is_screened:
            found = ["/".join(re.sub(_LOGIN, "", word.partition("?")[0]).split("/")[:4]) for word in found]
        if found:
            records.append(self._file, [encode(f"{one_line(namer, 60)}\t{' '.join(found)}")])

    def of_host(self, host: str) -> Iterator[Mention]:
        """Those that hold these characters, oldest first."""
        noted, wanted, end = records.read(self._file), encode(host), 0
        while (found := noted.find(wanted, end)) >= 0:
            start, end = noted.rfind(b"\n", 0, found) + 1, noted.index(b"\n", found)
            namer, _, addresses = noted[start:end].decode(errors="replace").partition("\t")
            yield Mention(namer=namer, addresses=addresses)


def addresses_in(text: str) -> list[str]:
    """The words that may name a host. Many are only the names of files, which does no harm."""
    dotted = " ".join({part for part in text.lower().split() if "." in part or "://" in part})
    words = {word[:LONGEST_ADDRESS] for word in re.findall(_WORD, dotted) if "." in word or "://" in word}
    return sorted(filter(re.compile(_HOST).search, words))
