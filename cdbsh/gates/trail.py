"""Following sealed content to the other pages that hold it."""

from collections.abc import Sequence
from typing import NamedTuple

from cdbsh.core.protocols import Gate
from cdbsh.core.verdict import Finding, Reason
from cdbsh.gates.patterns import Pattern


class Echo(NamedTuple):
    origin: int
    reason: Reason
    rule: str
    start: int
    end: int


class Trail:
    def __init__(self, gate: Gate) -> None:
        self._values: dict[bytes, tuple[int, Reason, str]] = {}

    def __bool__(self) -> bool:
        return bool(self._values)

    def add(self, origin: int, body: bytes, findings: Sequence[Finding]) -> None:
        for reason, rule, start, end in findings:
            if reason != "pollution":
                self._values.setdefault(body[start:end], (origin, reason, rule))

    def find(self, body: bytes) -> list[Echo]:
        return [Echo(*s, at, at + len(v)) for v, s in self._values.items() if (at := body.find(v)) >= 0]


def indicators(gate: Gate, body: bytes, findings: Sequence[Finding]) -> list[bytes]:
    name = Pattern(r"[\w:/@-]+(?:\.[\w:/@-]+)+")
    return [m[0] for f in findings if f.reason == "injection" for m in name.matches(body, f.start, f.end)]
