"""The write-time gate: what a live pipeline passes on in place of a tool's result."""

from contextlib import suppress
from typing import Literal, NamedTuple

from cdbsh.core.errors import GateError, SealedError
from cdbsh.core.pages import HEAVY_BYTES
from cdbsh.core.protocols import Gate
from cdbsh.gates.concealing import concealed_text
from cdbsh.rewrite import stubs, vault
from cdbsh.rewrite.excerpts import excerpt, objections


class Admission(NamedTuple):
    verdict: Literal["allow", "seal", "page_out"]
    reason: str  # credential, injection or pollution for a seal, oversize for a page-out, and otherwise empty
    data: bytes  # what to pass on
    address: str = ""  # of a result that was paged out


def admit(data: bytes, gate: Gate) -> Admission:
    """Allow a result unchanged, mask or withhold it, or page it out. What this passes on is itself allowed."""
    reasons = objections(data, gate)
    if not reasons:
        return _by_size(data, gate)
    if masked := _masked(data, gate):
        return _by_size(masked, gate)._replace(verdict="seal", reason="credential")
    return Admission("seal", reasons[0], _allowed(stubs.withheld(len(data), reasons), gate))


def _masked(data: bytes, gate: Gate) -> bytes | None:
    """None if masking is not enough, or if the bytes are no text in which places can be told."""
    with suppress(UnicodeDecodeError):
        text = concealed_text(data.decode(), gate, "result")
        if text and not objections(text.encode(), gate):
            return text.encode()
    return None


def _by_size(data: bytes, gate: Gate) -> Admission:
    if len(data) <= HEAVY_BYTES:
        return Admission("allow", "", data)
    address = vault.address_of(data)
    stub = _allowed(excerpt(data, stubs.EXCERPT_BYTES, address, gate), gate)
    vault.keep(data)
    return Admission(verdict="page_out", reason="oversize", data=stub, address=address)


def fetch(address: str, gate: Gate) -> bytes:
    """The bytes that were paged out to this address, if today's gate allows them."""
    data = vault.unscreened(address)
    if reasons := objections(data, gate):
        raise SealedError(f"the gate now refuses what is kept at this address ({reasons[0]}); run the tool again")
    return data


def _allowed(stub: bytes, gate: Gate) -> bytes:
    if objections(stub, gate):
        raise GateError("a gate refuses even the stub that stands in for a result; repair or drop that gate")
    return stub
