"""Words, as the index and the rankers agree on them."""

import re
from functools import lru_cache
from operator import add
from unicodedata import normalize

from cdbsh.text.display import ANSI_CODE

# Chinese, Japanese and Korean, which are matched as pairs of characters. Patterns on bytes compile far faster.
UNSPACED = rb"([\xe3-\xed][\x80-\xbf]{2}(?:[\xe3-\xed][\x80-\xbf]{2})*)"

_ESCAPE, _BACKSLASH = b"\x1b\\"  # `in` is far quicker with a number than with bytes
_COLOUR_CODE = re.compile(ANSI_CODE.encode())
_ACCENTED = rb"[\xc3-\xe1][\x80-\xbf]+"  # a letter beyond ASCII, which does not end a word
_HUMP = re.compile(rb"([A-Z](?:[a-z]+(?:%s[a-z]*)*|[A-Z]+(?![a-z])(?:%s[A-Z]*)*))" % (_ACCENTED, _ACCENTED))
_PUNCTUATION = rb"\xe2..|\xe3\x80.|\xef[\xb8\xbc].|\xc2.|\xf0\x9f.."
_WORD_BYTES = bytes(byte if byte > 127 or chr(byte).isalnum() else 32 for byte in range(256)).lower()


def without_escapes(text: bytes) -> bytes:
    """Colour codes and escaped line ends would otherwise stick to the next word."""
    if _ESCAPE in text:
        text = _COLOUR_CODE.sub(b" ", text)
    return re.sub(rb"\\[nt]", b" ", text) if _BACKSLASH in text else text


def composed(text: bytes) -> bytes:
    """In Unicode's composed form. A Mac's file names, for one, have each accent apart from its letter."""
    return normalize("NFC", text.decode(errors="replace")).encode()


def both_forms(text: str) -> list[str]:
    """Composed and decomposed; or the text alone, if it has no accent."""
    return list(dict.fromkeys([normalize("NFC", text), normalize("NFD", text)]))


def in_either_form(text: str) -> str:
    """A pattern for this very text, in which each accent may be part of its letter or stand apart."""
    letters = ("|".join(map(re.escape, both_forms(letter))) for letter in normalize("NFC", text))
    return re.escape(text) + "|" + "".join(f"(?:{letter})" for letter in letters)


def is_unspaced(word: str) -> bool:
    return "\u3040" <= word < "\ud800"


def pairs(run: str) -> list[str]:
    return list(map(add, run, run[1:])) or [run]


@lru_cache(maxsize=1 << 15)
def spaced(text: bytes) -> bytes:
    """Lower-case words, identifiers split, with one space before and after each."""
    text = without_escapes(text)
    if not text.isascii():
        text = composed(text)
    if not text.islower():
        text = b" ".join(_HUMP.split(text))
    if not text.isascii():
        text = b" ".join(re.split(UNSPACED, re.sub(_PUNCTUATION, b" ", text)))
        text = text.decode(errors="replace").lower().encode()
    return b" %s " % b" ".join(text.translate(_WORD_BYTES).split())
