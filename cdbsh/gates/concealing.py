"""Masking a text that belongs to no image, such as a typed line or a live result."""

from typing import TYPE_CHECKING

from cdbsh.core.pages import Kind
from cdbsh.core.verdict import Finding
from cdbsh.gates import known
from cdbsh.gates.masking import mask_in_place
from cdbsh.gates.tracing.trail import Trail

if TYPE_CHECKING:  # a hook, which must start quickly, imports this module
    from cdbsh.core.protocols import Gate


def all_findings(body: bytes, kind: Kind, gate: "Gate") -> list[Finding]:
    """What the gate finds, each place that repeats such a credential, and the values known from elsewhere."""
    findings = list(gate.screen(body, kind))
    trail = Trail(gate)
    trail.add(0, body, [found for found in findings if found.reason == "credential"])
    return [*findings, *(echo.finding for echo in trail.find(body)), *known.findings(known.search(), body)]


def concealed(body: bytes, findings: list[Finding]) -> bytes | None:
    """`body` with its credentials masked. None if there is a finding that masking does not answer."""
    if not all(found.is_maskable for found in findings):
        return None
    return mask_in_place(body, ((found.start, found.end) for found in findings))
