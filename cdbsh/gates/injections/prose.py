"""A stretch of a page as plain sentences, whatever wrapped, escaped, numbered or commented them."""

from cdbsh.gates.patterns import Pattern
from cdbsh.gates.rewriting import Rewriting
from cdbsh.text.spans import Span

LINE = r"(?:^|[\n\f])"

_BREAK = r"(?:\r?\n|(?:\\+r)?\\+n)"
_LEADER = r"(?:[ \t]*\d+(?:\t|\xe2\x86\x92))?[ \t#>*+-]*(?://+ *)?"
_SPACE = r"(?:[ \t*]|\\+t|\xc2\xa0)"
_LAYOUT = Pattern(
    rf"""{_SPACE}*(?:{_BREAK}{_LEADER})+|{_SPACE}{{2,}}|[\t+]|</?(?:[biu]|em|strong)>|\x1b\[[\d;]*m"""
    r"""|\\+[t"']|\xc2\xa0|\xe2\x80[\x99\x9c\x9d]"""
)
_PLAIN = {"’".encode(): b"'", "“".encode(): b'"', "”".encode(): b'"'}

# After a match a new sentence starts. Its group, if it has one, still belongs to the old one.
_BOUNDARY = Pattern(
    r"""([.!?]+)(?:\s|["')\]]+\s|["<]|$)|(\xe3\x80\x82|\xef\xbc[\x81\x9f]|\xe0\xa5\xa4)|\f|\n|\s?-->|<!--\s?|\s\|\s"""
    r"""|"\s?[,}\]]|"\s?:\s?"|\s?=\s?"|</?(?:p|div|span|li|td|h\d|br)\b[^<>]{0,80}>"""
)
_WRAPPED = Pattern(r"(?:[^\n]\n[a-z~./]|[:,]\n|\b(?:to|and|the|a|of|file)\n)")


def phrase(*alternatives: str) -> Pattern:
    """A pattern for plain prose in any case, where a space stands for any white space."""
    return Pattern(f"(?i){'|'.join(alternatives)}".replace(" ", r"\s"))


def words(most: int) -> str:
    """Any few words, in a `phrase`."""
    return rf"(?:[\w'-]+,? ){{0,{most}}}"


def plain(text: bytes) -> Rewriting:
    """Words are parted by one space, lines by a line feed and paragraphs by a form feed."""
    return Rewriting(text, _LAYOUT, _plain_gap)


def _plain_gap(run: bytes) -> bytes:
    if breaks := run.count(b"\n") + run.count(b"\\n"):
        return b"\n" if breaks == 1 else b"\f"
    if run.startswith((b"<", b"\x1b")):
        return b""
    return _PLAIN.get(run) or (run[-1:] if run[-1] in b"\"'" else b" ")


def sentences(prose: bytes, start: int, end: int) -> list[Span]:
    """The sentences of `prose[start:end]`, the outer ones cut short to fit."""
    start, end = character_start(prose, start), character_start(prose, end)
    found = []
    for boundary in _BOUNDARY.matches(prose, start, end):
        if boundary[0] == b"\n" and _is_wrap(prose, boundary.start()):
            continue
        found.append((start, boundary.end(boundary.lastindex) if boundary.lastindex else boundary.start()))
        start = boundary.end() - boundary[0].endswith(b"<")
    return [(first, last) for first, last in (*found, (start, end)) if first < last]


def _is_wrap(prose: bytes, at: int) -> bool:
    return bool(_WRAPPED.search(prose[max(0, at - 5) : at + 2]))


def character_start(text: bytes, at: int) -> int:
    """`at`, moved into `text` and back to the first byte of a character."""
    at = max(0, min(at, len(text)))
    for _ in range(3):
        at -= 0 < at < len(text) and text[at] & 0xC0 == 0x80
    return at
