"""Masking a text that is no page, such as a label or a live result."""

from cdbsh.core.verdict import Finding
from cdbsh.gates.masking import mask_in_place


def concealed(body: bytes, findings: list[Finding]) -> bytes | None:
    """`body` with its credentials masked. None if there is a finding that masking does not answer."""
    if not all(found.is_maskable for found in findings):
        return None
    return mask_in_place(body, ((found.start, found.end) for found in findings))
