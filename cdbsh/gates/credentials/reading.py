"""A rule for credentials, and reading a whole value from where it starts."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from cdbsh.core.verdict import Finding
from cdbsh.gates.credentials.values import RANDOM_PART, Confidence, looks_issued
from cdbsh.gates.patterns import QUOTE, Match, Pattern
from cdbsh.gates.rule import Rule

LONGEST_VALUE = 8192
LINE_REACH = 300

CHARACTER = r"""[^\s"'`\\]"""
_LETTER = "[A-Za-z_.+/~-]"
_SIGN = r"(?:[\d!#%^&*@$?]|[a-z][A-Z]+[a-z]?[a-z]?[A-Z])"  # capitals closer together than in a camelCase name
# The start of a value that is no plain word or name. Markers end in it, to stay out of ordinary code and prose.
UNLIKE_A_WORD = rf"(?:b?{QUOTE})?(?:{_LETTER}{{4,}}?{_SIGN}|{_LETTER}*?{_SIGN}{CHARACTER}{{4}})"

_OPENING = Pattern(rf"(?:[bur@]|\$)?({QUOTE})")
_BARE = Pattern(r"""(?:[^\x00-\x20"'`\\\xe0-\xff]|\\[!$&#*();]|'[A-Za-z\d])+""")
_NEXT_FIELD = Pattern(r"(?:&amp;|[;&,])(?:[A-Z]?[a-z]+|[A-Z]+|[_-]|[A-Z][a-z]+ )+\d?[=:]|</|/>|\]\]>|\]\(http")
_CODE = Pattern(r"[&*!$@(]*([A-Za-z_]\w*)(?:[(\[<{]|\??\.[A-Za-z_]+\b|\.[a-z_]\w*[(.]|->|::)")
_UNLIKE_CODE = Pattern(rf"\w[!#%^@$?*&;]\w|^[\w.-]*(?:{RANDOM_PART.source})[\w-]{{8}}[\w.=-]*$")
_SHORT_WORDS = Pattern(r"(?:[a-z]{2,}|[A-Z]{2,5})(?:[A-Z][a-z]{2,}){2,}$")  # getEnvApiKey looks random otherwise
_SHORTEST_RANDOM_HEAD = 6
_CLOSERS = {ord(")"): b"(", ord("]"): b"[", ord("}"): b"{", ord(">"): b"<"}
_LINE_START = Pattern(r"(?:[^\n]|\\\r?\n)*$")
_A_TEST = Pattern(r"\b(?:assert|expect\(|it\(|test\(|describe\(|def test_|func Test|fixture|mock|[Ff]actory)")
_A_SAMPLE = Pattern(
    r"(?i)\b(?:example|sample) (?:response|request|output|token|payload)|safe to commit|devstoreaccount1"
    r"|encryptedData|arn:\S+$"
)


class Candidate(NamedTuple):
    start: int
    end: int
    text: bytes
    is_quoted: bool = False


Judged = tuple[Candidate, Confidence]
ValueSource = Callable[[bytes, Match], Iterable[Judged]]


class CredentialRule(Rule):
    """`read` gives the values that a match of the marker leads to, and how sure it is of each.

    If it `reads_ahead` through a whole list, markers in that list are not tried again, which keeps the time linear.
    """

    def __init__(
        self,
        name: str,
        *,
        marker: str,
        read: ValueSource,
        reads_ahead: bool = False,
        fires: Sequence[str],
        passes: Sequence[str],
    ) -> None:
        super().__init__(name, Pattern(marker), fires, passes)
        self._read = read
        self._reads_ahead = reads_ahead

    def find(self, text: bytes) -> Iterator[Finding]:
        reached = 0
        for match in self.marker.matches(text):
            if match.end() <= reached:
                continue
            for value, confidence in self._read(text, match):
                if confidence or self._reads_ahead:
                    reached = max(reached, value.end)
                if confidence and not _is_for_show(text, value):
                    yield Finding("credential", self.name, value.start, value.end, weak=confidence == "weak")


def _is_for_show(text: bytes, value: Candidate) -> bool:
    """Documentation has random samples, and tests have passwords such as a person would choose."""
    if _A_SAMPLE.before(text, value.start):
        return True
    return bool(_A_TEST.before(text, value.start, LINE_REACH)) and not RANDOM_PART.search(value.text)


def following(judge: Callable[[bytes], Confidence], after: str = "") -> ValueSource:
    """Reads the value that starts at the marker's last group, if the pattern `after` is earlier in the same line."""
    context = Pattern(after)

    def read(text: bytes, match: Match) -> Iterator[Judged]:
        start = match.start(match.lastindex)
        if not after or context.search(line_before(text, start)):
            value = value_at(text, start)
            yield value, judge(value.text)

    return read


def captured(judge: Callable[[bytes], Confidence]) -> ValueSource:
    """Reads the marker's last group, for formats that say where a value ends."""
    return lambda _text, match: [(group(match), judge(match[match.lastindex]))]


def group(match: Match) -> Candidate:
    return Candidate(match.start(match.lastindex), match.end(match.lastindex), match[match.lastindex])


def line_before(text: bytes, at: int) -> bytes:
    """With the lines that a backslash continues."""
    line = _LINE_START.before(text, at, LINE_REACH)
    return line[0] if line else b""


def value_at(text: bytes, start: int) -> Candidate:
    """The whole value: to its closing quote, or else to a space or the next field. Of code it is empty."""
    if opening := _OPENING.match(text, start):
        start = opening.end()
        end = text.find(opening[1], start, start + LONGEST_VALUE)
        while end > start and text[end - 1] == ord("\\") and text[end - 2] != ord("\\"):
            end = text.find(opening[1], end + 1, start + LONGEST_VALUE)
        if end >= 0 and b"\n" not in (quoted := text[start:end]) and b"\\n" not in quoted:
            is_a_label = len(quoted.decode("ascii", "ignore")) * 4 < len(quoted) * 3  # in another script
            return Candidate(start, start, b"") if is_a_label else Candidate(start, end, quoted, is_quoted=True)
    bare = _BARE.match(text, start, start + LONGEST_VALUE)
    if bare is None or _is_code(bare[0]):
        return Candidate(start, start, b"")
    field = _NEXT_FIELD.search(text, start, bare.end() + 8)
    value = _unpunctuated(text[start : min(field.start(), bare.end()) if field else bare.end()])
    return Candidate(start, start + len(value), value)


def _is_code(bare: bytes) -> bool:
    """A call, an index, an attribute or a generic type. A password with a bracket in it has no name before that."""
    if (code := _CODE.match(bare)) is None or (_UNLIKE_CODE.search(bare) and looks_issued(bare)):
        return False
    head: bytes = code[1]
    if len(head) >= _SHORTEST_RANDOM_HEAD:
        return b"_" in head or head.islower() or bool(_SHORT_WORDS.match(head)) or not looks_issued(head)
    return head.islower() or head.istitle() or head.isupper()


def _unpunctuated(value: bytes) -> bytes:
    """Without what ends the sentence or the statement round it."""
    value = value.rstrip(b".,;:")
    unopened = {closer: value.count(closer) - value.count(opener) for closer, opener in _CLOSERS.items()}
    end = len(value)
    while end and unopened.get(value[end - 1], 0) > 0:
        unopened[value[end - 1]] -= 1
        end -= 1
    return value[:end].removesuffix(b"**")
