"""The names and lines that a model must copy from its context, because it could not guess them."""

import re
from itertools import chain

Names = tuple[bytes, ...]

KNOWN_TOKENS = 1 << 17
SHORTEST = 5
SHORTEST_LINE = 24  # a shorter one, such as `return None`, is written anew and not copied

_ONLY_TOKENS = bytes(byte if re.match(rb"[\w.-]", bytes([byte])) else ord(" ") for byte in range(256))
# A line without its indentation, or the number that a tool put before it.
_LINE = re.compile(rb"(?m)^[ \t]*+(?:\d++(?:\t|\xe2\x86\x92|[:|-]))?+[ \t]*+(.{%d,})" % SHORTEST_LINE)
_IDENTIFIER = re.compile(rb"\w{%d,}" % SHORTEST)
_JOINT = re.compile(rb"[a-z][A-Z]|[A-Za-z][\d_]|[\d_][A-Za-z]")
# A list, since by shape alone `self.name` is a file too.
_EXTENSIONS = frozenset(
    b"c cc cfg cpp cs css csv go h hpp html ini ipynb java js json jsonl jsx kt lock md mjs php py rb rs scss sh sql "
    b"svelte swift toml ts tsx txt vue xml yaml yml".split()
)


def names_in(text: bytes) -> Names:
    """File names, and identifiers such as `row_count`, `parseRow` or `9fceb02`: each once, in order."""
    tokens = text.translate(_ONLY_TOKENS).split()
    return tuple(dict.fromkeys(chain.from_iterable(filter(None, map(_known.__getitem__, tokens)))))


def lines_in(text: bytes) -> tuple[bytes, ...]:
    """The lines that a call could quote, as an edit quotes what it replaces."""
    return tuple(_LINE.findall(text))


class _KnownTokens(dict[bytes, Names]):
    """A cache that is asked for every word of a session, which `lru_cache` does at half the speed."""

    def __missing__(self, token: bytes) -> Names:
        if len(self) >= KNOWN_TOKENS:
            self.clear()
        names = self[token] = _names_in_token(token)
        return names


_known = _KnownTokens()


def _names_in_token(token: bytes) -> Names:
    if len(token) < SHORTEST or (token.isalpha() and token[1:].islower()):
        return ()
    identifiers = tuple(filter(_JOINT.search, _IDENTIFIER.findall(token)))
    file = token.rstrip(b".").lstrip(b".-")
    stem, _, extension = file.rpartition(b".")
    return (*identifiers, file) if stem and extension in _EXTENSIONS else identifiers
