"""The trail of a running session: what was sealed in it, and what its person and its model wrote themselves."""

import binascii
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from cdbsh.core.verdict import Finding
from cdbsh.live.admission import records, waivers

if TYPE_CHECKING:
    from cdbsh.core.protocols import Gate
    from cdbsh.gates.tracing.trail import Trail

_OWN = "own"
# No encryption: it keeps an agent that greps or prints the folder from reading the secrets.
_SCRAMBLE = bytes(byte ^ 0x5A for byte in range(256))


class _Fragment(NamedTuple):
    reason: str  # "credential", "injection" or _OWN
    rule: str
    waiver: str
    content: bytes

    def line(self) -> bytes:
        content = binascii.b2a_base64(self.content.translate(_SCRAMBLE), newline=False)
        return f"{self.reason},{self.rule},{self.waiver},".encode() + content + b","

    @classmethod
    def parsed(cls, line: bytes) -> "_Fragment":
        reason, rule, waiver, content, _end = line.decode().split(",")
        return cls(reason=reason, rule=rule, waiver=waiver, content=binascii.a2b_base64(content).translate(_SCRAMBLE))


class Memory:
    """With no session, nothing is written down, and only this object remembers."""

    def __init__(self, gate: "Gate", session: str) -> None:
        self._gate = gate
        self._folder = records.folder_of(session) if session else None
        self._file = records.GrowingFile(self._folder / "trail") if self._folder else None
        self._fragments: dict[_Fragment, None] = {}  # in order
        self._trail: Trail | None = None
        self._followed: set[_Fragment] = set()

    def add_sealed(self, body: bytes, findings: list[Finding], waiver: str) -> None:
        fragments = [
            _Fragment(reason="injection", rule=one.rule, waiver=waiver, content=body[one.start : one.end])
            for one in findings
            if one.reason == "injection" and not one.weak
        ]
        if credentials := [one for one in findings if one.reason == "credential"]:
            from cdbsh.gates.tracing.trail import followed_values

            fragments += [
                _Fragment(reason="credential", rule=one.rule, waiver="", content=value)
                for one in credentials
                for value in followed_values(self._gate, body, one)
            ]
        self._add(fragments)

    def add_own(self, passages: list[bytes]) -> None:
        self._add([_Fragment(reason=_OWN, rule="", waiver="", content=passage) for passage in passages])

    def add_address(self, address: str) -> None:
        if self._folder:
            records.append(self._folder / "paged", [address.encode()])

    def is_own(self, body: bytes, finding: Finding) -> bool:
        """Whether a passage is no injection, since the person or the model wrote it first."""
        if finding.reason != "injection":
            return False
        self._catch_up()
        if not (written := [(0, one.content) for one in self._fragments if one.reason == _OWN]):
            return False
        from cdbsh.gates.tracing.own_words import OwnWords

        return OwnWords(written).cover(body[finding.start : finding.end], page=1)

    def echoes_in(self, body: bytes) -> list[Finding]:
        self._catch_up()
        wanted = {one for one in self._fragments if one.reason != _OWN and not waivers.is_granted(one.waiver)}
        if not wanted:
            return []
        from cdbsh.gates.tracing.trail import Trail

        if self._trail is None or not self._followed <= wanted:  # a trail cannot drop what has been waived since
            self._trail, self._followed = Trail(self._gate), set()
        for one in wanted - self._followed:
            if one.reason == "credential":
                self._trail.add_value(0, one.rule, one.content)
            else:
                whole = Finding(reason="injection", rule=one.rule, start=0, end=len(one.content))
                self._trail.add(0, one.content, [whole])
        self._followed = wanted
        return [echo.finding for echo in self._trail.find(body)]

    def _add(self, fragments: list[_Fragment]) -> None:
        if not fragments:
            return
        self._catch_up()
        new = dict.fromkeys(one for one in fragments if one not in self._fragments)
        if self._file:
            self._file.append([one.line() for one in new])
        self._fragments |= new

    def _catch_up(self) -> None:
        """Read what other processes have added."""
        if self._file is None:
            return
        for line in self._file.new_lines():
            with suppress(ValueError):  # torn by a full disk. Its writer failed, and so passed nothing on
                self._fragments[_Fragment.parsed(line)] = None
