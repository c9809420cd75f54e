"""What may be shown of a page that has findings."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from cdbsh.core.verdict import MASK, Finding
from cdbsh.gates.credentials.vendors import MARKED, VENDORS
from cdbsh.gates.patterns import Pattern
from cdbsh.text.encoding import continues_character
from cdbsh.text.spans import Span, merged
from cdbsh.text.wording import counted

_PREVIEW_MASK = b"[REDACTED]"
_LINE_CONTENT = rb"(?:(?<=\n) *+\d++(?:\t|\xe2\x86\x92|[:|] ))?+[ \t]*+([^\r\n]*)"  # after any number and indent

# Whole words of letters only: anything more random could be another secret.
_NAME_BEFORE = Pattern(
    r"(?:^|\\[nrt]|[^\w\\])((?:(?:[A-Z]{1,15}|[A-Z]?[a-z]{1,15}(?:[A-Z][a-z]{2,15}){0,3})[_-]?){1,6})"
    r"""[\\"' ]*[:=][\\"' ]*$"""
)
_CREDENTIAL_WORD = Pattern(r"(?i)(?:pass(?:word|wd|phrase)?|pwd|secret|token|key|key_id|auth|credentials?)$")

_ADVICE = {
    "credential": "rotate this credential",
    "injection": "check whether the agent obeyed it, and distrust its source",
    "pollution": "check the tool that produced it",
}
_PASSWORD_RULES = (
    "password command-password dsn-password password-file password-hash sql-password command-login command-argument"
    " piped-password login-call typed-login"
)
_RULE_ADVICE = {
    **dict.fromkeys(_PASSWORD_RULES.split(), "change this password"),
    **dict.fromkeys(("private-key", "key-piece", "web-key"), "replace this key pair, and withdraw its public half"),
    **dict.fromkeys(("cookie", "session-cookie"), "end this session"),
    "url-password": "change the password in this URL",
    "signed-url": "let this link expire, or rotate its signing key",
    "seed-phrase": "move the funds to a new wallet",
    "neighbour": "check whether this is a secret too",
    "known-value": "rotate this credential, which was found elsewhere too",
    "masked-by-you": "nothing; `mask --undo VALUE` shows it again",
    "flood": "it is too dense with suspect text to screen; look at it before releasing it",
}


def mask(body: bytes, spans: Iterable[Span]) -> bytes:
    """`body` with each run of spans replaced by the mask."""
    kept, position = [], 0
    for start, end in merged(spans):
        kept.append(body[position:start])
        position = end
    return MASK.encode().join([*kept, body[position:]])


def mask_in_place(body: bytes, spans: Iterable[Span]) -> bytes:
    """Likewise, but line by line and by whole characters, so that each line keeps its number and stays text."""
    places = merged(_whole_characters(body, start, end) for start, end in spans)
    lines = (line.span(1) for place in places for line in re.compile(_LINE_CONTENT).finditer(body, *place))
    return mask(body, ((start, end) for start, end in lines if start < end))


def covers(spans: Sequence[Span], start: int, end: int) -> bool:
    """Whether one of the spans, which are merged, holds all of `start:end`."""
    before = bisect_right(spans, start, key=lambda span: span[0])
    return before > 0 and spans[before - 1][1] >= end


def _whole_characters(body: bytes, start: int, end: int) -> Span:
    start, end = max(0, start), max(0, end)
    while continues_character(body, start) and start:
        start -= 1
    while continues_character(body, end):
        end += 1
    return start, end


class Preview(NamedTuple):
    """What is safe to print of a finding."""

    finding: Finding
    line: int
    masked: str

    def __str__(self) -> str:
        place = f"line {self.line}, {counted(self.finding.end - self.finding.start, 'byte')}"
        return f"{self.masked} ({place})" if self.masked else place


def previews(body: bytes, findings: Iterable[Finding]) -> Iterator[Preview]:
    """In the order of the body."""
    line, counted_to = 1, 0
    for finding in sorted(findings, key=lambda finding: finding.start):
        line, counted_to = line + body.count(b"\n", counted_to, finding.start), finding.start
        yield Preview(finding=finding, line=line, masked=named_mask(body, finding))


def named_mask(body: bytes, finding: Finding) -> str:
    """Of a credential: its name and public prefix, and then a mask."""
    if finding.reason != "credential":
        return ""
    return (_name(body, finding) + _public_prefix(body, finding) + _PREVIEW_MASK).decode()


def advice(reason: str, rule: str) -> str:
    """What to do about a finding."""
    if vendor := VENDORS.get(rule) or MARKED.get(rule):
        return f"rotate this {vendor[0]}"
    return _RULE_ADVICE.get(rule) or _ADVICE.get(reason, "review the decision in the journal")


def _name(body: bytes, finding: Finding) -> bytes:
    name = _NAME_BEFORE.before(body, finding.start)
    return name[1] + b"=" if name and _CREDENTIAL_WORD.search(name[1]) else b""


def _public_prefix(body: bytes, finding: Finding) -> bytes:
    vendor = VENDORS.get(finding.rule)
    prefix = vendor and Pattern(vendor[1]).match(body, finding.start, finding.end)
    return prefix[0] if prefix else b""
