"""The built-in gate: rules for credentials, injections and pollution."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path

from cdbsh.core.pages import Kind
from cdbsh.core.verdict import Finding
from cdbsh.gates.credentials.rules import find_credentials
from cdbsh.gates.cues import CREDENTIAL_CUES, INJECTION_CUES
from cdbsh.gates.disguises.layers import Layer, peel, surface
from cdbsh.gates.injections.rules import find_injections
from cdbsh.gates.patterns import FloodError
from cdbsh.gates.pollution import is_repetition
from cdbsh.system import files

_FROM_OUTSIDE = frozenset(("result", "note", "summary"))


class RuleGate:
    @property
    def version(self) -> str:
        return _source_digest()

    def screen(self, body: bytes, kind: Kind) -> Sequence[Finding]:
        outside = kind in _FROM_OUTSIDE
        top = surface(body, phrases=outside)
        findings = _findings(top, outside) if top.cues else []
        if kind == "result" and is_repetition(body):
            findings.append(Finding("pollution", "repetition", 0, len(body)))
        return findings


def _findings(top: Layer, outside: bool) -> list[Finding]:
    found = []
    try:
        for layer in peel(top):
            for finding in _findings_in(layer, outside):
                start, end = layer.body_span(finding.start, finding.end)
                found.append(finding._replace(start=start, end=end))
    except FloodError:
        found.append(Finding("pollution", "flood", *top.body_span(0, len(top.text))))
    return _outermost(found)


def _findings_in(layer: Layer, outside: bool) -> Iterator[Finding]:
    if not CREDENTIAL_CUES.isdisjoint(layer.cues):
        yield from find_credentials(layer.text, layer.cues)
    if outside and not INJECTION_CUES.isdisjoint(layer.cues):
        yield from find_injections(layer.text, layer.cues)


def _outermost(findings: Iterable[Finding]) -> list[Finding]:
    """In order, without any that lies within another of its reason. Of two with one span, the first is kept."""
    kept = []
    reached: dict[str, int] = {}
    for finding in sorted(findings, key=lambda finding: (finding.start, -finding.end)):
        if finding.end > reached.get(finding.reason, 0):
            reached[finding.reason] = finding.end
            kept.append(finding)
    return kept


@cache
def _source_digest() -> str:
    """Of this package's source, so that no change to a rule can leave the version behind."""
    return files.checksum(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))


PLUGIN = RuleGate
