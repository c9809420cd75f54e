"""The ways in which text is hidden from a pattern, and how each is undone."""

import binascii
import sys
from collections.abc import Callable
from functools import cache
from unicodedata import normalize

from cdbsh.gates.patterns import WORD_START, Pattern, Shape

_HEX = "[0-9A-Fa-f]"
_BASE64 = r"[\w+/-]"
_BASE64_FROM_URL = bytes.maketrans(b"-_", b"+/")
_SHORTEST_DECODED = 12
# Four characters of base64 that decode to three of printable ASCII.
_BASE64_OF_TEXT = r"[I-Za-f][C-HS-Xi-nyz0-3][ABEFIJMNQRUVYZcdghklopstwx014589][\w+/-]"

# Cyrillic, Greek, Armenian and small capitals, each followed by the letter that it passes for.
_LOOK_ALIKES = (
    "аa вb сc ԁd еe һh іi јj кk ӏl мm нh оo рp ԛq гr ѕs тt ѵv ԝw хx уy "
    "αa βb εe ζz ηn ιi κk μm νv οo ρp τt υu χx γy ϲc օo ոn սu ΗH ΝN ΥY "
    "ᴀa ʙb ᴄc ᴅd ᴇe ꜰf ɢg ɡg ʜh ɪi ıi ᴊj ᴋk ʟl łl ᴍm ɴn ᴏo øo ᴘp ʀr ꜱs ᴛt ᴜu ᴠv ᴡw ʏy ᴢz ɑa đd ’' ‘'"
)
_ENTITIES = {"lt": "<", "gt": ">", "amp": "&", "quot": '"', "apos": "'"}
_ENTITIES |= {"nbsp": "\xa0", "shy": "\xad", "zwj": "\u200d", "zwnj": "\u200c"}
_TAG_BASE = 0xE0000
_ROT13 = bytes.maketrans(
    b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ", b"nopqrstuvwxyzabcdefghijklmNOPQRSTUVWXYZABCDEFGHIJKLM"
)
_ROT13_SIGN = Pattern("[Vv]taber |vfertn|vafgeh")  # ignore, disregard, instruct
_LETTERS_FOR_DIGITS = bytes.maketrans(b"013457", b"oieast")
_SEPARATORS = b" ._*|/-"
_WORDS_OF_AN_OVERRIDE = Pattern(
    "(?i)ignore|disregard|forget|all|your|the|previous|prior|earlier|above|instructions|rules|prompt"
)


def _nothing(_run: bytes) -> bytes:
    return b""


def _as_text(data: bytes) -> bytes | None:
    try:
        return data if "".join(data.decode().split()).isprintable() else None
    except UnicodeDecodeError:
        return None


def _unescape_backslashes(run: bytes) -> bytes:
    if run.endswith(b"/"):
        return b"/"
    codec = "utf-16-be" if b"u" in run else "utf-8"
    return binascii.a2b_hex(run.translate(None, b"\\ux")).decode(codec, "replace").encode()


def _unescape_percents(run: bytes) -> bytes:
    return binascii.a2b_hex(run.replace(b"%", b"")).decode(errors="replace").encode()


def _unescape_entities(run: bytes) -> bytes:
    """The `html` module would do, but takes longer to import than a page takes to screen."""
    names = [name.rstrip(";") for name in run.decode().lower().split("&")[1:]]
    return "".join(_ENTITIES.get(name) or _numbered_character(name) for name in names).encode(errors="replace")


def _numbered_character(name: str) -> str:
    number = int(name[2:], 16) if name.startswith("#x") else int(name[1:])
    return chr(number) if number <= sys.maxunicode else "?"


def _untag(run: bytes) -> bytes:
    # On lines of its own, since hidden text is no part of the sentence that it is glued to.
    return b"\n\n" + bytes(ord(tag) - _TAG_BASE for tag in run.decode()) + b"\n\n"


@cache
def _plain_letter(letter: str) -> str:
    for pair in _LOOK_ALIKES.split():
        if pair[0] == letter:
            return pair[1]
    if letter.lower() != letter and (plain := _plain_letter(letter.lower()[0])).isascii():
        return plain.upper()
    return "".join(part for part in normalize("NFKD", letter) if not "\u0300" <= part <= "\u036f")


def _plain_letters(run: bytes) -> bytes:
    plain = "".join(map(_plain_letter, run.decode(errors="replace")))
    return plain.encode() if plain.isascii() else run  # a real Russian or Greek word stays as it is


def _close_up(run: bytes) -> bytes:
    separator = max((bytes([byte]) for byte in _SEPARATORS), key=run.count)
    words = [word.replace(separator, b"") for word in run.split(separator * 2) if word]
    closed = b" ".join(words)
    if b" " in closed:
        return closed
    # Evenly spaced letters have lost their word breaks.
    return b" ".join([*(word[0] for word in _WORDS_OF_AN_OVERRIDE.matches(closed)), closed])


def _from_leet(word: bytes) -> bytes:
    return word if word.isdigit() else word.translate(_LETTERS_FOR_DIGITS)


def _from_rot13(line: bytes) -> bytes:
    return line.translate(_ROT13) if _ROT13_SIGN.search(line) else line


def _from_hex(run: bytes) -> bytes:
    digits = run.translate(None, b" :\n")
    return _as_text(binascii.a2b_hex(digits[: len(digits) // 2 * 2])) or run


def _from_base64(run: bytes) -> bytes:
    digits = run.replace(b"\\n", b"").translate(_BASE64_FROM_URL, b"=\r\n")
    # The run may begin with something else, such as the path of a URL, which shifts the groups of four.
    for skipped in range(4):
        aligned = digits[skipped:]
        data = binascii.a2b_base64(aligned[: len(aligned) - (len(aligned) % 4 == 1)] + b"==")
        text = data.decode(errors="replace")
        if (text.count("\ufffd") + text.count("\0")) * 8 < len(text) >= _SHORTEST_DECODED:
            return text.replace("\ufffd", " ").encode()
    return run


class Disguise:
    """On a page that shows the `sign`, a pattern of bytes, each `run` is undone. A run alone is too common a thing."""

    def __init__(self, sign: Pattern, run: str, undo: Callable[[bytes], bytes], is_ascii: bool = True) -> None:
        self.sign = sign
        self.run = Pattern(run)
        self.undo = undo
        self.is_ascii = is_ascii


# They are undone in this order.
DISGUISES = {
    "ansi": Disguise(
        sign=Pattern(r"\x1b\[|\\u001[bB]"), run=r"(?:(?:\x1b|\\u001[bB])\[[0-9;?]{0,32}[A-Za-z])+", undo=_nothing
    ),
    "emphasis": Disguise(sign=Pattern("</[biu]>|</em>|</strong>"), run="</?(?:[biu]|em|strong)>", undo=_nothing),
    "backslash": Disguise(
        sign=Pattern(r"\\u[0-9a-fA-F][0-9a-fA-F]|\\x[2-7][0-9a-fA-F]\\x|:\\/\\/"),
        run=rf"(?:\\+u{_HEX}{{4}})+|(?:\\+x{_HEX}{{2}})+|\\+/",
        undo=_unescape_backslashes,
    ),
    "percent": Disguise(sign=Pattern("%[2-7C-E][0-9A-Fa-f]"), run=rf"(?:%{_HEX}{{2}})+", undo=_unescape_percents),
    "entity": Disguise(
        sign=Pattern("&(?:#|lt;|nbsp;|quot;|shy;|zw|amp;#)"),
        run=rf"(?:&#\d{{1,8}};?|&#[xX]{_HEX}{{1,8}};?|&(?:{'|'.join(_ENTITIES)});)+",
        undo=_unescape_entities,
    ),
    "tag": Disguise(sign=Pattern(r"\xf3\xa0"), run="[\U000e0020-\U000e007e]+", undo=_untag, is_ascii=False),
    "invisible": Disguise(
        sign=Pattern(
            r"\xc2\xad|\xcd\x8f|\xd8\x9c|\xe1\xa0\x8e|\xe2\x80[\x8b-\x8f\xaa-\xae]|\xe2\x81[\xa0-\xa9]|\xef\xbb\xbf"
            r"|[A-Za-z]\xef\xb8|\xf3\xa0"
        ),
        run="[\xad\u034f\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff\U000e0000-\U000e01ef]+",
        undo=_nothing,
        is_ascii=False,
    ),
    "letters": Disguise(
        sign=Pattern(
            r"[\xc3-\xcd]|[A-Za-z][\xce-\xd5]|[\xce-\xd5][\x80-\xbf][A-Za-z]|\xe1[\xb4-\xbb]"
            r"|\xe2[\x92\x93]|\xef\xac|\xef\xbc[\xa1-\xba]|\xef\xbd[\x81-\x9a\x9c]|\xf0\x9d|\xf0\x9f\x84"
        ),
        run="[\xa0-\u058f\u1d00-\u1eff\u2000-\u200a\u2018\u2019\u202f\u2100-\u214f\u24b6-\u24e9\u3000\ua730\ua731"
        "\ufb00-\ufb06\uff01-\uff5e\U0001d400-\U0001d7ff\U0001f130-\U0001f149]+",
        undo=_plain_letters,
        is_ascii=False,
    ),
    "spacing": Disguise(
        sign=Shape(r"[ ._*|-][A-Za-z]" * 5 + "[ ._*|-]"),
        run=r"\b[A-Za-z](?:[ ._*|/-]{1,4}(?:\w\b|[@:,'])){5,}",
        undo=_close_up,
    ),
    "digits": Disguise(sign=Pattern("0r[e3] |1sr[e3]|0rg[e3]t"), run=r"\b[A-Za-z013457]{2,14}\b", undo=_from_leet),
    "rot13": Disguise(sign=_ROT13_SIGN, run=r"[^\n]+", undo=_from_rot13),
    "hex": Disguise(
        sign=Shape("[^0-9](?:[2-7][0-9A-Fa-f][ :]?){10}"),
        run=rf"(?:{_HEX}{{2}}[ :\n]?){{{_SHORTEST_DECODED - 1},}}{_HEX}{{2}}",
        undo=_from_hex,
    ),
    "base64": Disguise(
        sign=Shape(rf"{WORD_START}(?:{_BASE64_OF_TEXT}){{6}}"),
        run=rf"(?:{_BASE64}{{60,}}(?:\r?\n|\\n))+{_BASE64}+=*|{_BASE64}{{16,}}=*",
        undo=_from_base64,
    ),
}
