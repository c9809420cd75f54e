"""The words that a model must copy from its context, because it could not guess them."""

import re
from functools import lru_cache

Names = tuple[bytes, ...]

SHORTEST = 5

_TOKEN = re.compile(rb"\w[\w.-]{%d,}" % (SHORTEST - 1))
_IDENTIFIER = re.compile(rb"\w{%d,}" % SHORTEST)
_JOINT = re.compile(rb"[a-z][A-Z]|[A-Za-z][\d_]|[\d_][A-Za-z]")
# A list, since by shape alone `self.name` is a file too.
_EXTENSIONS = (
    b"c cc cfg cpp cs css csv go h hpp html ini ipynb java js json jsonl jsx kt lock md mjs php py rb rs scss sh sql "
    b"svelte swift toml ts tsx txt vue xml yaml yml"
).split()


def names_in(text: bytes) -> Names:
    """File names, and identifiers such as `row_count`, `parseRow` or `9fceb02`: each once, in order."""
    return tuple(dict.fromkeys([name for token in _TOKEN.findall(text) for name in _names_in_token(token)]))


@lru_cache(maxsize=1 << 16)
def _names_in_token(token: bytes) -> Names:
    identifiers = tuple(filter(_JOINT.search, _IDENTIFIER.findall(token)))
    file = token.rstrip(b".")
    stem, _, extension = file.rpartition(b".")
    return (*identifiers, file) if stem and extension in _EXTENSIONS else identifiers
