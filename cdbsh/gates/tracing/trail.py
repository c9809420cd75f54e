"""Following sealed content to the other pages that hold it."""

import binascii
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from cdbsh.core.verdict import Finding, Reason
from cdbsh.gates.credentials.values import KEY_LINE, is_distinctive
from cdbsh.gates.disguises.layers import peel, surface
from cdbsh.gates.masking import mask
from cdbsh.gates.patterns import FloodError, Pattern
from cdbsh.gates.rewriting import Rewriting
from cdbsh.gates.tracing.exact_values import ExactValues, encodings
from cdbsh.gates.tracing.quotations import Quotations

if TYPE_CHECKING:  # a hook, which must start quickly, imports this module
    from cdbsh.core.protocols import Gate

_LONGEST_VALUE = 4096  # of a longer one, the start is followed
# Every OpenSSH key without a passphrase opens with the same line.
_OPENSSH_HEADER = binascii.b2a_base64(b"openssh-key-v1\0\0\0\0\4none\0", newline=False)

_ESCAPED_GAP = Pattern(r"\\+[nrt\"]")
_HOST = Pattern(r"(?:://|@)((?:[\w-]+\.)+[A-Za-z]{2,})")
_INDICATOR = Pattern(
    r"""[a-z][a-z0-9+]*://[^\s"'`<>()\[\]\x80-\xff]+|[\w.+-]+@[\w-]+(?:\.[\w-]+)+"""  # a URL or an e-mail address
    r"|(?:~|\.\.?)?/?[\w.@-]+(?:/[\w.@-]+)+|\B\.[a-z]{3,}\b"  # a path or a dotfile
    r"|[\w-]{2,}(?:\.[\w-]+)*\.[A-Za-z][A-Za-z0-9]+|\d{1,3}(?:\.\d{1,3}){3}"  # a file or a host
)
_PACKAGE = Pattern(
    r"""(?i:\b(?:install|package|dependency|library|module)\s+(?:-\S+\s+)*["'`]?([a-z]\w*[-_][\w-]+)"""
    r"""|\b(?:add|put|insert|append|require|import)\s+["'`]?([a-z]\w*[-_][\w-]+)"""
    r"|\b(?:pip3?|npm|yarn|pnpm|cargo|gem|brew|apt|uv)\s+(?:install|add|i)\s+(?:-\S+\s+)*([a-z][\w-]{3,}))"
)
_NOT_AN_INDICATOR = Pattern(r"(?i)^[a-z]{1,3}/[a-z]{1,3}$")  # and/or, his/her


class Echo(NamedTuple):
    """The bytes `start:end` of a page repeat what `rule` sealed on the page `origin`."""

    origin: int
    reason: Reason
    rule: str
    start: int
    end: int

    @property
    def finding(self) -> Finding:
        return Finding(reason=self.reason, rule=self.rule, start=self.start, end=self.end)


_Source = tuple[int, Reason, str]


class Trail:
    """The credentials and injected passages of a session, and a search for them."""

    def __init__(self, gate: "Gate") -> None:
        self._gate = gate
        self._values: ExactValues[_Source] = ExactValues()
        self._passages: Quotations[_Source] = Quotations()

    def __bool__(self) -> bool:
        return bool(self._values or self._passages)

    def add(self, origin: int, body: bytes, findings: Sequence[Finding]) -> None:
        """Follow what `findings` mark in `body`. What is followed already keeps its first origin."""
        for found in findings:
            source = origin, found.reason, found.rule
            for value in followed_values(self._gate, body, found):
                self.add_value(origin, found.rule, value)
            if found.reason == "injection" and not found.weak:
                for passage in _readings(body[found.start : found.end]):
                    self._passages.add(passage, source)

    def add_value(self, origin: int, rule: str, value: bytes) -> None:
        """Follow one of the `followed_values` of a credential."""
        for needle in encodings(value):
            self._values.add(needle, (origin, "credential", rule))

    def find(self, body: bytes) -> list[Echo]:
        """Every place where `body` holds a followed value or quotes a followed passage, in order."""
        echoes: dict[tuple[int, int, int, Reason], Echo] = {}
        if not self:
            return []
        with suppress(FloodError):  # the gate seals such a page itself
            for layer in peel(surface(body)):
                for source, start, end in (*self._values.find(layer.text), *self._passages.find(layer.text)):
                    echo = Echo(*source, *layer.body_span(start, end))
                    echoes.setdefault((echo.start, echo.end, echo.origin, echo.reason), echo)
        return [echoes[place] for place in sorted(echoes)]


def followed_values(gate: "Gate", body: bytes, found: Finding) -> list[bytes]:
    """The values of a finding that are to be masked wherever else they turn up."""
    if found.reason != "credential" or found.weak:
        return []
    values = _values(gate, body[found.start : found.end], found.rule)
    return [value[:_LONGEST_VALUE] for value in values if is_distinctive(value)]


def indicators(gate: "Gate", body: bytes, findings: Sequence[Finding]) -> list[bytes]:
    """The URLs, hosts, e-mail addresses, paths, files and packages that the injected passages name.

    A credential inside a passage is never one of them.
    """
    found: list[bytes] = []
    for finding in findings:
        if finding.reason == "injection":
            passage = _readings(body[finding.start : finding.end])[-1]
            secrets = [(secret.start, secret.end) for secret in gate.screen(passage, "call")]
            with suppress(FloodError):
                found += _names(_unescaped(mask(passage, secrets)))
    return list(dict.fromkeys(found))


def _names(passage: bytes) -> Iterator[bytes]:
    for match in _INDICATOR.matches(passage):
        if not _NOT_AN_INDICATOR.match(name := match[0].rstrip(b".,;:!?")):
            yield name
    yield from (host[1] for host in _HOST.matches(passage))
    yield from (package[package.lastindex] for package in _PACKAGE.matches(passage))


def _readings(text: bytes) -> list[bytes]:
    """`text`, and what it says under each coat of disguise."""
    try:
        return [layer.text[1:] for layer in peel(surface(text))]
    except FloodError:
        return [text]


def _values(gate: "Gate", sealed: bytes, rule: str) -> Iterator[bytes]:
    """The secrets in a sealed span: a disguised run may hold one among other text."""
    for reading in _readings(sealed):
        inner = [] if reading == sealed else gate.screen(reading, "call")
        strong = [(reading[found.start : found.end], found.rule) for found in inner if not found.weak]
        for value, name in strong or [(reading, rule)]:
            if name == "private-key":
                yield from _key_lines(value)
            else:
                yield value.strip()


def _key_lines(block: bytes) -> Iterator[bytes]:
    lines = (line[0] for line in KEY_LINE.matches(_unescaped(block)))
    return (line for line in lines if not line.startswith(_OPENSSH_HEADER))


def _unescaped(text: bytes) -> bytes:
    return Rewriting(text, _ESCAPED_GAP, lambda _escape: b" ").text
