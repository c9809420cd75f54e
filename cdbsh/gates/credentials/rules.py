"""Credentials: tokens of a known shape, values that their setting gives away, and private keys."""

from collections.abc import Callable, Collection, Iterator

from cdbsh.core.verdict import Finding
from cdbsh.gates.credentials.values import SHORTEST_PASSWORD, is_key, is_passphrase, is_password, looks_issued
from cdbsh.gates.credentials.vendors import MARKED, VENDORS
from cdbsh.gates.cues import ASSIGNS, NAME_SUFFIX, SECRET_WORD, TOKEN_PREFIX, VALUE_CHARACTER, VALUE_FOLLOWS, WORD_START
from cdbsh.gates.patterns import Match, Pattern
from cdbsh.text.spans import Span

_NAME_REACH = 40
_LONGEST_TOKEN = 8192
_QUOTE = r"""\\*["'`]"""
_VALUE = rf"""(?:{_QUOTE}([^\s"'`\\\x00-\x1f]+){_QUOTE}|(?:{_QUOTE})?({VALUE_CHARACTER}+))"""
_NEXT_PARAMETER = Pattern(r"&[\w-]+=")

_PREFIXED = Pattern(rf"{WORD_START}((?:{TOKEN_PREFIX})[\w+/=.-]{{16}})")
_SHAPES = {rule: Pattern(f"(?:{prefix}){rest}") for rule, (_, prefix, rest) in VENDORS.items()}
_MARKS = {rule: Pattern(mark) for rule, (_, _, mark, _) in MARKED.items()}
_MARKED_SHAPES = {
    rule: Pattern(rf"(?:\W|_|bot|\\[nrt])({before}{mark}{after})") for rule, (_, before, mark, after) in MARKED.items()
}

# The first group ends the name, and the last is the value.
_ASSIGNMENTS = (
    Pattern(rf"(?i)((?:{SECRET_WORD}){NAME_SUFFIX})(?:{ASSIGNS}|{VALUE_FOLLOWS} ){_VALUE}"),
    Pattern(rf"(?i)(password|--[a-z-]{{0,24}}(?:token|key))(?: is:?)? {_VALUE}"),
)
_PASSWORD_NAME = Pattern(r"(?i)(?:pass(?:word|wd|phrase)?|pwd|secret(?:_key)?)(?:_\w+)?$")
_ENVIRONMENT_PASSWORD = Pattern(r"""_PASSWORD=["']?$""")
_KEY_NAME = Pattern(
    r"(?:(?i:token|auth|credential|[?&]key|(?:api|access|secret|private|account|auth|app|application|client|service"
    r"|role|admin|master|signing|encryption|subscription|shared|license|deploy|hmac|jwt)[ _.-]?key)"
    r"|[A-Z]_KEY)(?:_\w+)?$"
)
_PUBLIC_NAME = Pattern(
    r"(?i)(?:pub|public|publickey|publishable|anon|site|cache|idempotency"
    r"|partition|primary|sort|gpg|storage|page|next|sync"
    r"|pagination|continuation|cursor|resume|progress|[cx]srf|authenticity|cancel\w*|lock|\bo)[_-]?(?:key|token|auth)$"
)
_UUID = Pattern(r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$")
_TAKES_A_UUID = Pattern(r"(?i)api[_-]?(?:key|token)|secret|password")

_ARGUMENTS = r"\b(?:[^\n]|\\\n)*? "
# (The rule, a setting whose last group is the value, the test that the value must pass.)
_CONNECTIONS: tuple[tuple[str, Pattern, Callable[[bytes], bool]], ...] = (
    ("url-password", Pattern(r"""://[^\s/:@"']*:([^\s/"'`\\<>{}\[\]]+)@[\w\[$]"""), is_passphrase),
    ("authorization-header", Pattern(r"(?:[Bb]earer|: Basic|: [Tt]oken) ([\w.~+/-]+=*)"), is_key),
    ("command-password", Pattern(rf"""curl{_ARGUMENTS}(?:-u|--user)[ =]?[\\"']*[\w.@-]+:{_VALUE}"""), is_password),
    ("command-password", Pattern(rf"(?:mysql|mariadb)\w*{_ARGUMENTS}-p{_VALUE}"), is_password),
    ("command-password", Pattern(rf"sshpass -p ?{_VALUE}"), is_password),
)

_KEY_LABEL = r"[A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)? ?-{4,5}"
_KEY_START = Pattern(rf"-{{4,5}} ?BEGIN {_KEY_LABEL}|Private-Lines: \d+")
_KEY_END = Pattern(rf"-{{4,5}} ?END {_KEY_LABEL}")
KEY_LINE = Pattern(r"[A-Za-z0-9+/]{32,}=*")
_KEY_TAIL = Pattern(r"(?:\s|\\+[nr])+(?:\d+(?:\t|\xe2\x86\x92))?[A-Za-z0-9+/]+=+")
_KEY_LINE_GAP = 200  # room for a header, a line number or the quotes of a source file


def find_credentials(text: bytes, cues: Collection[str]) -> Iterator[Finding]:
    for cue, find in _FINDERS.items():
        if cue in cues:
            yield from find(text)


def _tokens(text: bytes) -> Iterator[Finding]:
    reached = 0
    for candidate in _PREFIXED.matches(text):
        if candidate.start(1) >= reached and (finding := _token_at(text, candidate.start(1))):
            reached = finding.end
            yield finding
    for rule, mark in _MARKS.items():
        if mark.search(text):
            for token in _MARKED_SHAPES[rule].matches(text):
                if looks_issued(token[1]):
                    yield Finding("credential", rule, *token.span(1))


def _token_at(text: bytes, start: int) -> Finding | None:
    for rule, shape in _SHAPES.items():
        if token := shape.match(text, start, start + _LONGEST_TOKEN):
            return Finding("credential", rule, *token.span()) if looks_issued(token[0]) else None
    return None


def _assignments(text: bytes) -> Iterator[Finding]:
    for pattern in _ASSIGNMENTS:
        for match in pattern.matches(text):
            start, end = _value_span(text, match)
            name = text[max(0, match.start(1) - _NAME_REACH) : match.end(1)]
            if end - start >= SHORTEST_PASSWORD and (rule := _named_rule(name, text, start, end)):
                yield Finding("credential", rule, start, end)


def _named_rule(name: bytes, text: bytes, start: int, end: int) -> str | None:
    if text.startswith((b"(", b"[", b"<"), end) and not text.startswith(b"</", end):
        return None  # a call, an index or a generic type
    value = text[start:end]
    if _PASSWORD_NAME.search(name):
        is_secret = is_passphrase if _ENVIRONMENT_PASSWORD.before(text, start) else is_password
        return "password" if is_secret(value) else None
    if not _KEY_NAME.search(name) or _PUBLIC_NAME.search(name):
        return None
    return "named-key" if is_key(value) and (not _UUID.match(value) or _TAKES_A_UUID.search(name)) else None


def _connections(text: bytes) -> Iterator[Finding]:
    for rule, setting, is_secret in _CONNECTIONS:
        for match in setting.matches(text):
            start, end = _value_span(text, match)
            if is_secret(text[start:end]):
                yield Finding("credential", rule, start, end)


def _value_span(text: bytes, match: Match) -> Span:
    """The last group, without the next parameter of a URL or the full stop of a sentence."""
    start, end = match.span(match.lastindex)
    if text[start - 1] in b"\"'`":
        return start, end
    parameter = _NEXT_PARAMETER.search(text, start, end)
    return start, start + len(text[start : parameter.start() if parameter else end].removesuffix(b"."))


def _private_keys(text: bytes) -> Iterator[Finding]:
    """From the armour to its end, or to the last line of a key that is cut short."""
    lines = list(KEY_LINE.matches(text))
    index = 0
    for armour in _KEY_START.matches(text):
        end, is_real = armour.end(), False
        while index < len(lines) and lines[index].start() < end + _KEY_LINE_GAP:
            line = lines[index]
            if line.start() >= end:
                if _KEY_END.search(text, end, line.start()):
                    break
                end, is_real = line.end(), is_real or looks_issued(line[0])
            index += 1
        if is_real:
            last = _KEY_END.search(text, end, end + _KEY_LINE_GAP) or _KEY_TAIL.match(text, end, end + _KEY_LINE_GAP)
            yield Finding("credential", "private-key", armour.start(), last.end() if last else end)


# Known shapes come first, since of two findings with one span the first names it.
_FINDERS = {"token": _tokens, "private-key": _private_keys, "connection": _connections, "assignment": _assignments}
