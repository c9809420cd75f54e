"""Words, as the index and the rankers agree on them."""

import re
from functools import lru_cache

# Chinese, Japanese and Korean, which are matched as pairs of characters. Patterns on bytes compile far faster.
UNSPACED = rb"(?:\xe3[\x81-\xbf][\x80-\xbf]|[\xe4-\xec][\x80-\xbf]{2}|\xed[\x80-\x9f][\x80-\xbf])+"

_ESCAPES = re.compile(rb"\x1b\[[0-9;?]{0,32}[A-Za-z]")
_HUMP = re.compile(rb"([A-Z](?:[a-z]+|[A-Z]+(?![a-z])))")
_PUNCTUATION = rb"\xe2..|\xe3\x80.|\xef[\xb8\xbc].|\xc2.|\xf0\x9f.."
_WORD_BYTES = bytes(byte if byte > 127 or chr(byte).isalnum() else 32 for byte in range(256)).lower()


def without_escapes(text: bytes) -> bytes:
    """Colour codes and escaped line ends would otherwise stick to the next word."""
    if b"\x1b" in text:
        text = _ESCAPES.sub(b" ", text)
    return text.replace(b"\\n", b"\\n ") if b"\\" in text else text


def is_unspaced(word: str) -> bool:
    return "\u3040" <= word < "\ud800"


def pairs(run: str) -> list[str]:
    return [run[start : start + 2] for start in range(max(len(run) - 1, 1))]


@lru_cache(maxsize=1 << 15)
def spaced(text: bytes) -> bytes:
    """Lower-case words, identifiers split, with one space before and after each."""
    text = b" ".join(_HUMP.split(without_escapes(text)))
    if not text.isascii():
        text = b" ".join(re.split(b"(%s)" % UNSPACED, re.sub(_PUNCTUATION, b" ", text)))
        text = text.decode(errors="replace").lower().encode()
    return b" %s " % b" ".join(text.translate(_WORD_BYTES).split())
