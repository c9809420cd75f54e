"""Private keys: whole, cut short, or read in pieces."""

from collections.abc import Iterator

from cdbsh.core.verdict import Finding
from cdbsh.gates.credentials.reading import CredentialRule, Judged, value_at
from cdbsh.gates.credentials.values import KEY_LINE, as_key, looks_issued
from cdbsh.gates.patterns import BREAK, LINE_NUMBER, Match, Pattern, Shape
from cdbsh.gates.rule import Rule

_LABEL = r"[A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)? ?-{4,5}"
_START = Pattern(rf"-{{4,5}} ?BEGIN {_LABEL}|Private-Lines: \d+")
_END = Pattern(rf"-{{4,5}} ?END {_LABEL}")
_LAST_LINE = Pattern(rf"(?:\s|\\+[nr])+{LINE_NUMBER}[A-Za-z0-9+/]+=+")
_LINE_GAP = 200  # room for a header, a line number or the quotes of a source file

_BASE64 = "[A-Za-z0-9+/]"
_NEXT_LINE = rf"(?:\\+r)?{BREAK}{LINE_NUMBER} *"
# PEM wraps at 64 characters and OpenSSH at 70. Mail and the base64 command wrap at 76.
_FULL_LINE = rf"{_BASE64}{{64}}(?:{_BASE64}{{6}})?"
_PIECE = Pattern(rf"((?:{_FULL_LINE}{_NEXT_LINE})*{_FULL_LINE})(?:{_NEXT_LINE}{_BASE64}{{0,63}}=+|(?:\s|\\|\x22|$))")
_OTHER_ARMOUR = Pattern(r"-----(?:BEGIN|END) |Public-Lines")
_MIXED = Pattern(r"[g-z].*[G-Z]|[G-Z].*[g-z]")
_HEADER_REACH = 100
_WEB_KEY_REACH = 1000


class _Armoured(Rule):
    def find(self, text: bytes) -> Iterator[Finding]:
        """From the armour to its end, or to the last line of a key that is cut short."""
        lines = list(KEY_LINE.matches(text))
        index = 0
        for armour in _START.matches(text):
            end, is_real = armour.end(), False
            while index < len(lines) and lines[index].start() < end + _LINE_GAP:
                line = lines[index]
                if line.start() >= end:
                    if _END.search(text, end, line.start()):
                        break
                    end, is_real = line.end(), is_real or looks_issued(line[0])
                index += 1
            if is_real:
                last = _END.search(text, end, end + _LINE_GAP) or _LAST_LINE.match(text, end, end + _LINE_GAP)
                yield Finding("credential", self.name, armour.start(), last.end() if last else end)


class _Pieces(Rule):
    def find(self, text: bytes) -> Iterator[Finding]:
        """Lines with no start of armour. Without its end too, they may be of a certificate, so the finding is weak."""
        reached = 0
        for line in self.marker.matches(text):
            start = line.start(1)
            if start < reached or (piece := _PIECE.match(text, start)) is None:
                continue
            reached = piece.end() if piece[0].endswith(b"=") else piece.end(1)
            if (
                not _MIXED.search(line[1])
                or not looks_issued(line[1])
                or _OTHER_ARMOUR.before(text, start, _HEADER_REACH)
            ):
                continue
            if end := _END.search(text, reached, reached + _LINE_GAP):
                yield Finding("credential", "private-key", start, end.end())
            elif _stands_alone(text, piece) and not _OTHER_ARMOUR.search(text, reached, reached + _HEADER_REACH):
                yield Finding("credential", self.name, start, reached, weak=True)


def _stands_alone(text: bytes, piece: Match) -> bool:
    """One line among other text is more likely a digest or an id."""
    return len(piece[1]) > 2 * 64 or len(text) < len(piece[0]) + len("\n      1\t\r\n")


def _web_key(text: bytes, match: Match) -> Iterator[Judged]:
    if text.find(b"kty", max(0, match.start() - _WEB_KEY_REACH), match.end() + _WEB_KEY_REACH) >= 0:
        value = value_at(text, match.start(1))
        yield value, as_key(value.text)


RULES = (
    _Armoured(
        "private-key",
        Pattern("PRIVATE KEY|Private-Lines"),
        fires=[
            "key:\n«-----BEGIN EC PRIVATE KEY-----\n<64b64>\n<10b64>==\n-----END EC PRIVATE KEY-----»\nsaved",
            "«-----BEGIN OPENSSH PRIVATE KEY-----\n<70b64>\n<70b64>»\n(truncated)",
        ],
        passes=["-----BEGIN EC PRIVATE KEY-----\n...\n-----END EC PRIVATE KEY-----"],
    ),
    _Pieces(
        "key-piece",
        Shape(rf"(?:[\n\t ]|\\n|\x92)({_FULL_LINE})(?:[\r\n\x22]|\\+[nr]|$)"),
        fires=["     8\t«<64b64>\n     9\t<64b64>»\n", "«<70b64>»\n", "«<64b64>\n<8>\n-----END PRIVATE KEY-----»"],
        passes=[
            "-----BEGIN CERTIFICATE-----\n<64b64>\n<64b64>\n<64b64>",
            "<64b64>\n<64b64>\n-----END CERTIFICATE-----",
            "<64hex>\n<64hex>\n<64hex>",
            "<76b64>\n<76b64>",
        ],
    ),
    CredentialRule(
        "web-key",
        marker=r'"(?:d|k)\\*": *()\\*"[\w-]{8}',
        read=_web_key,
        fires=['{"kty": "EC", "d": "«<43url>»"}'],
        passes=['{"d": "2024-05-01"}'],
    ),
)
