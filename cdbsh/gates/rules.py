"""The built-in gate: rules for credentials, injections and pollution."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence

from cdbsh.core.pages import Kind
from cdbsh.core.verdict import Finding
from cdbsh.gates import index
from cdbsh.gates.cues import rules_for
from cdbsh.gates.disguises.layers import Layer, peel, surface
from cdbsh.gates.patterns import FloodError
from cdbsh.gates.pollution import is_repetition
from cdbsh.text.spans import merged

_FROM_OUTSIDE = frozenset(("result", "note", "summary"))


class RuleGate:
    @property
    def version(self) -> str:
        return index.VERSION

    def screen(self, body: bytes, kind: Kind) -> Sequence[Finding]:
        top = surface(body, phrases=kind in _FROM_OUTSIDE)
        findings = _findings(top, kind) if top.cues else []
        if kind == "result" and is_repetition(body):
            findings.append(Finding("pollution", "repetition", 0, len(body)))
        return findings

    def clears(self, bodies: Sequence[bytes], kind: Kind) -> bool:
        """A cue that is on a body is on the joined text too, since there the body has a line break on each side."""
        together = surface(b"\n".join(bodies), phrases=kind in _FROM_OUTSIDE)
        return not together.cues and not any(map(is_repetition, bodies))


def _findings(top: Layer, kind: Kind) -> list[Finding]:
    found: list[Finding] = []
    try:
        for layer in peel(top):
            for rule in rules_for(layer.cues):
                found += _in_body(rule.find(layer.text), layer)
        if any(finding.reason == "credential" and not finding.weak for finding in found):
            from cdbsh.gates.credentials.neighbours import neighbours  # few pages hold a credential

            found += _apart_from(found, _in_body(neighbours(top.text), top))
    except FloodError:
        found.append(Finding("pollution", "flood", *top.body_span(0, len(top.text))))
    return _outermost(finding for finding in found if not _is_the_agents_own(finding, kind))


def _is_the_agents_own(finding: Finding, kind: Kind) -> bool:
    """A note is the agent's word to its model, and some agents head theirs with `[SYSTEM]`. Other rules still apply."""
    return kind == "note" and finding.rule in ("forged-role", "forged-banner") and finding.start == 0


def _in_body(findings: Iterable[Finding], layer: Layer) -> Iterator[Finding]:
    for finding in findings:
        start, end = layer.body_span(finding.start, finding.end)
        yield finding._replace(start=start, end=end)


def _apart_from(found: Iterable[Finding], others: Iterable[Finding]) -> list[Finding]:
    """Those of `others` that overlap no credential in `found`, whose rules know best where their values end."""
    taken = merged((finding.start, finding.end) for finding in found if finding.reason == "credential")
    ends = [end for _, end in taken]

    def is_free(finding: Finding) -> bool:
        following = bisect_right(ends, finding.start)
        return following == len(taken) or taken[following][0] >= finding.end

    return list(filter(is_free, others))


def _outermost(findings: Iterable[Finding]) -> list[Finding]:
    """In order, without any that lies within another of its reason. Of two with one span, the first is kept.

    A weak finding never displaces a sure one, whose value must still be followed.
    """
    kept = []
    reached: dict[tuple[str, bool], int] = {}
    for finding in sorted(findings, key=lambda finding: (finding.start, -finding.end, finding.weak)):
        if finding.end > max(reached.get((finding.reason, weak), 0) for weak in (False, finding.weak)):
            reached[finding.reason, finding.weak] = finding.end
            kept.append(finding)
    return kept


PLUGIN = RuleGate
